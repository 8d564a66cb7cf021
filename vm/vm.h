// One running program: its heap, its code and its stack. Used by one thread at a time.
#pragma once

#include "runtime/math/draw_state.h"
#include "vm/accelerator.h"
#include "vm/arrays.h"
#include "vm/builtin_call.h"
#include "vm/failure.h"
#include "vm/interpreter.h"
#include "vm/process.h"
#include "vm/program.h"
#include "vm/streams.h"
#include "vm/value_stack.h"

namespace ash {

class Vm {
public:
    // ASH_GC_STRESS=1 in the environment turns on the heap's stress mode.
    explicit Vm(std::span<const BuiltinGroup> builtins, int outputDescriptor = 1);

    // Runs a file's top-level code. May not be called from a builtin.
    Value run(Prototype& topLevel);

    // Runs one call in machine code if there is any, and otherwise as interpret() does.
    Value enter(Prototype& prototype, Value* registers) {
        Instruction* const outerPc = pc;
        Value* const outerBase = base;
        ++prototype.calls;
        const Value result = prototype.native ? prototype.native(this, registers)
                                              : interpret(*this, prototype.entry, registers);
        pc = outerPc;
        base = outerBase;
        top = registers - 1;
        return result;
    }

    // The arguments are the topmost values of the stack.
    Value callBuiltin(const Builtin& builtin, Arguments arguments) {
        const Value result = builtin.function({*this, builtin, arguments});
        if (result.isFailed()) [[unlikely]]
            blame(builtin);
        return result;
    }

    // Each sets `failure` and returns Value::failed().
    Value raise(Value value);
    Value raise(std::string_view message, Failure::Explain explain = nullptr, Arguments culprits = {});
    Value raise(std::string_view message, Failure::Explain explain, std::initializer_list<Value> culprits) {
        return raise(message, explain, {culprits.begin(), culprits.size()});
    }
    Value raiseOutOfMemory();
    Value raiseStackOverflow();
    Value stop(Failure::Kind kind, int code = 0);
    Value stopForOutput(int error);

    // For each call that a failure leaves, with `pc` in that function.
    void traceFailure(const Prototype& function);

    // Everything live must lie below `top`, in the program or in `hostValues`.
    void collect();

    Value string(std::string_view text) {
        return text.size() == 1 ? character(text[0]) : Value(newString(heap, text));
    }
    Value character(char byte) const { return Value(characters[static_cast<uint8_t>(byte)]); }
    String* nameOf(Type type) const { return typeNames[static_cast<size_t>(type)]; }
    Map* emptyMap() { return newMap(heap, noKeys, nullptr); }

    // A private one is found only for the source of a builtin written in Ash.
    const Builtin* findBuiltin(std::string_view name, bool privateToo = false) const;

    // Where the innermost interpreted call is. Saved only before what may allocate or fail.
    Instruction* pc = nullptr;
    Value* base = nullptr;

    // The first free slot of the stack, while a builtin or a collection runs.
    Value* top = nullptr;

    // Counts down at jumps and calls. At zero the engine looks for Ctrl-C; the JIT takes a sample.
    int32_t fuel = 1;
    Accelerator* accelerator = nullptr;
    std::atomic<bool>& interruptRequested = interruptFlag();

    ValueStack stack;
    Heap heap;
    Program program{heap};
    Failure failure;
    Output output;
    Input input;
    pyre::DrawState draws;
    std::vector<std::string> scriptArguments;
    const std::span<const BuiltinGroup> builtins;
    const char* stackFloor = nativeStackFloor(); // of the thread that uses it
    std::vector<Value> hostValues;               // roots, for a program that embeds it

private:
    friend class CodeCollector;
    friend struct NativeLayout;

    void blame(const Builtin& builtin);

    std::array<String*, 256> characters{};
    std::array<String*, 8> typeNames{};
    KeyTable* noKeys;
    String* outOfMemoryText;
};

} // namespace ash
