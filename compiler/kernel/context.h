// The state of one translation, which every function of this folder takes as `cx`. translate.h has the
// design.
#pragma once

#include "compiler/kernel/pools.h"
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
    size_t sizeBefore = 0;       // Draft::expandedSize at the call
    std::vector<Edge> returns{}; // each has the result in the register `base`
};

// A kernel may leave a rare type or key out, and let the host run the samples that meet one. Those run only
// code that the translator has seen, unless it also skipped a branch because of what it knew of a type or of
// a map's keys. Then the function needs the check of outer_changes.h.
struct TypeShortcuts {
    std::optional<Obstacle> leftToHost;
    bool skipsBranches = false;
};

// The ways in which a function can be translated. translate() tries them in turn.
struct Approach {
    bool handsOver = true;      // a sample that meets an obstacle goes to the host. Otherwise all are listed
    bool handsOverText = false; // and one that puts a string together, even if only for an error
    bool copiesElement = false; // an element that is an array or map. Otherwise it is read where it is
    bool inlinesRecursion = true;
    bool recursesFar = false;
    bool allowsCopies = true;  // read-only ones, of an object that has two names on only some paths
    bool readsInPlace = false; // see outer_data.h
};

struct Context {
    Context(Vm& vm, bool isModel, const Approach& approach, OuterData& outer)
        : vm(vm), isModel(isModel), approach(approach), outer(outer) {}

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

    // Notes an obstacle: something that a kernel cannot do. The translation goes on with the instruction.
    // If it hands over, the walk then drops that instruction's code; otherwise it finds the other obstacles.
    Symbolic refuse(std::string what, std::string advice);

    // Ends the path: the host runs each sample that gets here, from its start.
    void handOver(const Obstacle& reason);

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
    const Approach approach;
    Draft draft;
    OuterData& outer;
    LocalHeap heap;
    State state;
    bool reachable = true;    // whether any sample can get to the code being written
    std::deque<Frame> frames; // the first stands for the job, and has no prototype

    const SourceFile* file = nullptr;
    Span span;
    const Instruction* instruction = nullptr;
    const Builtin* builtin = nullptr;
    std::vector<const SourceFile*> files;
    std::vector<Obstacle> obstacles;

    std::optional<Obstacle> unsettled; // the first of the instruction that is being translated
    std::optional<Obstacle> attempt;   // around that instruction, which makes an error no end of the call
    std::vector<Obstacle> sites{{}};   // by the number of a HandOver, from 1 on
    bool mayBeDifferentiated = false;
    bool metAttempt = false;
    bool metRecursion = false;
    TypeShortcuts shortcuts;
    Ref dataAddress = kNoRef; // for reading in place

    // `keys` and `values` of an outer map give one shared array, where ordinary calls make a new one each
    // time. Only a change, `==` or a result could tell, and then the translation starts again with new
    // arrays.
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
