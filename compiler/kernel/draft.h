// A kernel while it is being written: a tree, so that any branch can be continued later, and a Block can be
// put around branches once it is known where they meet.
#pragma once

#include "runtime/ir/kernel.h"

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <tuple>

namespace ash::kernel {

namespace ir = pyre::ir;
using ir::kNoRef;
using ir::Op;
using ir::Ref;

// Thrown when a function is past what is worth inlining.
struct TooLarge {};

// The body of a Block or a Loop, or one branch of an If.
struct Region {
    Region* parent = nullptr;
    Ref owner = kNoRef; // that Block, Loop or If
    size_t depth = 0;
    std::vector<Ref> statements{};
    bool finishedLoop = false; // it holds a whole loop, so code after the loop must go outside it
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
    ir::Place placeOf(Ref ref) const { return nodes[ref].instruction.place; }

    // All that is added from now on is named by this or more.
    Ref nextRef() const { return static_cast<Ref>(nodes.size()); }

    Ref emit(Op op, Ref a = kNoRef, Ref b = kNoRef, Ref c = kNoRef);
    Ref add(ir::Instruction instruction);
    Ref data(ir::Type type, Ref index) { return add({Op::Data, type, index}); }

    // These are put at the start of the kernel, and so can be used anywhere.
    Ref argument(ir::Type type, size_t word);
    Ref array();
    Ref growingArray();
    Ref counter(uint64_t first); // a Variable

    // Before an array is used up to `length`. One whose lengths are all constants gets a fixed size.
    void reserve(Ref array, Ref length);

    // Likewise for a growing array, but it is dropped with the array if nothing reads that.
    void reserveIfRead(Ref array, Ref length);

    // Of two growing arrays, or two counters: all code, whenever it is written, will use the second.
    void replace(Ref dropped, Ref kept) { replacements[dropped] = kept; }

    // Adds a Block or a Loop, and goes on inside it.
    Region* enter(Op op);

    // Adds an If, goes on in its first branch, and returns the other.
    Region* fork(Ref condition, bool isSeldom = false);

    // Opens an empty region at this point, so that the path can be continued there later.
    Region* tail();

    // Moves to the innermost region around all the tails, and wraps them in a Block that each can Break out
    // of. Returns that Block's body, or null if there is only one tail and the code can simply go on in it.
    Region* gather(std::span<Region* const> tails);

    // Declares a Variable just before the last statement here, so that it can carry a value out of that
    // Block.
    Ref declareBeforeLast(ir::Type type);

    // The same for all instructions that compute the same from the same values. It may not be visible here.
    Ref valueNumber(Ref ref, size_t depth = 0);

    // If the value follows from constants and arguments alone, a name for it that is visible everywhere.
    std::optional<Ref> invariant(Ref ref);

    // Whether an instruction's result can be used here.
    bool isVisible(Ref ref) const;

    ir::Kernel finish(ir::Mode mode);

    Region* here; // where instructions are added
    ir::Place place;
    size_t expandedSize = 0; // roughly how many instructions there will be, once math and draws are expanded

private:
    friend class Finisher;

    static constexpr uint64_t kOnlyIfRead = 1; // as the `bits` of a Reserve

    Region* newRegion(Ref owner);
    Ref addAtTop(ir::Instruction instruction);
    bool isAtTop(Ref ref) const;

    std::deque<Region> regions;
    std::vector<Node> nodes;
    std::vector<Ref> prologue;
    std::map<std::pair<ir::Type, uint64_t>, Ref> constants;
    std::map<Ref, Ref> replacements;
    std::map<Ref, Ref> valueNumbers;
    std::map<std::tuple<Op, ir::Type, Ref, Ref, Ref, uint64_t>, Ref> computations;
    std::map<Ref, uint64_t> arrayLengths; // above kMaxRoom if it is known only when the kernel runs
};

} // namespace ash::kernel
