// The dispatch loop. Its hazards:
//
// - `pc` and `R` live in machine registers. Anything that may allocate or raise is preceded by SAVE(), since
//   std::bad_alloc and the unwinder find the frame through the Vm.
// - A collection runs only between instructions, at NEXT_AFTER_ALLOCATING(), or inside a builtin that calls
//   back. The stack does not move, so `R` stays good; an array's elements may move.
// - R[-1] holds the address of the call instruction that is waiting for this frame, and an `each` loop keeps
//   a bare integer in a register. Both look like tiny numbers to the collector.
#include "vm/interpreter.h"

#include "vm/common_cases.h"
#include "vm/routines.h"

namespace ash {

namespace {

constexpr int32_t kFuel = 4096;

// Stands in for the call instruction when C++ is the caller.
Instruction wayOut[] = {{Opcode::Call}, {Opcode::Leave}};

Instruction* callerOf(const Value* registers) {
    return reinterpret_cast<Instruction*>(registers[-1].bits());
}

void setCaller(Value* registers, Instruction* call) {
    registers[-1] = Value::fromBits(reinterpret_cast<uint64_t>(call));
}

// Moves vm.pc and vm.base to the handler of the failure. False if there is none on this side of C++.
bool unwind(Vm& vm) {
    const Failure& failure = vm.failure;
    for (;;) {
        const Prototype& prototype = vm.program.prototypeAt(vm.pc);
        const Handler* handler = handlerFor(prototype, static_cast<uint32_t>(vm.pc - prototype.entry));
        if (handler && failure.kind == Failure::Kind::Error) {
            vm.base[handler->variable] = failure.value;
            vm.pc = prototype.entry + handler->target;
            return true;
        }
        vm.traceFailure(prototype);
        vm.pc = stepToCaller(vm.base);
        if (!vm.pc)
            return false;
    }
}

[[gnu::noinline]] void collectAtSafePoint(Vm& vm) {
    vm.top = vm.base + vm.program.prototypeAt(vm.pc).registers;
    vm.collect();
}

[[gnu::noinline]] Value callWithOperands(Vm& vm, const Instruction& call, const Value* registers) {
    const Value arguments[] = {registers[call.b], registers[call.c]};
    return vm.callBuiltin(*call.k.builtin,
                          {arguments, infoOf(call.opcode).format == Format::Builtin1 ? 1U : 2U});
}

[[gnu::noinline]] Value enterNative(Vm& vm, Prototype& prototype, Value* window) {
    // The call may be long, and a loop of such calls should soon look for Ctrl-C.
    if (vm.interruptRequested.load(std::memory_order_relaxed))
        return vm.stop(Failure::Kind::Interrupted);
    return isBelow(vm.stackFloor) ? vm.raiseStackOverflow() : vm.enter(prototype, window);
}

// pc->routine, without the mask that g++ adds for a bit field.
[[gnu::always_inline]] inline size_t routineOf(const Instruction* pc) {
    static_assert(std::endian::native == std::endian::little);
    uint16_t head = 0;
    std::memcpy(&head, pc, sizeof head);
    return size_t{head} >> (16 - Instruction::kRoutineBits);
}

Value* findEntry(Value container, Value key) {
    return container.isMap() && key.isString() ? container.map()->find(key.string()) : nullptr;
}

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DISPATCH() goto* kRoutines[routineOf(pc)]
#define NEXT() do { ++pc; DISPATCH(); } while (false)
#define SAVE() (vm.pc = pc, vm.base = R)
#define GO_TO(destination) \
    do { \
        pc = (destination); \
        if (--vm.fuel == 0) [[unlikely]] goto outOfFuel; \
        DISPATCH(); \
    } while (false)
#define JUMP_IF(condition) do { if (condition) GO_TO(pc->target()); NEXT(); } while (false)
#define NEXT_AFTER_ALLOCATING() \
    do { \
        if (vm.heap.collectionDue()) [[unlikely]] goto collect; \
        NEXT(); \
    } while (false)

// The general case of an instruction, by a function of operators.h.
#define SLOW(expression) do { SAVE(); result = (expression); goto finishSlow; } while (false)
#define SLOW_STORE(expression) do { SAVE(); result = (expression); goto finishSlowStore; } while (false)

#define ENTER(prototype, window) \
    do { \
        if (prototype->native) [[unlikely]] SLOW(enterNative(vm, *prototype, window)); \
        ++prototype->calls; \
        setCaller(window, pc); \
        R = window; \
        GO_TO(prototype->entry); \
    } while (false)

#define COMMON_CASE(name) do { if (tryCommonCase<Opcode::name>(*pc, R)) [[likely]] NEXT(); } while (false)

#define ARITHMETIC(name, op, left, right) \
    name: \
        COMMON_CASE(name); \
        SLOW(applyOperator(vm, Operator::op, left, right));

#define BOTH_FORMS(op) ARITHMETIC(op, op, R[pc->b], R[pc->c]) ARITHMETIC(op##K, op, R[pc->b], pc->k.value)

#define PAIR_BY_JUMP(first, second) \
    first##Then##second: \
        if (!tryCommonCase<Opcode::first>(*pc, R)) [[unlikely]] goto first; \
        ++pc; \
        goto second;

#define PAIR_BY_COPY(first, second) \
    first##Then##second: \
        if (!tryCommonCase<Opcode::first>(*pc, R)) [[unlikely]] goto first; \
        ++pc; \
        COMMON_CASE(second); \
        goto second;

#define PAIRS_FROM(first) ASH_PAIR_SECONDS(PAIR_BY_COPY, PAIR_BY_JUMP, first)

#define ORDER_TEST(name, sense, left, relation, right, general) \
    name: { \
        const double x = (left).number(), y = (right).number(); \
        if (__builtin_isunordered(x, y)) [[unlikely]] { \
            SAVE(); \
            result = general(vm, left, right); \
            if (result.isFailed()) goto failed; \
            JUMP_IF(result.truth() == sense); \
        } \
        JUMP_IF((x relation y) == sense); \
    }

#define COMPARISON(name, relation) \
    name: { \
        const double x = R[pc->b].number(), y = R[pc->c].number(); \
        if (__builtin_isunordered(x, y)) [[unlikely]] \
            SLOW(compareValues(vm, Elementwise::name, R[pc->b], R[pc->c])); \
        R[pc->a] = Value::boolean(x relation y); \
        NEXT(); \
    }

#define ORDER_TESTS(name, left, relation, right, general) \
    ORDER_TEST(Jump##name, true, left, relation, right, general) \
    ORDER_TEST(JumpNot##name, false, left, relation, right, general)

#define EQUALITY_TEST(name, sense, right) \
    name: { \
        const double x = R[pc->a].number(), y = (right).number(); \
        if (!__builtin_isunordered(x, y)) JUMP_IF((x == y) == sense); \
        JUMP_IF(equal(R[pc->a], right) == sense); \
    }

#define TRUTH_TEST(name, sense) \
    name: \
        result = R[pc->a]; \
        if (!result.isBoolean()) { \
            if (result.isNumber()) JUMP_IF((result.number() != 0) == sense); \
            SAVE(); \
            result = truthOf(vm, result); \
            if (result.isFailed()) goto failed; \
        } \
        JUMP_IF(result.truth() == sense);

// The counter goes from the sum to the test without a trip through memory. When the test is not plainly
// true, its own instruction decides.
#define STEP(name, relation, bound) \
    name: { \
        const double number = R[pc->b].number() + pc->k.value.number(); \
        if (isNan(number)) goto AddK; \
        R[pc->a] = Value(number); \
        ++pc; \
        if (number relation (bound).number()) [[likely]] GO_TO(pc->target()); \
        DISPATCH(); \
    }

#define NUMBER_BUILTIN(name, function) \
    name: { \
        const double number = R[pc->b].number(); \
        if (isNan(number)) goto builtinWithOperands; \
        R[pc->a] = Value(function(number)); \
        NEXT(); \
    }

#define ROUTINE(name, format) &&name,
#define PAIR_ROUTINE(first, second) &&first##Then##second,
#define PAIR_ROUTINES(first) ASH_PAIR_SECONDS(PAIR_ROUTINE, PAIR_ROUTINE, first)
// NOLINTEND(bugprone-macro-parentheses)

[[gnu::noinline]] Value execute(Vm& vm, Instruction* pc, Value* R) {
    static const void* const kRoutines[] = {ASH_OPCODES(ROUTINE) ASH_PAIR_FIRSTS(PAIR_ROUTINES)};
    Value result;
    DISPATCH();

    ASH_PAIR_FIRSTS(PAIRS_FROM)

Move: tryCommonCase<Opcode::Move>(*pc, R); NEXT();
Load: tryCommonCase<Opcode::Load>(*pc, R); NEXT();
GetCell: tryCommonCase<Opcode::GetCell>(*pc, R); NEXT();
SetCell: *pc->k.cell = R[pc->a]; NEXT();

    BOTH_FORMS(Add)
    BOTH_FORMS(Subtract)
    BOTH_FORMS(Multiply)
    BOTH_FORMS(Divide)
    BOTH_FORMS(Remainder)
    BOTH_FORMS(Power)
    BOTH_FORMS(BitAnd)
    BOTH_FORMS(BitOr)
    BOTH_FORMS(BitXor)
    BOTH_FORMS(ShiftLeft)
    BOTH_FORMS(ShiftRight)
    ARITHMETIC(KSubtract, Subtract, pc->k.value, R[pc->b])
    ARITHMETIC(KDivide, Divide, pc->k.value, R[pc->b])

    COMPARISON(Less, <)
    COMPARISON(AtMost, <=)

    TRUTH_TEST(JumpIf, true)
    TRUTH_TEST(JumpIfNot, false)
    EQUALITY_TEST(JumpEqual, true, R[pc->k.whole])
    EQUALITY_TEST(JumpNotEqual, false, R[pc->k.whole])
    EQUALITY_TEST(JumpEqualK, true, pc->k.value)
    EQUALITY_TEST(JumpNotEqualK, false, pc->k.value)
    ORDER_TESTS(Less, R[pc->a], <, R[pc->k.whole], isLess)
    ORDER_TESTS(AtMost, R[pc->a], <=, R[pc->k.whole], isAtMost)
    ORDER_TESTS(LessK, R[pc->a], <, pc->k.value, isLess)
    ORDER_TESTS(AtMostK, R[pc->a], <=, pc->k.value, isAtMost)
    ORDER_TESTS(GreaterK, pc->k.value, <, R[pc->a], isLess)
    ORDER_TESTS(AtLeastK, pc->k.value, <=, R[pc->a], isAtMost)
    STEP(StepLess, <, R[pc->k.whole])
    STEP(StepLessK, <, pc->k.value)
    STEP(StepAtMost, <=, R[pc->k.whole])
    STEP(StepAtMostK, <=, pc->k.value)

    NUMBER_BUILTIN(Sqrt, std::sqrt)
    NUMBER_BUILTIN(Abs, std::fabs)
    NUMBER_BUILTIN(Floor, pyre::floorOf)
    // clang-format on

Negate:
    if (isNan(R[pc->b].number()))
        SLOW(negate(vm, R[pc->b]));
    R[pc->a] = Value(-R[pc->b].number());
    NEXT();

BitNot:
    SLOW(invertBits(vm, R[pc->b]));

Jump:
    GO_TO(pc->target());

EachStart:
    if (!R[pc->a].isArray()) {
        SAVE();
        result = sequenceOf(vm, R[pc->a]);
        if (result.isFailed())
            goto failed;
        R[pc->a] = result;
        if (vm.heap.collectionDue())
            collectAtSafePoint(vm);
    }
    R[pc->a + 1] = Value::fromBits(0);
    GO_TO(pc->target());

EachNext:
    JUMP_IF(advanceEach(vm, R + pc->a));

NewArray:
    SAVE();
    R[pc->a] = Value(newArray(vm.heap, {R + pc->b, pc->c}));
    NEXT_AFTER_ALLOCATING();

Append:
    SAVE();
    append(vm.heap, R[pc->a].array(), {R + pc->b, pc->c});
    NEXT_AFTER_ALLOCATING();

NewMap:
    SAVE();
    R[pc->a] = Value(newMap(vm.heap, pc->k.table, R + pc->b));
    NEXT_AFTER_ALLOCATING();

NewClosure:
    SAVE();
    R[pc->a] = Value(newFunction(vm.heap, pc->k.prototype, R + pc->b));
    NEXT_AFTER_ALLOCATING();

GetIndex: {
    COMMON_CASE(GetIndex);
    const Value container = R[pc->b];
    const Value key = R[pc->c];
    const Position position(key);
    if (container.isString() && position.rounded() < container.string()->length && position.isExact()) {
        R[pc->a] = vm.character(container.string()->bytes[position.rounded()]);
        NEXT();
    }
    if (const Value* entry = findEntry(container, key)) {
        R[pc->a] = *entry;
        NEXT();
    }
    SLOW(getIndex(vm, container, key));
}

SetIndex:
    COMMON_CASE(SetIndex);
    if (Value* entry = findEntry(R[pc->b], R[pc->c])) {
        *entry = R[pc->a];
        NEXT();
    }
    SLOW_STORE(setIndex(vm, R[pc->b], R[pc->c], R[pc->a]));

GetElement: {
    const Value container = R[pc->b];
    if (!holdsElement(container, pc->k.whole))
        SLOW(getIndex(vm, container, Value::count(pc->k.whole)));
    R[pc->a] = container.array()->items[pc->k.whole];
    NEXT();
}

SetElement: {
    const Value container = R[pc->b];
    if (!holdsElement(container, pc->k.whole))
        SLOW_STORE(setIndex(vm, container, Value::count(pc->k.whole), R[pc->a]));
    container.array()->items[pc->k.whole] = R[pc->a];
    NEXT();
}

GetField:
    COMMON_CASE(GetField);
    SLOW(getField(vm, R[pc->b], pc->k.value.string(), pc->c));

SetField:
    COMMON_CASE(SetField);
    SLOW_STORE(setField(vm, R[pc->b], pc->k.value.string(), pc->c, R[pc->a]));

Call: {
    const Value callee = R[pc->b];
    Value* window = R + pc->b + 1;
    if (!callee.isFunction() || callee.function()->prototype->arity != pc->c) [[unlikely]] {
        if (!callee.isFunction() || !callee.function()->prototype->builtin)
            SLOW(raiseBadCall(vm, callee, pc->c));
        SAVE();
        vm.top = window + pc->c;
        result = vm.callBuiltin(*callee.function()->prototype->builtin, {window, pc->c});
        goto finishSlow;
    }
    Prototype* prototype = callee.function()->prototype;
    if (!vm.stack.reach(window + prototype->registers)) [[unlikely]]
        SLOW(vm.raiseStackOverflow());
    for (size_t i = 0; i < prototype->captures; ++i)
        window[pc->c + i] = callee.function()->captured()[i];
    ENTER(prototype, window);
}

CallNamed: {
    Value* window = R + pc->b + 1;
    Prototype* prototype = pc->k.prototype;
    if (!vm.stack.reach(window + prototype->registers)) [[unlikely]]
        SLOW(vm.raiseStackOverflow());
    ENTER(prototype, window);
}

CallBuiltin:
    SAVE();
    vm.top = R + pc->b + 1 + pc->c;
    result = vm.callBuiltin(*pc->k.builtin, {R + pc->b + 1, pc->c});
    if (result.isFailed()) [[unlikely]]
        goto failed;
    R[pc->a] = result;
    // One builtin can take as long as a tank of fuel.
    if (vm.interruptRequested.load(std::memory_order_relaxed)) [[unlikely]]
        goto outOfFuel;
    NEXT_AFTER_ALLOCATING();

Len: {
    const Value operand = R[pc->b];
    if (operand.isArray())
        R[pc->a] = Value::count(operand.array()->count);
    else if (operand.isString())
        R[pc->a] = Value::count(operand.string()->length);
    else
        goto builtinWithOperands;
    NEXT();
}

Ord:
    if (!R[pc->b].isString() || R[pc->b].string()->length == 0) [[unlikely]]
        goto builtinWithOperands;
    R[pc->a] = Value::count(static_cast<uint8_t>(R[pc->b].string()->bytes[0]));
    NEXT();

Pop: {
    Array* array = R[pc->b].array();
    if (!R[pc->b].isArray() || array->count == 0) [[unlikely]]
        goto builtinWithOperands;
    R[pc->a] = array->items[--array->count];
    NEXT();
}

Push: {
    const Value target = R[pc->b];
    Array* array = target.array();
    if (!target.isArray() || array->count == array->capacity) [[unlikely]]
        goto builtinWithOperands;
    array->items[array->count++] = R[pc->c];
    R[pc->a] = target;
    NEXT();
}

Has:
    if (!R[pc->b].isMap() || !R[pc->c].isString()) [[unlikely]]
        goto builtinWithOperands;
    R[pc->a] = Value::boolean(R[pc->b].map()->find(R[pc->c].string()) != nullptr);
    NEXT();

Return:
    result = R[pc->a];
    pc = callerOf(R);
    R -= pc->b + 1;
    R[pc->a] = result;
    NEXT();

ReturnK:
    result = pc->k.value;
    pc = callerOf(R);
    R -= pc->b + 1;
    R[pc->a] = result;
    NEXT();

Raise:
    SLOW(vm.raise(R[pc->a]));

Say:
    SLOW_STORE(say(vm, R[pc->a]));

Leave:
    return R[0];

builtinWithOperands:
    SLOW(callWithOperands(vm, *pc, R));

finishSlow:
    if (result.isFailed()) [[unlikely]]
        goto failed;
    R[pc->a] = result;
    NEXT_AFTER_ALLOCATING();

finishSlowStore:
    if (result.isFailed()) [[unlikely]]
        goto failed;
    NEXT_AFTER_ALLOCATING();

collect:
    collectAtSafePoint(vm);
    if (!vm.interruptRequested.load(std::memory_order_relaxed))
        NEXT();

outOfFuel:
    vm.fuel = kFuel;
    SAVE();
    if (vm.interruptRequested.load(std::memory_order_relaxed)) {
        vm.stop(Failure::Kind::Interrupted);
        goto failed;
    }
    if (vm.accelerator) {
        pc = vm.accelerator->onTick(pc, R);
        vm.base = R;
    }
    if (pc)
        DISPATCH();

failed:
    return Value::failed();
}

} // namespace

Instruction* stepToCaller(Value*& registers) {
    Instruction* call = callerOf(registers);
    if (call == wayOut)
        return nullptr;
    registers -= call->b + 1;
    return call;
}

Value interpret(Vm& vm, Instruction* entry, Value* registers) {
    setCaller(registers, wayOut);
    for (bool handling = false;; handling = true) {
        try {
            // A loop that only fails and handles makes garbage too.
            if (handling && vm.heap.collectionDue())
                collectAtSafePoint(vm);
            const Value result = execute(vm, entry, registers);
            if (!result.isFailed()) [[likely]]
                return result;
        } catch (const std::bad_alloc&) {
            vm.raiseOutOfMemory();
        }
        if (!unwind(vm))
            return Value::failed();
        entry = vm.pc;
        registers = vm.base;
    }
}

} // namespace ash
