// A kernel while it is being written: a tree, so that any branch can be continued later, and a Block can be
// put around branches once it is known where they meet.
#pragma once

#include "runtime/ir/kernel.h"

#include <deque>
#include <map>
#include <optional>
#include <span>

namespace ash::kernel {

namespace ir = pyre::ir;
using ir::kNoRef;
using ir::Op;
using ir::Ref;

// Thrown when a function is past what is worth inlining.
struct TooLarge {};

struct Region {
    Region* parent = nullptr;
    Ref owner = kNoRef;
    size_t depth = 0;
    std::vector<Ref> statements{};
    bool finishedLoop = false; // what follows it may not be written inside
};

struct Node {
    ir::Instruction instruction;
    Region* home = nullptr;
    Region* body = nullptr;
    Region* otherwise = nullptr;
};

class Draft {
public:
    Draft();

    Ref constant(ir::Type type, uint64_t bits);
    Ref real(double value) { return constant(ir::Type::Real, std::bit_cast<uint64_t>(value)); }
    Ref whole(uint64_t value) { return constant(ir::Type::Whole, value); }
    Ref truth(bool value) { return constant(ir::Type::Truth, value ? 1 : 0); }

    // Nothing unless it is a constant.
    std::optional<uint64_t> bitsOf(Ref ref) const;
    std::optional<double> realOf(Ref ref) const;
    ir::Type typeOf(Ref ref) const { return nodes[ref].instruction.type; }

    Ref emit(Op op, Ref a = kNoRef, Ref b = kNoRef, Ref c = kNoRef);
    Ref add(ir::Instruction instruction);
    Ref data(ir::Type type, Ref index) { return add({Op::Data, type, index}); }

    // These two stand at the top, and so can be used anywhere.
    Ref argument(ir::Type type, size_t word);
    Ref array();

    // Before an array is used up to `length`. One whose lengths are all constants gets a fixed size.
    void reserve(Ref array, Ref length);

    // Adds a Block or a Loop, and goes on inside it.
    Region* enter(Op op);

    // Adds an If, goes on in its first branch, and returns the other.
    Region* fork(Ref condition);

    // A region that nothing else will be written to, where `here` left off.
    Region* tail();

    // Moves to where the tails can meet. Unless that is the only tail itself, they are now inside a Block,
    // the last statement here, whose body is returned.
    Region* gather(std::span<Region* const> tails);

    // A Variable in front of the last statement here.
    Ref declareBeforeLast(ir::Type type);

    bool isVisible(Ref ref) const;

    ir::Kernel finish(ir::Mode mode);

    Region* here;
    ir::Place place;
    size_t weight = 0; // roughly the instructions written, once expanded

private:
    friend class Finisher;

    Region* newRegion(Ref owner);
    Ref addAtTop(ir::Instruction instruction);

    std::deque<Region> regions;
    std::vector<Node> nodes;
    std::vector<Ref> prologue;
    std::map<std::pair<ir::Type, uint64_t>, Ref> constants;
    std::map<Ref, uint64_t> arrayLengths; // past kMaxRoom if it needs the run's room
};

} // namespace ash::kernel
