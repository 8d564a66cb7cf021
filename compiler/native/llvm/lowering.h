// Lowers a function or a loop to specialised LLVM IR, for the JIT and `kiln` alike.
//
// Each register is an SSA value, held as its fact allows: an integer, a double or a boxed word. A wrong guess
// never merges back into the code. It takes an exit, which writes the live registers to the value stack and
// hands the call to an engine that guesses nothing. So on the path that remains, checks dominate what
// follows, and LLVM can drop the repeats and keep loads out of loops.
//
// Checks between two effects share one exit, which goes back to the first of them.
#pragma once

#include "compiler/native/analysis/direct_calls.h"
#include "compiler/native/llvm/code_module.h"
#include "vm/native_runtime.h"

namespace ash {

// The kinds of memory, for Ir::load and Ir::store. Each field name and each cell is a kind of its own.
inline const std::string kRegisterMemory = "register";
inline const std::string kVmMemory = "vm";
inline const std::string kHeaderMemory = "header"; // of an object; only the runtime changes one later
inline const std::string kCountMemory = "count";   // of an array
inline const std::string kElementMemory = "element";

class Lowering {
public:
    Lowering(CodeModule& ir, const Piece& piece, Ssa function);

    void lowerEntry();
    void lowerBody();

private:
    struct Held {
        Ssa value = nullptr;
        Fact fact{};
    };

    struct NodeCode {
        IrBlock block = nullptr;
        std::vector<Ssa> start; // by register
        std::vector<Ssa> phis;  // for the live ones, if the node has several predecessors
    };

    struct Exit {
        IrBlock block;
        uint32_t first;
        uint32_t last;
        std::vector<std::pair<uint32_t, Held>> live;
    };

    // An operand that was taken for a number unchecked. If it is none, then `witness` is NaN.
    struct Presumed {
        Ssa operand;
        Ssa witness;
        IrBlock exit;
    };

    // lower_control.cpp: blocks, instructions and edges.
    bool shouldPeel(const Loop& loop) const;
    LoopShape shapeOf(const Loop& loop) const;
    void findTrackedRegisters();
    void enterLoop();
    void lowerNode(uint32_t number);
    void noteLine();
    void noteLoopEdge(uint32_t target);
    void lowerInstruction();
    Held lowerInline();
    void follow(uint32_t node, uint32_t index);
    void jumpAlong(Ssa condition);
    void takeJump();
    Ssa succeeded(Ssa result);
    void leaveForArrays();
    Held applyGenerally();

    // lower_exits.cpp: every way off the fast path.
    void writeBack(const RegisterSet& live, bool onlyReferences);
    void collectIfDue(const RegisterSet& live);
    IrBlock exit();
    IrBlock slowPath();
    IrBlock failure();
    IrBlock failureWithoutHandler();
    void emitExits();
    void goOnElsewhere(uint32_t index);
    void check(Ssa condition) { ir.expect(condition, plan.expectsSuccess ? exit() : slowPath()); }

    // lower_checks.cpp: the operands' types.
    bool passesNanOn() const;
    bool toleratesPresumed() const;
    void checkOperands();
    void passOnPresumed(Ssa result);
    void checkPresumed();

    // lower_numbers.cpp: representations, arithmetic and tests.
    Held held(uint32_t r) const { return {values[r], facts[r]}; }
    Held operand(size_t which);
    Held number(Value constant) const;
    Ssa boxed(const Held& value) const;
    Ssa asDouble(const Held& number) const;
    Ssa asInteger(const Held& number);
    Ssa checkedInteger(const Held& number);
    Ssa checkedPosition(const Held& number);
    Ssa convert(const Held& value, const Fact& wanted);
    Ssa truthValue(Ssa condition) const;
    Ssa isTrue(Ssa boolean) const;
    Ssa admit(Ssa word, const Fact& wanted, IrBlock refused);
    Held arithmetic();
    Held wholeArithmetic(Ssa a, Ssa b);
    Ssa remainder();
    Held unary();
    Ssa test();
    Ssa equality();
    Held lengthOfRange();

    // lower_containers.cpp: the heap.
    Ssa field(IrType type, Ssa object, size_t offset) {
        return ir.load(type, ir.offset(object, offset), kHeaderMemory);
    }
    void setField(Ssa value, Ssa object, size_t offset) {
        ir.store(value, ir.offset(object, offset), kHeaderMemory);
    }
    Ssa lengthOf(Ssa object, TypeSet type);
    Ssa capacityOf(Ssa array);
    void setLength(Ssa array, Ssa length);
    Ssa elementPlace(Ssa array, Ssa position);
    Ssa byteAt(Ssa string, Ssa position);
    Ssa itemAt(Ssa object, TypeSet type, Ssa position);
    Ssa allocate(size_t bytes);
    Ssa cellPlace(Place naming);
    std::string cellMemory(Place naming) const;
    Held readCell();
    bool separatesElements() const;
    Held create();
    Held indexed();
    uint32_t knownSlot() const;
    Held namedField();
    Held containerBuiltin();
    Ssa isKeyWalk();
    void eachNext();

    // lower_vectors.cpp.
    LoopLength guessedLength(const Loop& loop) const;
    bool needsNoScalarCode(const Loop& loop) const;
    void attachVectorLoops();
    std::vector<Ssa> variablesOf(const VectorLoop& loop, std::vector<bool>& integers);
    void checkLoopIsShort();
    void runVectorLoop();

    // lower_calls.cpp.
    void enterFunction();
    Held call();
    Held callThroughRuntime();
    Held callDirectly();
    Held extreme(const DirectCall& direct);
    Ssa registerPlace(uint32_t r) const { return ir.offset(registers, r * sizeof(Value)); }

    Place here() const { return {&prototype, index}; }
    const Instruction& instruction() const { return prototype.code[index]; }
    const Operation& operation() const { return operationOf(instruction()); }
    const SiteHint& hint() const { return analysed.hints.sites[index]; }
    const RegisterSet& liveBefore() const { return liveness[index - node->block->first]; }

    CodeModule& ir;
    const Piece& piece;
    const Prototype& prototype;
    const AnalysedFunction& analysed;
    Ssa function;
    Ssa vm;
    Ssa registers;

    std::vector<UnitNode> nodes;
    std::vector<Facts> factsAtNode;
    std::vector<NodeCode> code;
    std::set<uint32_t> reached; // and not lowered yet
    RegisterSet tracked;        // a loop leaves the registers that it never names on the value stack
    RegisterSet changed;        // and need not write back those that it only reads
    std::deque<Exit> exits;
    Exit* openExit = nullptr;
    std::vector<Presumed> presumed; // all since the open exit
    IrBlock giveUp = nullptr;
    Ssa failedPlace = nullptr;

    // The instruction at hand.
    const UnitNode* node = nullptr;
    std::vector<RegisterSet> liveness;
    uint32_t index = 0;
    std::vector<Ssa> values;
    Facts facts;
    Plan plan;
    Held x, y;
    IrBlock slow = nullptr;
};

} // namespace ash
