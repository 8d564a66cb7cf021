#include "compiler/kernel/formulas.h"

#include "compiler/kernel/containers.h"
#include "compiler/kernel/matrices.h"
#include "compiler/kernel/merge.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/storing.h"
#include "vm/formula/element.h"

#include <algorithm>

namespace ash::kernel {

namespace {

constexpr size_t kMostDeferredParts = 64;
constexpr TypeSet kSingles = kAnything & ~kArrays;

constexpr const char* kMixedWhat = "arithmetic on what may be a number or an array";
constexpr const char* kMixedAdvice = "give it one type";
constexpr RareCase kUnevenRows{"arithmetic on no rows, or on rows of different lengths",
                               "apply it to each row by itself"};

Term meets(Term x, const pyre::ParameterRule& rule) {
    const Term low = x >= rule.least;
    const Term inRange = low & (x <= rule.most);
    return rule.whole ? inRange & (x.apply(Op::Floor) == x) : inRange;
}

Symbolic applyFunction(Context& cx, Elementwise op, SymbolicArguments operands) {
    const std::string_view name = op == Elementwise::RoundTo ? "round_to" : infoOf(op).name;
    const auto* function = std::ranges::find(ir::kMathFunctions, name, &ir::FunctionInfo::name);
    std::vector<Symbolic> numbers;
    for (size_t i = 0; i < operands.size(); ++i) {
        numbers.push_back(Symbolic::number(strictNumber(cx, operands[i])));
        if (const pyre::ParameterRule* rule = rulesOf(op)[i])
            require(meets({cx, numbers[i].ref}, *rule));
    }
    return applyToNumbers(cx, Op::Math, function - ir::kMathFunctions, numbers);
}

Ref flagOf(Context& cx, const Symbolic& value) {
    return toTruth(cx, narrow(cx, value, kBooleans));
}

Symbolic pick(Context& cx, SymbolicArguments operands) {
    const Ref flag = flagOf(cx, operands[0]);
    const Symbolic a = narrow(cx, operands[1], kSingles & ~(kMaps | kFunctions));
    const Symbolic b = narrow(cx, operands[2], kSingles & ~(kMaps | kFunctions));
    if (a.isRefused() || b.isRefused())
        return Symbolic::refused();
    if (a.isComputedString() || b.isComputedString())
        return refuseComputedString(cx);
    if (a.types == b.types)
        return {Symbolic::Form::Plain, a.types, cx.emit(Op::Select, flag, a.ref, b.ref)};
    const Ref first = wordOf(cx, a);
    return fromWord(cx, cx.emit(Op::Select, flag, first, wordOf(cx, b)), a.types | b.types, nullptr);
}

Symbolic applyToElements(Context& cx, Elementwise op, SymbolicArguments operands) {
    using enum Elementwise;
    if (std::ranges::any_of(operands, &Symbolic::isRefused))
        return Symbolic::refused();
    if (op <= Power) {
        const Symbolic left = Symbolic::number(toNumber(cx, operands[0]));
        return applyOperator(cx, static_cast<Operator>(op), left,
                             Symbolic::number(toNumber(cx, operands[1])));
    }
    switch (op) {
    case And:
    case Or:
    case Xor: {
        const Ref left = flagOf(cx, operands[0]);
        return Symbolic::boolean(cx.emit(op == And  ? Op::And
                                         : op == Or ? Op::Or
                                                    : Op::Xor,
                                         left, flagOf(cx, operands[1])));
    }
    case Not: return Symbolic::boolean(cx.emit(Op::Not, flagOf(cx, operands[0])));
    case Negate: return Symbolic::number(cx.emit(Op::Negate, toNumber(cx, operands[0])));
    case Less: return Symbolic::boolean(compare(cx, Op::Less, operands[0], operands[1]));
    case AtMost: return Symbolic::boolean(compare(cx, Op::AtMost, operands[0], operands[1]));
    case Where: return pick(cx, operands);
    case IsNan: {
        const Ref x = strictNumber(cx, operands[0]);
        return Symbolic::boolean(cx.emit(Op::NotEqual, x, x));
    }
    case Fma: return applyToNumbers(cx, Op::Fma, 0, operands);
    case Sqrt: return applyToNumbers(cx, Op::Sqrt, 0, operands);
    case Abs: return applyToNumbers(cx, Op::Abs, 0, operands);
    case Floor: return applyToNumbers(cx, Op::Floor, 0, operands);
    case Ceil: return applyToNumbers(cx, Op::Ceil, 0, operands);
    default: return applyFunction(cx, op, operands);
    }
}

// Outside arrays, the bit operators work on numbers, and `+` on strings too.
Symbolic applyToSingles(Context& cx, Elementwise op, SymbolicArguments operands) {
    if (op <= Elementwise::Xor)
        return applyOperator(cx, static_cast<Operator>(op), operands[0], operands[1]);
    return op == Elementwise::Not ? invertBits(cx, operands[0]) : applyToElements(cx, op, operands);
}

// The host runs a sample that meets an array here.
Symbolic single(Context& cx, const Symbolic& value) {
    if (!value.mayBe(kArrays))
        return value;
    if (value.types == kArrays)
        return cx.refuse("arithmetic on arrays that are nested deeper than rows",
                         "apply it to each matrix by itself");
    cx.leaveToHost(kMixedWhat, kMixedAdvice);
    return narrow(cx, value, kSingles);
}

// A deferred value is a Tuple of a Counter, which names the operation, and the operands.
struct Formula {
    Elementwise op = Elementwise::None;
    std::vector<Formula> operands{};
    Symbolic leaf{};
    size_t depth = 0; // of a leaf

