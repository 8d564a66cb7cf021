#include "compiler/native/llvm/lowering.h"
#include "vm/range.h"

namespace ash {

Lowering::Held Lowering::operand(size_t which) {
    if (const int source = operandRegister(instruction(), which); source != kNoRegister)
        return held(source);
    const Value constant = operandConstant(instruction(), which);
    if (constant.isNumber())
        return number(constant);
    return {constant.isObject() ? ir.constantOf(prototype, index) : ir.word(constant.bits()),
            Fact::of(constant)};
}

Lowering::Held Lowering::number(Value constant) const {
    const Fact fact = Fact::of(constant);
    return {fact.isWhole() ? ir.word(pyre::toInteger(constant.number())) : ir.real(constant.number()), fact};
}

Ssa Lowering::boxed(const Held& value) const {
    return value.fact.types == kNumbers ? ir.cast(LLVMBitCast, asDouble(value), ir.i64) : value.value;
}

// Anything but a number gives NaN.
Ssa Lowering::asDouble(const Held& number) const {
    if (number.fact.types == kNumbers)
        return number.fact.isInteger() ? ir.cast(LLVMSIToFP, number.value, ir.f64) : number.value;
    return ir.cast(LLVMBitCast, number.value, ir.f64);
}

Ssa Lowering::asInteger(const Held& number) {
    if (number.fact.isWhole())
        return number.value;
    if (!number.fact.wide)
        return ir.truncated(asDouble(number));
    constexpr uint64_t kExact = uint64_t{1} << Fact::kExactBits;
    return ir.choose(
        ir.compare(LLVMIntULT, ir.binary(LLVMAdd, number.value, ir.word(kExact)), ir.word(2 * kExact)),
        [&] { return number.value; }, [&] { return ir.truncated(asDouble(number)); });
}

// For a bit operation: the number must be whole and fit 64 bits.
Ssa Lowering::checkedInteger(const Held& number) {
    if (number.fact.isWhole())
        return number.value;
    Ssa whole = asInteger(number);
    if (number.fact.wide) {
        // Those above it round to 2^63.
        constexpr uint64_t kLargestThatFits = (uint64_t{1} << 63) - 513;
        check(ir.compare(LLVMIntSLE, number.value, ir.word(kLargestThatFits)));
    } else {
        check(ir.compare(LLVMRealOEQ, ir.cast(LLVMSIToFP, whole, ir.f64), asDouble(number)));
    }
    return whole;
}

// For an index, whose bounds are checked next: the number must have no fraction.
Ssa Lowering::checkedPosition(const Held& number) {
    if (number.fact.isInteger())
        return number.value;
    if (number.fact.integral)
        return asInteger(number);
    // As the interpreter's Position does it.
    Ssa shifted = ir.binary(LLVMFAdd, asDouble(number), ir.real(0x1p52));
    check(ir.compare(LLVMRealUEQ, ir.binary(LLVMFSub, shifted, ir.real(0x1p52)), asDouble(number)));
    return ir.binary(LLVMSub, ir.cast(LLVMBitCast, shifted, ir.i64),
                     ir.word(std::bit_cast<uint64_t>(0x1p52)));
}

// The value must be one that `wanted` allows.
Ssa Lowering::convert(const Held& value, const Fact& wanted) {
    if (wanted.isWhole())
        return asInteger(value);
    // The greatest integers round to 2^63, which has to come back as one of them.
    if (wanted.wide)
        return value.fact.isInteger() ? value.value
                                      : ir.callExternal("llvm.fptosi.sat.i64.f64", ir.i64, {asDouble(value)});
    return wanted.types == kNumbers ? asDouble(value) : boxed(value);
}

Ssa Lowering::truthValue(Ssa condition) const {
    return ir.select(condition, ir.word(Value::boolean(true).bits()), ir.word(Value::boolean(false).bits()));
}

Ssa Lowering::isTrue(Ssa boolean) const {
    if (LLVMIsASelectInst(boolean) && LLVMGetOperand(boolean, 1) == ir.word(Value::boolean(true).bits()))
        return LLVMGetOperand(boolean, 0);
    return ir.compare(LLVMIntEQ, boolean, ir.word(Value::boolean(true).bits()));
}

// Checks a boxed value against a fact of one type or any, and gives it as that fact holds it.
Ssa Lowering::admit(Ssa word, const Fact& wanted, IrBlock refused) {
    const Held value{word, {kAnything}};
    if (!wanted.isInteger()) {
        if (wanted.types != kAnything && wanted.types != kCursor)
            ir.expect(ir.hasType(word, wanted.types), refused);
        if (wanted.integral) {
            Ssa real = asDouble(value);
            ir.expect(ir.compare(LLVMRealUEQ, ir.callExternal("llvm.floor.f64", ir.f64, {real}), real),
                      refused);
        }
        return convert(value, wanted);
    }
    Ssa whole = convert(value, wanted);
    Ssa exact = ir.compare(LLVMIntEQ, boxed({whole, wanted}), word);
    const uint64_t bound = uint64_t{1} << wanted.bits;
    Ssa inRange = wanted.nonNegative
                      ? ir.compare(LLVMIntULT, whole, ir.word(bound))
                      : ir.compare(LLVMIntULT, ir.binary(LLVMAdd, whole, ir.word(bound)), ir.word(2 * bound));
    ir.expect(wanted.wide ? exact : ir.both(inRange, exact), refused);
    return whole;
}

Lowering::Held Lowering::arithmetic() {
    const Operator op = operation().op;
    if (x.fact.is(kStrings)) {
        Ssa joined = ir.callExternal("ash_concatenate", ir.i64,
                                     {vm, ir.pointerIn(x.value, kStrings), ir.pointerIn(y.value, kStrings)});
        return {succeeded(joined), {kStrings}};
    }
    if (plan.result.isInteger()) {
        Ssa a = checkedInteger(x);
        return wholeArithmetic(a, checkedInteger(y));
    }
    if (op == Operator::Remainder)
        return {remainder(), {kNumbers}};
    Ssa a = asDouble(x);
    Ssa b = asDouble(y);
    if (op == Operator::Power && operandConstant(instruction(), 1).number() == 2)
        return {ir.binary(LLVMFMul, a, a), {kNumbers}};
    if (op == Operator::Power)
        return {ir.callExternal("ash_pow", ir.f64, {a, b}, Ir::Effects::None), {kNumbers}};
    constexpr LLVMOpcode kInstructions[] = {LLVMFAdd, LLVMFSub, LLVMFMul, LLVMFDiv};
    return {ir.binary(kInstructions[static_cast<int>(op)], a, b), {kNumbers}};
}

Lowering::Held Lowering::wholeArithmetic(Ssa a, Ssa b) {
    const Operator op = operation().op;
    Ssa result = nullptr;
    switch (op) {
    case Operator::Add: result = LLVMBuildNSWAdd(ir.builder, a, b, ""); break;
    case Operator::Subtract: result = LLVMBuildNSWSub(ir.builder, a, b, ""); break;
    case Operator::Multiply: result = LLVMBuildNSWMul(ir.builder, a, b, ""); break;
    case Operator::Remainder: result = ir.binary(LLVMURem, a, b); break;
    case Operator::BitAnd: result = ir.binary(LLVMAnd, a, b); break;
    case Operator::BitOr: result = ir.binary(LLVMOr, a, b); break;
    case Operator::BitXor: result = ir.binary(LLVMXor, a, b); break;
    default:
        check(ir.compare(LLVMIntULT, b, ir.word(64)));
        result = ir.binary(op == Operator::ShiftLeft ? LLVMShl : LLVMAShr, a, b);
    }
    if (plan.checksCounter) {
        const int64_t bound = int64_t{1} << Fact::kCounterBits;
        const bool rises = (LLVMConstIntGetSExtValue(b) > 0) == (op == Operator::Add);
        ir.expect(rises ? ir.compare(LLVMIntSLT, result, ir.word(bound))
                        : ir.compare(LLVMIntSGE, result, ir.word(-bound)),
                  exit());
    }
    return {result, plan.result};
}

// As pyre::remainderOf, which also lets LLVM turn a constant divisor into a multiplication.
Ssa Lowering::remainder() {
    Ssa a = asInteger(x);
    Ssa b = asInteger(y);
    // The same bits after the round trip rule out a fraction, and -0.
    const auto isExact = [&](const Held& number, Ssa whole, int64_t least) {
        Ssa large = ir.compare(LLVMIntSGE, whole, ir.word(least));
        return number.fact.isInteger()
                   ? large
                   : ir.both(large,
                             ir.compare(LLVMIntEQ, boxed({whole, Fact::whole(1, false)}), boxed(number)));
    };
    Ssa exactA = isExact(x, a, 0);
    return ir.choose(
        ir.both(exactA, isExact(y, b, 1)),
        [&] { return ir.cast(LLVMSIToFP, ir.binary(LLVMURem, a, b), ir.f64); },
        [&] {
            return ir.callExternal("ash_remainder", ir.f64, {asDouble(x), asDouble(y)}, Ir::Effects::None);
        });
}

Lowering::Held Lowering::unary() {
    const Action action = operation().action;
    if (action == Action::BitNot)
        return {ir.negation(checkedInteger(x)), plan.result};
    if (plan.result.isWhole())
        return action == Action::Floor
                   ? x
                   : Held{ir.callExternal("llvm.abs.i64", ir.i64, {x.value, ir.integer(ir.i1, 0)}),
                          plan.result};
    if (action == Action::Negate)
        return {LLVMBuildFNeg(ir.builder, asDouble(x), ""), {kNumbers}};
    const char* intrinsic = action == Action::Sqrt  ? "llvm.sqrt.f64"
                            : action == Action::Abs ? "llvm.fabs.f64"
                                                    : "llvm.floor.f64";
    return {ir.callExternal(intrinsic, ir.f64, {asDouble(x)}), {kNumbers}};
}

// As Range::length, so that a short inner loop does not pay for a call.
Lowering::Held Lowering::lengthOfRange() {
    const Window window = windowOf(instruction());
    const Held start = window.count > 1 ? held(window.first) : number(Value(0.0));
    const Held end = held(window.first + (window.count > 1 ? 1 : 0));
    Ssa length = nullptr;
    if (window.count < 3 && start.fact.isWhole() && end.fact.isWhole() &&
        std::max(start.fact.bits, end.fact.bits) < Fact::kExactBits) {
        length = LLVMBuildNSWSub(ir.builder, end.value, start.value, "");
    } else {
        // Whatever is no number is a NaN, and fails these checks too.
        const auto checkBelow = [&](Ssa real, double bound) {
            check(ir.compare(LLVMRealOLT, ir.callExternal("llvm.fabs.f64", ir.f64, {real}), ir.real(bound)));
        };
        Ssa step = window.count == 3 ? asDouble(held(window.first + 2)) : ir.real(1);
        Ssa from = asDouble(start);
        Ssa steps = ir.binary(LLVMFDiv, ir.binary(LLVMFSub, asDouble(end), from), step);
        checkBelow(step, std::numeric_limits<double>::infinity());
        checkBelow(steps, kLongestRange);
        Ssa whole = ir.cast(LLVMFPToSI, steps, ir.i64);
        Ssa fraction = ir.binary(LLVMFSub, steps, ir.cast(LLVMSIToFP, whole, ir.f64));
        Ssa hasFraction = ir.compare(LLVMRealOGT, fraction, ir.real(0));
        Ssa doubtful = ir.both(hasFraction, ir.compare(LLVMRealOLE, fraction, ir.real(kMostRoundingInSteps)));
        length = ir.choose(
            ir.negation(doubtful),
            [&] { return ir.binary(LLVMAdd, whole, ir.cast(LLVMZExt, hasFraction, ir.i64)); },
            [&] {
                return ir.callExternal("ash_range_length", ir.i64, {from, asDouble(end), step},
                                       Ir::Effects::None);
            });
    }
    return {ir.callExternal("llvm.smax.i64", ir.i64, {length, ir.word(0)}), plan.result};
}

Ssa Lowering::test() {
    const Action action = operation().action;
    if (action == Action::Equal)
        return equality();
    if (action == Action::Truth && x.fact.is(kBooleans))
        return isTrue(x.value);
    if (action == Action::Truth)
        return x.fact.isInteger() ? ir.compare(LLVMIntNE, x.value, ir.word(0))
                                  : ir.compare(LLVMRealUNE, x.value, ir.real(0));
    const bool isStrict = action == Action::Less || action == Action::IsLess;
    if (x.fact.isWhole() && y.fact.isWhole())
        return ir.compare(isStrict ? LLVMIntSLT : LLVMIntSLE, x.value, y.value);
    Ssa a = asDouble(x);
    return ir.compare(isStrict ? LLVMRealOLT : LLVMRealOLE, a, asDouble(y));
}

Ssa Lowering::equality() {
    // Rounding changes only integers past 2^53, and leaves them at least that large.
    const auto isSmall = [](const Fact& fact) { return fact.isWhole() && fact.bits < Fact::kExactBits; };
    if ((x.fact.isWhole() && y.fact.isWhole()) || (x.fact.wide && isSmall(y.fact)) ||
        (y.fact.wide && isSmall(x.fact)))
        return ir.compare(LLVMIntEQ, x.value, y.value);
    Ssa first = asDouble(x);
    Ssa sameNumber = ir.compare(LLVMRealOEQ, first, asDouble(y));
    if (x.fact.is(kNumbers) || y.fact.is(kNumbers))
        return sameNumber;
    if (x.fact.is(kNones) || y.fact.is(kNones))
        return ir.hasType(x.fact.is(kNones) ? y.value : x.value, kNones);
    Ssa same = ir.compare(LLVMIntEQ, x.value, y.value);
    if (x.fact.mayBe(kNones) && y.fact.mayBe(kNones))
        same = ir.select(ir.hasType(x.value, kNones), ir.hasType(y.value, kNones), same);
    if (x.fact.mayBe(kNumbers) && y.fact.mayBe(kNumbers))
        same = ir.select(ir.hasType(x.value, kNumbers), sameNumber, same);
    if (!x.fact.mayBe(kStrings) || !y.fact.mayBe(kStrings))
        return same;

    // Most strings that are not one object differ in their length or their first byte.
    IrBlock after = ir.newBlock();
    Ssa result = nullptr;
    ir.within(after, [&] { result = ir.phi(ir.i1); });
    const auto settleUnless = [&](Ssa undecided, Ssa outcome) {
        IrBlock next = ir.newBlock();
        Ir::addIncoming(result, outcome, ir.block());
        ir.branch(undecided, next, after);
        ir.moveTo(next);
    };
    Ssa strings = ir.hasType(x.value, kStrings);
    strings = ir.both(strings, ir.hasType(y.value, kStrings));
    settleUnless(ir.both(strings, ir.negation(same)), same);
    Ssa a = ir.pointerIn(x.value, kStrings);
    Ssa b = ir.pointerIn(y.value, kStrings);
    Ssa length = lengthOf(a, kStrings);
    settleUnless(ir.compare(LLVMIntEQ, length, lengthOf(b, kStrings)), ir.integer(ir.i1, 0));
    settleUnless(ir.compare(LLVMIntNE, length, ir.word(0)), ir.integer(ir.i1, 1));
    Ssa lead = byteAt(a, ir.word(0));
    settleUnless(ir.compare(LLVMIntEQ, lead, byteAt(b, ir.word(0))), ir.integer(ir.i1, 0));
    Ssa rest = ir.callExternal("ash_same_text", ir.i64, {a, b}, Ir::Effects::ReadsOnly);
    Ir::addIncoming(result, ir.compare(LLVMIntNE, rest, ir.word(0)), ir.block());
    ir.jump(after);
    ir.moveTo(after);
    return result;
}

} // namespace ash
