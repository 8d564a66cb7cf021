#include "compiler/kernel/scalars.h"

#include "compiler/kernel/storing.h"
#include "vm/operators.h"

namespace ash::kernel {

namespace {

Ref unknownReal(Context& cx) {
    return cx.emit(Op::ToReal, cx.emit(Op::Sample));
}

Ref isOdd(Context& cx, Ref word) {
    return cx.emit(Op::NotEqual, cx.emit(Op::And, word, cx.whole(1)), cx.whole(0));
}

Ref toInteger(Context& cx, const Symbolic& value) {
    const Ref number = toNumber(cx, value);
    const Ref fits = cx.emit(Op::And, cx.emit(Op::AtMost, cx.real(-0x1p63), number),
                             cx.emit(Op::Less, number, cx.real(0x1p63)));
    cx.require(fits);
    requireNoFraction(cx, number);
    return cx.emit(Op::ToWhole, number);
}

// False after refusing, if the operator would certainly work on text.
bool excludesText(Context& cx, const Symbolic& a, const Symbolic& b, const char* what, const char* advice) {
    if (!a.mayBe(kStrings) || !b.mayBe(kStrings))
        return true;
    if (a.types != kStrings && b.types != kStrings) {
        cx.leaveToHost(what, advice);
        return true;
    }
    cx.refuse(what, advice);
    return false;
}

Ref areSameObject(Context& cx, const Symbolic& a, const Symbolic& b) {
    const auto isFrozen = [&](const Symbolic& value) {
        return value.isLocal() && cx.objectOf(value).readOnly;
    };
    if (a.isLocal() && b.isLocal() && a.object == b.object)
        return cx.draft.truth(true);
    if (!isFrozen(a) && !isFrozen(b))
        return cx.draft.truth(false);
    insistOnIdentity(cx);
    return unknownTruth(cx);
}

Ref wordOfOrder(Context& cx, Term index, int half) {
    const Term table(cx, cx.draft.argument(ir::Type::Whole, cx.outer.orderWord()));
    return cx.draft.data(ir::Type::Whole, (table + index * 2 + half).ref);
}

} // namespace

Ref rankOf(Context& cx, const Symbolic& string) {
    return wordOfOrder(cx, Term(cx, string.ref) & wholeTerm(cx, kPayloadMask), 0);
}

Symbolic stringOfRank(Context& cx, Ref rank) {
    return fromWord(cx, wordOfOrder(cx, {cx, rank}, 1), kStrings, nullptr);
}

void requireNoFraction(Context& cx, Ref number) {
    cx.require(cx.emit(Op::Not, cx.emit(Op::Less, cx.emit(Op::Floor, number), number)));
}

Ref unknownTruth(Context& cx) {
    return isOdd(cx, cx.emit(Op::Sample));
}

Symbolic refuseComputedString(Context& cx) {
    return cx.refuse("a string that is put together here", "use numbers, or strings made before the call");
}

Symbolic fromWord(Context& cx, Ref word, TypeSet types, OuterSet* outer, Pool* pool) {
    if (types == kNumbers)
        return Symbolic::number(cx.emit(Op::FromBits, word));
    if (types == kBooleans)
        return Symbolic::boolean(isOdd(cx, word));
    if (types == kNones)
        word = cx.whole(Value::none().bits());
    Symbolic value{Symbolic::Form::Plain, types, word};
    value.pool = pool && (rootOf(pool)->kinds & types) != 0 ? rootOf(pool) : nullptr;
    const TypeSet outerTypes = outer && value.pool ? types & outer->types : types;
    value.outer = (outerTypes & (kContainers | kFunctions)) != 0 ? outer : nullptr;
    return value;
}

Ref wordOf(Context& cx, const Symbolic& plain) {
    if (plain.types == kBooleans)
        return cx.emit(Op::Select, plain.ref, cx.whole(Value::boolean(true).bits()),
                       cx.whole(Value::boolean(false).bits()));
    if (plain.types != kNumbers)
        return plain.ref;
    // A device's own NaN might look like a tag.
    const Ref ordinary = cx.emit(Op::Equal, plain.ref, plain.ref);
    return cx.emit(Op::Select, ordinary, cx.emit(Op::BitsOf, plain.ref), cx.whole(uint64_t{0x7FF8} << 48));
}

Ref hasType(Context& cx, Ref word, TypeSet types) {
    const Ref tag = cx.emit(Op::ShiftRightUnsigned, word, cx.whole(48));
    Ref found = kNoRef;
    for (TypeSet rest = types; rest != 0; rest &= rest - 1) {
        const auto type = static_cast<Type>(std::countr_zero(rest));
        const Ref test =
            cx.emit(type == Type::Number ? Op::AtMost : Op::Equal, tag, cx.whole(Value::tagOf(type) >> 48));
        found = found == kNoRef ? test : cx.emit(Op::Or, found, test);
    }
    return found;
}

Symbolic narrow(Context& cx, const Symbolic& value, TypeSet wanted) {
    const TypeSet kept = value.types & wanted;
    if (value.isRefused() || kept == value.types)
        return current(cx, value);
    if (kept == 0)
        return cx.failOnType();
    cx.require(hasType(cx, value.ref, kept));
    return fromWord(cx, value.ref, kept, value.outer, value.pool);
}

Ref strictNumber(Context& cx, const Symbolic& value) {
    const Symbolic number = narrow(cx, value, kNumbers);
    return number.isRefused() ? unknownReal(cx) : number.ref;
}

Ref toNumber(Context& cx, const Symbolic& value) {
    const Symbolic numeric = narrow(cx, value, kNumbers | kBooleans);
    if (numeric.isRefused() || numeric.types == kNumbers)
        return strictNumber(cx, numeric);
    const Ref truth = numeric.types == kBooleans ? numeric.ref : isOdd(cx, numeric.ref);
    const Ref fromTruth = cx.emit(Op::Select, truth, cx.real(1), cx.real(0));
    if (numeric.types == kBooleans)
        return fromTruth;
    const Ref isNumber = hasType(cx, numeric.ref, kNumbers);
    return cx.emit(Op::Select, isNumber, cx.emit(Op::FromBits, numeric.ref), fromTruth);
}

Ref toTruth(Context& cx, const Symbolic& value) {
    const Symbolic tested = narrow(cx, value, kNumbers | kBooleans | kNones);
    if (tested.isRefused())
        return unknownTruth(cx);
    if (tested.types == kBooleans)
        return tested.ref;
    if (tested.types == kNumbers)
        return cx.emit(Op::NotEqual, tested.ref, cx.real(0));
    cx.shortcuts.skipsBranches |= tested.types == kNones;
    const Ref notZero = cx.emit(Op::NotEqual, cx.emit(Op::FromBits, tested.ref), cx.real(0));
    const Ref isNumber = hasType(cx, tested.ref, kNumbers);
    return cx.emit(Op::Select, isNumber, notZero, isOdd(cx, tested.ref));
}

Symbolic applyOperator(Context& cx, Operator op, const Symbolic& a, const Symbolic& b) {
    if (op == Operator::Add && a.types == kStrings && b.types == kStrings)
        return Symbolic::computedString();
    if (op == Operator::Add && !excludesText(cx, a, b, "`+` on strings", "join them before the call"))
        return Symbolic::refused();
    if (op >= Operator::BitAnd) {
        static constexpr Op kBitwise[] = {Op::And, Op::Or, Op::Xor, Op::ShiftLeft, Op::ShiftRight};
        const Ref left = toInteger(cx, a);
        const Ref right = toInteger(cx, b);
        if (op >= Operator::ShiftLeft)
            cx.require(cx.emit(Op::Equal, cx.emit(Op::And, right, cx.whole(63)), right));
        const Op bitwise = kBitwise[static_cast<size_t>(op) - static_cast<size_t>(Operator::BitAnd)];
        return Symbolic::number(cx.emit(Op::ToReal, cx.emit(bitwise, left, right)));
    }
    const Ref x = toNumber(cx, a);
    const Ref y = toNumber(cx, b);
    if (const auto [left, right] = std::pair(cx.draft.realOf(x), cx.draft.realOf(y)); left && right)
        return Symbolic::number(cx.real(calculate(op, *left, *right)));
    if (op == Operator::Power && cx.draft.realOf(y) == 2)
        return Symbolic::number(cx.emit(Op::Multiply, x, x));
    if (op >= Operator::Remainder)
        return Symbolic::number(
            cx.math(op == Operator::Power ? ir::MathFunction::Power : ir::MathFunction::Remainder, x, y));
    static constexpr Op kArithmetic[] = {Op::Add, Op::Subtract, Op::Multiply, Op::Divide};
    return Symbolic::number(cx.emit(kArithmetic[static_cast<size_t>(op)], x, y));
}

Symbolic invertBits(Context& cx, const Symbolic& value) {
    return Symbolic::number(
        cx.emit(Op::ToReal, cx.emit(Op::Xor, toInteger(cx, value), cx.whole(UINT64_MAX))));
}

Ref areEqual(Context& cx, const Symbolic& a, const Symbolic& b) {
    const TypeSet common = a.types & b.types;
    if (common == 0 || (a.types == kNones && b.types == kNones) || (a.text && b.text)) {
        cx.shortcuts.skipsBranches |= !a.text || !b.text;
        return cx.draft.truth(common != 0 && a.text == b.text);
    }
    if (a.isLocal() || b.isLocal())
        return areSameObject(cx, a, b);
    if (a.isComputedString() || b.isComputedString()) {
        refuseComputedString(cx);
        return unknownTruth(cx);
    }
    if (a.types == b.types && (common == kNumbers || common == kBooleans))
        return cx.emit(Op::Equal, a.ref, b.ref);
    if ((common & kContainers) != 0 && a.outer && b.outer)
        cx.comparesIdentity = {"`==` on a copy of an array or map", "compare their contents", cx.file,
                               cx.span};
    const Ref x = wordOf(cx, a);
    const Ref y = wordOf(cx, b);
    Ref sameWord = cx.emit(Op::Equal, x, y);
    // Each pool numbers its objects by itself.
    if (a.pool && b.pool && rootOf(a.pool) != rootOf(b.pool))
        sameWord = cx.emit(Op::And, sameWord, (!isOnHeap({cx, x}, a.contents())).ref);
    if ((common & kNumbers) == 0)
        return sameWord;
    const Ref left = cx.emit(Op::FromBits, x);
    const Ref sameNumber = cx.emit(Op::Equal, left, cx.emit(Op::FromBits, y));
    return cx.emit(Op::Select, hasType(cx, x, kNumbers), sameNumber, sameWord);
}

Ref compare(Context& cx, Op lessOrAtMost, const Symbolic& a, const Symbolic& b) {
    if (a.types == kStrings && b.types == kStrings && !a.isComputedString() && !b.isComputedString()) {
        const Ref left = rankOf(cx, a);
        return cx.emit(lessOrAtMost, left, rankOf(cx, b));
    }
    if (!excludesText(cx, a, b, "an order between what may be strings",
                      "give both one type, and make strings before the call"))
        return unknownTruth(cx);
    const Ref left = toNumber(cx, a);
    return cx.emit(lessOrAtMost, left, toNumber(cx, b));
}

} // namespace ash::kernel
