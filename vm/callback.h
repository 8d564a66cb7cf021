// How a builtin calls back into Ash.
#pragma once

#include "vm/vm.h"

namespace ash {

// Keeps a value alive across callbacks. A builtin may have a few, made before its Callback.
class Root {
public:
    Root(Vm& vm, Value value) : vm(vm), slot(vm.top++) { *slot = value; }
    ~Root() { vm.top = slot; }
    Root(const Root&) = delete;
    Root& operator=(const Root&) = delete;

    void set(Value value) const { *slot = value; }

private:
    Vm& vm;
    Value* slot;
};

// Calls a builtin, or raises whatever keeps another function from being called.
Value callIndirectly(Vm& vm, Value function, Arguments arguments);

// Each call is a safe point: values that the builtin still needs, other than its own arguments, must be in a
// Root, and arrays may have changed.
template <size_t kArguments>
class Callback {
public:
    // The function must be one of the builtin's arguments, or in a Root.
    Callback(Vm& vm, Value function)
        : vm(vm), function(function), prototype(*function.function()->prototype), registers(vm.top + 1),
          direct(prototype.arity == kArguments && vm.stack.reach(registers + prototype.registers) &&
                 !isBelow(vm.stackFloor)) {}

    template <typename... Values>
    [[gnu::always_inline]] Value operator()(Values... arguments) const {
        static_assert(sizeof...(Values) == kArguments);
        if (!direct || vm.interruptRequested.load(std::memory_order_relaxed)) [[unlikely]]
            return callIndirectly(vm, function, std::array<Value, kArguments>{arguments...});
        Value* next = registers;
        ((*next++ = arguments), ...);
        for (size_t i = 0; i < prototype.captures; ++i)
            next[i] = function.function()->captured()[i];
        return vm.enter(prototype, registers);
    }

private:
    Vm& vm;
    Value function;
    Prototype& prototype;
    Value* registers;
    bool direct;
};

} // namespace ash
