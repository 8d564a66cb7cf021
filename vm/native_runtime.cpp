#include "vm/native_runtime.h"

#include "runtime/math/random.h"
#include "vm/interpreter.h"
#include "vm/operation.h"
#include "vm/operators.h"
#include "vm/range.h"

namespace ash {

namespace {

template <typename Body>
Value withoutThrowing(Vm& vm, Body body) {
    try {
        return body();
    } catch (const std::bad_alloc&) {
        return vm.raiseOutOfMemory();
    }
}

inline Value apply(Vm& vm, Instruction& place, Value x, Value y, Value z) {
    const Operation& operation = operationOf(place);
    if ((x.isArray() || y.isArray()) && elementwiseOf(place) != Elementwise::None)
        vm.pc = &place;
    switch (operation.action) {
    case Action::Copy: return x;
    case Action::GetCell: return *place.k.cell;
    case Action::SetCell: return *place.k.cell = x;
    case Action::Arithmetic: return applyOperator(vm, operation.op, x, y);
    case Action::Negate: return negate(vm, x);
    case Action::BitNot: return invertBits(vm, x);
    case Action::IsLess: return compareValues(vm, Elementwise::Less, x, y);
    case Action::IsAtMost: return compareValues(vm, Elementwise::AtMost, x, y);
    case Action::Truth: return truthOf(vm, x);
    case Action::Equal: return Value::boolean(equal(x, y));
    case Action::Less: return isLess(vm, x, y);
    case Action::AtMost: return isAtMost(vm, x, y);
    case Action::EachStart: return sequenceOf(vm, x);
    case Action::GetIndex: return getIndex(vm, x, y);
    case Action::SetIndex: return setIndex(vm, x, y, z);
    case Action::GetField: return getField(vm, x, y.string(), place.c);
    case Action::SetField: return setField(vm, x, y.string(), place.c, z);
    case Action::Raise: return vm.raise(x);
    case Action::Say: return say(vm, x);
    default: {
        const Value arguments[] = {x, y};
        return vm.callBuiltin(*place.k.builtin,
                              {arguments, operation.sources[1] == OperandSource::None ? 1U : 2U});
    }
    }
}

inline Value callInPlace(Vm& vm, Prototype& prototype, const Value* captured, Value* window) {
    if (!vm.stack.reach(window + prototype.registers) || isBelow(vm.stackFloor))
        return vm.raiseStackOverflow();
    if (vm.interruptRequested.load(std::memory_order_relaxed))
        return vm.stop(Failure::Kind::Interrupted);
    for (size_t i = 0; captured && i < prototype.captures; ++i)
        window[prototype.arity + i] = captured[i];
    return vm.enter(prototype, window);
}

inline Value callBuiltinInPlace(Vm& vm, const Builtin& builtin, Value* window, size_t count) {
    vm.top = window + count;
    return vm.callBuiltin(builtin, {window, count});
}

inline Value applyToWindow(Vm& vm, const Instruction& place, Value* registers) {
    Value* first = registers + place.b;
    switch (place.opcode) {
    case Opcode::CallBuiltin: return callBuiltinInPlace(vm, *place.k.builtin, first + 1, place.c);
    case Opcode::CallNamed: return callInPlace(vm, *place.k.prototype, nullptr, first + 1);
    case Opcode::NewArray: return Value(newArray(vm.heap, {first, place.c}));
    case Opcode::NewMap: return Value(newMap(vm.heap, place.k.table, first));
    case Opcode::NewClosure: return Value(newFunction(vm.heap, place.k.prototype, first));
    case Opcode::Append: append(vm.heap, registers[place.a].array(), {first, place.c}); return Value::none();
    default: break;
    }
    Prototype* prototype = first->isFunction() ? first->function()->prototype : nullptr;
    if (prototype && prototype->arity == place.c)
        return callInPlace(vm, *prototype, first->function()->captured(), first + 1);
    if (prototype && prototype->builtin)
        return callBuiltinInPlace(vm, *prototype->builtin, first + 1, place.c);
    return raiseBadCall(vm, *first, place.c);
}

// Gives whether the instruction jumps.
Value step(Vm& vm, Instruction& place, Value* registers) {
    const Operation& operation = operationOf(place);
    if (operation.jumps() && vm.interruptRequested.load(std::memory_order_relaxed))
        return vm.stop(Failure::Kind::Interrupted);
    if (operation.action == Action::Jump)
        return Value::boolean(true);
    if (operation.action == Action::EachNext)
        return Value::boolean(advanceEach(vm, registers + place.a));

    const auto operand = [&](size_t which) {
        const int source = operandRegister(place, which);
        return source == kNoRegister ? operandConstant(place, which) : registers[source];
    };
    const Value result = operation.hasWindow() ? applyToWindow(vm, place, registers)
                                               : apply(vm, place, operand(0), operand(1), operand(2));
    if (result.isFailed())
        return result;
    if (operation.writes)
        registers[place.a] = result;
    if (operation.action == Action::EachStart)
        registers[place.a + 1] = Value::fromBits(0);
    return Value::boolean(operation.isTest() ? result.truth() == operation.sense : operation.jumps());
}

} // namespace

Value ash_apply(Vm* vm, Instruction* place, Value x, Value y, Value z) {
    return withoutThrowing(*vm, [&] { return apply(*vm, *place, x, y, z); });
}

Value ash_window(Vm* vm, Instruction* place, Value* registers) {
    vm->pc = place; // for a trace
    return withoutThrowing(*vm, [&] { return applyToWindow(*vm, *place, registers); });
}

Value ash_concatenate(Vm* vm, String* left, String* right) {
    return withoutThrowing(*vm, [&] { return Value(concatenate(vm->heap, left, right)); });
}

Value* ash_find(Map* map, String* key) {
    return map->find(key);
}

uint64_t ash_same_text(const String* a, const String* b) {
    return sameText(a, b) ? 1 : 0;
}

void ash_next_keys(KeyWalk* walk) {
    walk->advance();
}

int32_t ash_step(Vm* vm, Instruction* place, Value* registers, uint32_t frameSize) {
    vm->pc = place; // for a trace, and for a failure
    const Value jumps = withoutThrowing(*vm, [&] { return step(*vm, *place, registers); });
    if (!jumps.isFailed() && (!vm->heap.collectionDue() || ash_collect(vm, registers + frameSize)))
        return jumps.truth() ? 1 : 0;
    return -1;
}

void ash_load(const Instruction* first, Value* registers, uint32_t count) {
    for (const Instruction& load : std::span(first, count))
        registers[load.a] = load.k.value;
}

bool ash_enter(Vm* vm, Value* end) {
    return !withoutThrowing(*vm, [&] {
                if (!vm->stack.reach(end) || isBelow(vm->stackFloor))
                    return vm->raiseStackOverflow();
                return vm->interruptRequested ? vm->stop(Failure::Kind::Interrupted) : Value::none();
            }).isFailed();
}

bool ash_collect(Vm* vm, Value* top) {
    return !withoutThrowing(*vm, [&] {
                vm->top = top;
                vm->collect();
                return Value::none();
            }).isFailed();
}

void* ash_allocate(Vm* vm, uint64_t bytes) {
    try {
        return vm->heap.allocateCell(bytes);
    } catch (const std::bad_alloc&) {
        vm->raiseOutOfMemory();
        return nullptr;
    }
}

void ash_interrupt(Vm* vm) {
    vm->stop(Failure::Kind::Interrupted);
}

Value ash_catch(Vm* vm) {
    return vm->failure.kind == Failure::Kind::Error ? vm->failure.value : Value::failed();
}

Value ash_unwind(Vm* vm) {
    // Looking for the function takes longer than the rest of a caught error.
    if (vm->program.hasAshBuiltins())
        vm->traceFailure(vm->program.prototypeAt(vm->pc));
    else
        vm->failure.addToTrace(vm->pc);
    return Value::failed();
}

#define ASH_UNARY(function, name)                                                                            \
    double ash_##name(double x) {                                                                            \
        return pyre::scalar::function(x);                                                                    \
    }