    static Formula of(Context& cx, Elementwise op, SymbolicArguments operands) {
        Formula formula{op};
        for (const Symbolic& given : operands) {
            const Symbolic operand = current(cx, given);
            const Object* object = operand.isLocal() ? &cx.objectOf(operand) : nullptr;
            if (object && object->kind == Object::Kind::Tuple && !object->items.empty() &&
                object->items[0].form == Symbolic::Form::Counter) {
                const auto inner =
                    static_cast<Elementwise>(cx.draft.bitsOf(object->items[0].ref).value_or(0));
                formula.operands.push_back(of(cx, inner, std::span(object->items).subspan(1)));
            } else {
                formula.operands.push_back({.leaf = operand,
                                            .depth = operand.types != kArrays ? 0U
                                                     : holdsRows(cx, operand) ? 2U
                                                                              : 1U});
            }
        }
        return formula;
    }

    size_t parts() const {
        size_t total = 1;
        for (const Formula& operand : operands)
            total += operand.parts();
        return total;
    }

    void listLeaves(std::vector<const Formula*>& leaves) const {
        if (op == Elementwise::None)
            leaves.push_back(this);
        for (const Formula& operand : operands)
            operand.listLeaves(leaves);
    }

    Symbolic at(Context& cx, Ref row, Ref column) const {
        if (op == Elementwise::None)
            return depth == 0
                       ? leaf
                       : single(cx, elementOf(cx, depth == 2 ? elementOf(cx, leaf, row) : leaf, column));
        std::vector<Symbolic> elements;
        elements.reserve(operands.size());
        for (const Formula& operand : operands)
            elements.push_back(operand.at(cx, row, column));
        return applyToElements(cx, op, elements);
    }
};

Symbolic compute(Context& cx, const Formula& formula) {
    std::vector<const Formula*> arrays;
    formula.listLeaves(arrays);
    std::erase_if(arrays, [](const Formula* leaf) { return leaf->depth == 0; });
    const auto rowLength = [&](const Formula* leaf, Ref row) {
        return lengthOf(cx, elementOf(cx, leaf->leaf, row));
    };
    Ref rows = kNoRef;
    Ref columns = kNoRef;
    const auto share = [&](Ref& shared, Ref own) {
        shared = shared == kNoRef ? own : sharedLength(cx, shared, own);
    };
    for (const Formula* leaf : arrays) {
        const Ref length = lengthOf(cx, leaf->leaf);
        if (leaf->depth == 2) {
            handOverUnless(Term(cx, length) > 0, kUnevenRows);
            share(rows, length);
        }
        share(columns, leaf->depth == 2 ? rowLength(leaf, cx.whole(0)) : length);
    }
    if (!cx.reachable)
        return Symbolic::refused();
    const bool isUnrolled =
        rows == kNoRef ? shortCount(cx, columns).has_value() : isSmallMatrix({cx, rows}, {cx, columns});
    for (const Formula* leaf : arrays)
        if (!isUnrolled && !moveToMemory(cx, leaf->leaf))
            return refuseUnstorable(cx);
    if (rows == kNoRef)
        return makeArrayOf(cx, columns, [&](Ref column) { return formula.at(cx, kNoRef, column); });

    bool isRagged = false;
    for (const Formula* leaf : arrays) {
        if (leaf->depth == 2)
            forEachIndex(cx, rows, [&](Ref row) {
                const Term isEven = Term(cx, rowLength(leaf, row)) == Term(cx, columns);
                isRagged = isRagged || isEven.known() == 0;
                handOverUnless(isEven, kUnevenRows);
            });
    }
    if (isRagged)
        return cx.refuse(kUnevenRows.what, kUnevenRows.advice);
    return makeRows({cx, rows}, {cx, columns}, [&](Term i, Term j) { return formula.at(cx, i.ref, j.ref); });
}

} // namespace

Symbolic applyByElement(Context& cx, Elementwise op, SymbolicArguments given, bool defers) {
    if (std::ranges::any_of(given, &Symbolic::isRefused) || !cx.reachable)
        return Symbolic::refused();
    std::vector<Symbolic> operands(given.begin(), given.end());
    if (op == Elementwise::Where)
        operands[0] = narrow(cx, operands[0], kArrays);
    // A total that starts as 0 and has arrays added to it is both. Outer data that is both is seldom meant
    // so.
    for (Symbolic& operand : operands) {
        if (!operand.mayBe(kArrays) || operand.types == kArrays)
            continue;
        if (!operand.pool) {
            operand = single(cx, operand);
            continue;
        }
        const Symbolic mixed = operand;
        return choose(
            cx, 2, [&](size_t i) { return i == 0 ? hasType(cx, mixed.ref, kArrays) : cx.draft.truth(true); },
            [&](size_t i) {
                operand = narrow(cx, mixed, i == 0 ? kArrays : kSingles);
                return applyByElement(cx, op, operands);
            });
    }
    if (!cx.reachable)
        return Symbolic::refused();
    while (operands.size() > infoOf(op).operands) {
        // No branch is left to take, so the other operands stay valid.
        operands[1] = applyByElement(cx, op, std::span(operands).first(2), true);
        operands.erase(operands.begin());
    }
    if (std::ranges::any_of(operands, &Symbolic::isRefused))
        return Symbolic::refused();
    if (std::ranges::none_of(operands, [](const Symbolic& operand) { return operand.mayBe(kArrays); }))
        return applyToSingles(cx, op, operands);

    const Formula formula = Formula::of(cx, op, operands);
    if (!defers || formula.parts() > kMostDeferredParts)
        return compute(cx, formula);
    operands.insert(operands.begin(), Symbolic::counter(cx.whole(static_cast<uint64_t>(op))));
    return cx.newLocal({.items = std::move(operands)});
}

} // namespace ash::kernel
