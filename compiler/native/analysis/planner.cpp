#include "compiler/native/analysis/planner.h"

#include "compiler/native/analysis/direct_calls.h"
#include "vm/range.h"

namespace ash {

namespace {

using Route = Plan::Route;

constexpr TypeSet kNumeric = kNumbers | kBooleans;

// No step of this size leaves a counter's range in less than hours.
constexpr int kSmallStepBits = 5;

bool isSingle(TypeSet types) {
    return std::has_single_bit(types);
}

// Of the number as a bit operation takes it.
int widthOf(const Fact& fact) {
    return fact.isWhole() ? fact.bits : 63;
}

class Planner {
public:
    Planner(const Instruction& in, const SiteHint& hint, const Facts& facts, bool inAttempt, bool trusted)
        : in(in), operation(operationOf(in)), hint(hint), facts(facts), inAttempt(inAttempt),
          trusted(trusted), known{operandFact(in, 0, facts), operandFact(in, 1, facts)} {
        const TypeSet hinted[] = {hint.first, hint.second};
        for (size_t i = 0; i < 2; ++i)
            likely[i] = known[i].mayBe(hinted[i]) ? known[i].types & hinted[i] : known[i].types;
        plan.expectsSuccess = trusted && !inAttempt;
    }

    Plan make() {
        switch (operation.action) {
        case Action::Copy: plan.result = known[0]; break;
        case Action::GetCell:
            if (trusted && hint.constant.isNumber())
                plan.result = Fact::of(hint.constant);
            break;
        case Action::Arithmetic:
            if (operation.op == Operator::Add)
                wantNumbersOrStrings(true);
            else
                wantNumbers();
            operation.op >= Operator::BitAnd ? planBits() : planArithmetic();
            break;
        case Action::Less:
        case Action::AtMost: wantNumbersOrStrings(false); break;
        case Action::IsLess:
        case Action::IsAtMost:
            wantNumbersOrStrings(false);
            plan.result = {kBooleans};
            break;
        case Action::Negate:
        case Action::BitNot:
            want(0, kNumeric, {kNumbers});
            plan.result =
                operation.action == Action::BitNot ? Fact::integer(widthOf(known[0]), false) : Fact{kNumbers};
            break;
        case Action::Sqrt:
        case Action::Abs:
        case Action::Floor:
            want(0, kNumbers, {kNumbers});
            plan.result = operation.action == Action::Floor ? Fact::anyIntegral() : Fact{kNumbers};
            if (known[0].isWhole() && operation.action != Action::Sqrt)
                plan.result =
                    operation.action == Action::Floor ? known[0] : Fact::whole(known[0].bits + 1, true);
            break;
        case Action::Truth: want(0, kNumeric | kNones, {kBooleans, kNumbers}); break;
        case Action::EachStart:
            want(0, kArrays | kStrings | kMaps, {kArrays, kStrings});
            plan.result = {plan.route == Route::Speculative ? plan.wants[0]
                                                            : static_cast<TypeSet>(kArrays | kStrings)};
            break;
        case Action::EachNext:
            if (trusted && (likely[0] == kArrays || likely[0] == kStrings))
                plan.wants[0] = likely[0];
            plan.result = {narrowed(known[0], plan.wants[0]).is(kStrings) ? kStrings : kAnything};
            break;
        case Action::GetIndex:
        case Action::SetIndex: planIndex(); break;
        case Action::GetField: want(0, kMaps | kStrings, {kMaps}); break;
        case Action::SetField: want(0, kMaps, {kMaps}); break;
        case Action::Len:
            want(0, kArrays | kStrings | kMaps, {kArrays, kStrings, kMaps});
            plan.result = Fact::whole(31, true);
            break;
        case Action::Ord:
            want(0, kStrings, {kStrings});
            plan.result = Fact::whole(8, true);
            break;
        case Action::Pop:
        case Action::Push:
            want(0, kArrays, {kArrays});
            plan.result = {operation.action == Action::Push ? kArrays : kAnything};
            break;
        case Action::Has:
            want(0, kMaps, {kMaps});
            want(1, kStrings, {kStrings});
            plan.result = {kBooleans};
            break;
        case Action::NewArray: plan.result = {kArrays}; break;
        case Action::NewMap: plan.result = {kMaps}; break;
        case Action::NewClosure: plan.result = {kFunctions}; break;
        case Action::Call:
        case Action::CallNamed: planCall(); break;
        case Action::CallBuiltin:
            plan.route = directCallOf(in) && !hint.onArrays ? Route::Speculative : Route::General;
            plan.result = {in.k.builtin->resultsFor(in.c)};
            if (const DirectCall* direct = directCallOf(in); direct && direct->picks())
                planExtreme();
            if (measuresRange(in)) {
                plan.route = plan.expectsSuccess ? Route::Speculative : Route::General;
                plan.result = Fact::whole(Fact::kExactBits, true);
            }
            break;
        case Action::Append:
        case Action::Raise:
        case Action::Say: plan.route = Route::General; break;
        default: break;
        }
        if (const Elementwise op = elementwiseOf(in); op != Elementwise::None && op != Elementwise::Where)
            planArrays();
        return plan;
    }

private:
    // An array that the hints did not foresee leaves this code, so that the result is still known to be a
    // number.
    void planArrays() {
        plan.result.types &= ~kArrays;
        const auto mayBeArray = [](const Fact& fact) { return fact.mayBe(kArrays); };
        const Window window = windowOf(in);
        const bool isChecked =
            plan.route == Route::Speculative && (!operation.hasWindow() || plan.expectsSuccess);
        if (!isChecked &&
            (std::ranges::any_of(known, mayBeArray) ||
             std::ranges::any_of(std::span(facts).subspan(window.first, window.count), mayBeArray)))
            plan.arrays = trusted && !hint.onArrays ? Plan::Arrays::Leave : Plan::Arrays::Admitted;
    }

