// Whatever is no number reads as NaN, and arithmetic passes a NaN on. So a formula's operands go straight
// into floating-point registers, and one test of its result stands for all their checks. Only if that is NaN
// are they looked at. The test comes before anything that has an effect, jumps, or could be harmed by such a
// NaN, whose bits may still be those of an object.
#include "compiler/native/llvm/lowering.h"

namespace ash {

bool Lowering::passesNanOn() const {
    const Action action = operation().action;
    return plan.route == Plan::Route::Speculative && plan.result.is(kNumbers) && !plan.result.isInteger() &&
           (action == Action::Sqrt || (action == Action::Arithmetic && operation().op <= Operator::Divide));
}

// The instruction can leave only by the open exit, which goes back to before the presumed operands.
bool Lowering::toleratesPresumed() const {
    if (plan.route != Plan::Route::Speculative || !plan.expectsSuccess)
        return false;
    switch (operation().action) {
    case Action::Copy:
    case Action::GetCell:
    case Action::Sqrt: return true;
    case Action::Arithmetic: return plan.result.is(kNumbers) && operation().op <= Operator::Divide;
    case Action::GetIndex: return plan.wants[0] == kArrays;
    case Action::GetField: return knownSlot() != KeyTable::kAbsent;
    default: return false;
    }
}

void Lowering::checkOperands() {
    if (!toleratesPresumed())
        checkPresumed();
    x = operand(0);
    y = operand(1);
    const bool speculates = plan.route == Plan::Route::Speculative;
    for (size_t i = 0; i < plan.wants.size() && plan.route != Plan::Route::General; ++i) {
        Held& checked = i == 0 ? x : y;
        if (checked.fact.is(plan.wants[i]) || plan.wants[i] == kAnything)
            continue;
        const Fact wanted{plan.wants[i]};
        if (passesNanOn() && plan.expectsSuccess) {
            checked = {asDouble(checked), wanted};
            presumed.push_back({checked.value, checked.value, exit()});
        } else {
            checked = {admit(boxed(checked), wanted, speculates ? exit() : slowPath()), wanted};
        }
        if (const int source = operandRegister(instruction(), i); speculates && source != kNoRegister) {
            values[source] = checked.value;
            facts[source] = wanted;
        }
    }
}

void Lowering::passOnPresumed(Ssa result) {
    for (Presumed& each : presumed)
        if (passesNanOn() && (each.witness == x.value || each.witness == y.value))
            each.witness = result;
}

void Lowering::checkPresumed() {
    if (presumed.empty())
        return;
    std::vector<Ssa> witnesses;
    for (const Presumed& each : presumed)
        if (std::ranges::count(witnesses, each.witness) == 0)
            witnesses.push_back(each.witness);
    IrBlock suspect = ir.newBlock();
    for (size_t i = 0; i < witnesses.size(); i += 2)
        ir.expect(ir.compare(LLVMRealORD, witnesses[i], witnesses[std::min(i + 1, witnesses.size() - 1)]),
                  suspect);
    IrBlock after = ir.block();
    ir.within(suspect, [&] {
        Ssa numbers = ir.integer(ir.i1, 1);
        for (const Presumed& each : presumed) {
            // Without the fence, LLVM would load the operand as an integer for this block's sake.
            Ssa operand = ir.callExternal("llvm.arithmetic.fence.f64", ir.f64, {each.operand});
            numbers = ir.both(numbers, ir.hasType(ir.cast(LLVMBitCast, operand, ir.i64), kNumbers));
        }
        ir.branch(numbers, after, presumed.front().exit);
    });
    presumed.clear();
}

} // namespace ash
