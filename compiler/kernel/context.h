// The state of one translation, which every function of this folder takes as `cx`. translate.h has the
// design.
#pragma once

#include "compiler/kernel/symbolic.h"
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
    size_t base = 0;             // its first register in the State
    std::vector<Edge> returns{}; // each has the result in the register `base`
};

// A kernel may leave a rare type or key out, and let the host run the samples that meet one. That is safe
// only if those samples change nothing outside themselves, so the translator must have seen all the code that
// they can run. It has not if it also skipped a branch because of what it knew of a type or of a map's keys.
// So each of the two is allowed alone, and together they are an obstacle.
struct TypeShortcuts {
    std::optional<Obstacle> leftToHost;
    bool skipsBranches = false;
};

struct Context {
    Context(Vm& vm, bool isModel, size_t budget) : vm(vm), isModel(isModel), outer(vm, budget) {}

    Ref emit(Op op, Ref a = kNoRef, Ref b = kNoRef, Ref c = kNoRef) { return draft.emit(op, a, b, c); }
    Ref real(double value) { return draft.real(value); }
    Ref whole(uint64_t value) { return draft.whole(value); }
    Ref math(ir::MathFunction function, Ref a, Ref b = kNoRef);

    // Sets the place of the obstacles and instructions that follow. Inside a builtin written in Ash, the
    // place stays that of the call.
    void moveTo(const SourceFile* source, Span where);

    // Of the builtin being translated, in backticks. Inside one written in Ash, it is the one that the script
    // called.
    std::string builtinName() const;

    // Notes an obstacle: something that a kernel cannot do. The translation goes on, to find the others.
    Symbolic refuse(std::string what, std::string advice);

    // A sample for which the condition is false fails, and the host runs it again as an ordinary call.
    void require(Ref condition);

    // For what is certain to raise, so that the code after it is unreachable. The second is for an error that
    // follows from a type.
    Symbolic fail();
    Symbolic failOnType();

    // Call this before requiring a type although the others would raise no error. See TypeShortcuts.
    void leaveToHost(std::string what, std::string advice);

    Object& objectOf(const Symbolic& local) { return state.objects[local.object]; }

    // Adds an array, map or function that the sample makes.
    Symbolic newLocal(Object object);

    // Ends the path here, to be continued from the edge by join().
    Edge suspend();

    Vm& vm;
    const bool isModel; // it may draw random numbers
    Draft draft;
    OuterData outer;
    State state;
    bool reachable = true;    // whether any sample can get to the code being written
    std::deque<Frame> frames; // the first stands for the job, and has no prototype

    const SourceFile* file = nullptr;
    Span span;
    const Instruction* instruction = nullptr;
    const Builtin* builtin = nullptr;
    std::vector<const SourceFile*> files;
    std::vector<Obstacle> obstacles;

    TypeShortcuts shortcuts;

    // `keys` and `values` of an outer map give one shared array, where ordinary calls make a new one each
    // time. Only `==` on arrays could tell, so a kernel may have either of these, but not both.
    bool sharesNewArrays = false;
    std::optional<Obstacle> comparesIdentity;

    // Computed keys that were found in a local map with these keys, so that storing under one adds no key.
    // Each has an instruction from that read: where that is visible, the read has happened.
    std::map<std::pair<Ref, std::vector<String*>>, Ref> foundKeys;

    size_t steps = 0;     // of work, so that a huge function is given up
    size_t tupleUses = 0; // grows with each use of a short array that unrolling a loop would help
    std::set<const void*> loopsLeftRolled;
    std::map<const Prototype*, std::shared_ptr<const FlowGraph>> graphs;
};

} // namespace ash::kernel