    // `valid` are the types that raise no error, and `inlined` those with a fast path, the commonest first.
    void want(size_t operand, TypeSet valid, std::initializer_list<TypeSet> inlined) {
        const TypeSet viable = likely[operand] & valid;
        const auto* choice =
            std::ranges::find_if(inlined, [&](TypeSet type) { return (viable & type) != 0; });
        if (choice == inlined.end()) {
            plan.route = Route::General;
            return;
        }
        plan.wants[operand] = *choice;
        // An error outside any attempt leaves the function anyway.
        const bool safeBet = trusted && isSingle(inAttempt ? likely[operand] : viable);
        if (!known[operand].is(*choice) && !safeBet)
            plan.route = std::min(plan.route, Route::Tentative);
    }

    void wantNumbers() {
        want(0, kNumeric, {kNumbers});
        want(1, kNumeric, {kNumbers});
    }

    void wantNumbersOrStrings(bool joins) {
        const bool strings = (likely[0] & likely[1] & kStrings) != 0;
        const bool numbers = (likely[0] & kNumeric) != 0 && (likely[1] & kNumeric) != 0;
        for (size_t i = 0; i < 2; ++i) {
            if (joins && strings && !numbers)
                want(i, kStrings, {kStrings});
            else
                want(i, (numbers ? kNumeric : 0) | (strings ? kStrings : 0), {kNumbers});
        }
    }

    Fact assured(size_t operand) const {
        return plan.route == Route::Speculative ? narrowed(known[operand], plan.wants[operand])
                                                : known[operand];
    }

    // An integer must give what doubles would: nothing past 2^53, and never a -0.
    void planArithmetic() {
        const Fact x = assured(0);
        const Fact y = assured(1);
        const bool both = x.isWhole() && y.isWhole();
        const bool neitherNegative = x.nonNegative && y.nonNegative;
        const int wider = std::max(x.bits, y.bits);
        const double constant = operandConstant(in, 1).number(); // NaN for a register
        const bool staysWhole = x.hasNoFraction() && y.hasNoFraction() && operation.op != Operator::Divide &&
                                operation.op != Operator::Power;
        plan.result = staysWhole ? Fact::anyIntegral() : Fact{kNumbers};
        switch (operation.op) {
        case Operator::Add:
        case Operator::Subtract:
            if (operation.op == Operator::Add && x.mayBe(kStrings) && y.mayBe(kStrings))
                plan.result.types = x.is(kStrings) || y.is(kStrings) ? kStrings : kStrings | kNumbers;
            plan.checksCounter = both && trusted && x.bits == Fact::kCounterBits &&
                                 y.bits <= kSmallStepBits && constant == constant;
            if (both)
                plan.result = Fact::whole(wider + (plan.checksCounter ? 0 : 1),
                                          neitherNegative && operation.op == Operator::Add);
            break;
        case Operator::Multiply:
            if (both && (neitherNegative || constant > 0))
                plan.result = Fact::whole(x.bits + y.bits, neitherNegative);
            break;
        case Operator::Remainder:
            if (both && x.nonNegative && constant > 0)
                plan.result = Fact::whole(std::min(x.bits, y.bits), true);
            break;
        default: break;
        }
    }