#define ASH_BINARY(function, name)                                                                           \
    double ash_##name(double a, double b) {                                                                  \
        return pyre::scalar::function(a, b);                                                                 \
    }
PYRE_UNARY_MATH(ASH_UNARY)
PYRE_BINARY_MATH(ASH_BINARY)
#undef ASH_UNARY
#undef ASH_BINARY

double ash_random(Vm* vm) {
    return pyre::scalar::randomUniform(vm->draws);
}

double ash_random_normal(Vm* vm) {
    return pyre::scalar::randomNormal(vm->draws);
}

double ash_remainder(double x, double y) {
    return std::fmod(x, y);
}

uint64_t ash_range_length(double start, double end, double step) {
    return Range{start, end, step}.length().value_or(0);
}

#if defined(__x86_64__)
const bool ash_has_avx2 = (__builtin_cpu_init(), __builtin_cpu_supports("avx2"));
#endif

void ash_note_exit(Vm* vm, uint32_t unit, Instruction* place, uint32_t count) {
    vm->accelerator->noteExit(unit, place, count);
}

Value ash_resume(Vm* vm, Instruction* place, Value* registers) {
    return interpret(*vm, place, registers);
}

std::vector<NativeSymbol> nativeSymbols(const Vm& vm) {
#define ASH_SYMBOL(name) {#name, reinterpret_cast<const void*>(&(name))}
#define ASH_MATH(function, name) ASH_SYMBOL(ash_##name),
    return {ASH_SYMBOL(ash_apply),
            ASH_SYMBOL(ash_window),
            ASH_SYMBOL(ash_concatenate),
            ASH_SYMBOL(ash_find),
            ASH_SYMBOL(ash_same_text),
            ASH_SYMBOL(ash_next_keys),
            ASH_SYMBOL(ash_enter),
            ASH_SYMBOL(ash_collect),
            ASH_SYMBOL(ash_allocate),
            ASH_SYMBOL(ash_interrupt),
            ASH_SYMBOL(ash_catch),
            ASH_SYMBOL(ash_unwind),
            ASH_SYMBOL(ash_random),
            ASH_SYMBOL(ash_random_normal),
            ASH_SYMBOL(ash_remainder),
            ASH_SYMBOL(ash_range_length),
            ASH_SYMBOL(ash_note_exit),
            ASH_SYMBOL(ash_resume),
            {"ash_interrupt_requested", &vm.interruptRequested},
            PYRE_UNARY_MATH(ASH_MATH) PYRE_BINARY_MATH(ASH_MATH)};
#undef ASH_MATH
#undef ASH_SYMBOL
}

} // namespace ash
