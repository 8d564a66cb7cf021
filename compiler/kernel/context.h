// One translation in progress.
#pragma once

#include "compiler/kernel/known.h"
#include "compiler/kernel/translate.h"

#include <memory>
#include <set>
#include <utility>

namespace ash {
class FlowGraph;
}

namespace ash::kernel {

// A call that is being inlined.
struct Frame {
    const Prototype* prototype = nullptr;
    size_t base = 0;
    std::vector<Edge> returns{}; // each has the result in the register `base`
};

// A sample may be handed to the host for a type or a key that the kernel leaves out. The code that the host
// then runs is known to change nothing outside only if no path was dropped because of a type or a map's keys.
struct TypeReliance {
    std::optional<Obstacle> handOver;
    bool dropsPaths = false;
};

struct Context {
    Context(Vm& vm, bool isModel, size_t budget) : vm(vm), isModel(isModel), outer(vm, budget) {}

    Ref emit(Op op, Ref a = kNoRef, Ref b = kNoRef, Ref c = kNoRef) { return draft.emit(op, a, b, c); }
    Ref real(double value) { return draft.real(value); }
    Ref whole(uint64_t value) { return draft.whole(value); }
    Ref math(ir::MathFunction function, Ref a, Ref b = kNoRef);

    void moveTo(const SourceFile* source, Span where);

    // Notes an obstacle here. The translation goes on, to find the others.
    Known refuse(std::string what, std::string advice);

    // For what is certain to raise: the path ends.
    Known fail();
    Known failOnType();
    void require(Ref condition);

    // Before a value is narrowed although its other types would raise no error.
    void handOver(std::string what, std::string advice);

    Object& objectOf(const Known& local) { return state.objects[local.object]; }
    Known adopt(Object object);

    // Ends the path here, to be continued from the edge.
    Edge leave();

    Vm& vm;
    const bool isModel;
    Draft draft;
    OuterData outer;
    State state;
    bool alive = true;
    std::deque<Frame> frames;

    const SourceFile* file = nullptr;
    Span span;
    std::vector<const SourceFile*> files;
    std::vector<Obstacle> obstacles;

    TypeReliance reliance;
    std::optional<Obstacle> comparesIdentity; // of outer arrays or maps
    bool makesViews = false;                  // outer arrays that stand in for new ones

    // A key that was read from a local map with these keys is one of them, wherever the mark is visible.
    std::map<std::pair<Ref, std::vector<String*>>, Ref> foundKeys;

    size_t steps = 0;
    size_t tupleUses = 0; // of a kind that unrolling a loop would help
    std::set<const void*> loopsLeftRolled;
    std::map<const Prototype*, std::shared_ptr<const FlowGraph>> graphs;
};

} // namespace ash::kernel