    void planBits() {
        const Fact x = assured(0);
        const Fact y = assured(1);
        const double constant = operandConstant(in, 1).number(); // NaN for a register
        const bool byConstant = constant >= 0 && constant < 64;
        const int shift = byConstant ? static_cast<int>(constant) : 0;
        if (operation.op == Operator::ShiftLeft)
            plan.result = byConstant ? Fact::integer(widthOf(x) + shift, x.nonNegative) : Fact::anyInteger();
        else if (operation.op == Operator::ShiftRight)
            plan.result = Fact::integer(widthOf(x) - shift, x.nonNegative);
        else if (operation.op == Operator::BitAnd && (x.nonNegative || y.nonNegative))
            plan.result =
                Fact::whole(std::min(x.nonNegative ? x.bits : 64, y.nonNegative ? y.bits : 64), true);
        else
            plan.result = Fact::integer(std::max(widthOf(x), widthOf(y)), x.nonNegative && y.nonNegative);
    }

    // The least or the greatest of whole numbers is one of them.
    void planExtreme() {
        const auto arguments = std::span(facts).subspan(windowOf(in).first, in.c);
        if (std::ranges::all_of(arguments, &Fact::isWhole))
            plan.result = Fact::whole(std::ranges::max(arguments, {}, &Fact::bits).bits,
                                      std::ranges::all_of(arguments, &Fact::nonNegative));
    }

    void planIndex() {
        const bool reads = operation.action == Action::GetIndex;
        const bool byNumber = (likely[1] & kNumeric) != 0;
        const bool byString = (likely[1] & kStrings) != 0;
        const TypeSet valid = (byNumber ? kArrays : 0) | (byString ? kMaps : 0) | (reads ? kStrings : 0);
        if (reads && byNumber)
            want(0, valid, {kArrays, kMaps, kStrings});
        else
            want(0, valid, {kArrays, kMaps});
        if (plan.wants[0] == kMaps)
            want(1, kStrings, {kStrings});
        else
            want(1, kNumeric | (plan.wants[0] == kStrings ? kStrings : 0), {kNumbers});
        if (reads && assured(0).is(kStrings))
            plan.result = {kStrings};
    }

    void planCall() {
        plan.callee = operation.action == Action::CallNamed ? in.k.prototype : hint.callee;
        const bool sure = operation.action == Action::CallNamed ||
                          (likely[0] == kFunctions && plan.callee && plan.callee->arity == in.c);
        if (!trusted || !sure) {
            plan.route = Route::General;
            plan.callee = nullptr;
        } else if (operation.action == Action::Call) {
            plan.wants[0] = kFunctions;
        }
    }

    const Instruction& in;
    const Operation& operation;
    const SiteHint& hint;
    const Facts& facts;
    bool inAttempt;
    bool trusted;
    std::array<Fact, 2> known;
    std::array<TypeSet, 2> likely{};
    Plan plan;
};

} // namespace

Fact operandFact(const Instruction& instruction, size_t operand, const Facts& facts) {
    const int source = operandRegister(instruction, operand);
    return source == kNoRegister ? Fact::of(operandConstant(instruction, operand)) : facts[source];
}

Plan planInstruction(const Instruction& instruction, const SiteHint& hint, const Facts& facts, bool inAttempt,
                     const Distrust& distrust) {
    return Planner(instruction, hint, facts, inAttempt, !distrust.coversSite(&instruction)).make();
}

void applyPlan(const Instruction& instruction, const Plan& plan, Facts& facts) {
    for (size_t operand = 0; operand < plan.wants.size() && plan.route == Route::Speculative; ++operand)
        if (const int source = operandRegister(instruction, operand); source != kNoRegister)
            facts[source] = narrowed(facts[source], plan.wants[operand]);
    if (operationOf(instruction).writes)
        facts[instruction.a] = plan.outcome();
    if (instruction.opcode == Opcode::EachStart)
        facts[instruction.a + 1] = {kCursor};
    if (instruction.opcode == Opcode::EachNext)
        facts[instruction.a + 2] = plan.result;
}

} // namespace ash
