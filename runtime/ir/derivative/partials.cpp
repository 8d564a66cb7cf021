#include "runtime/ir/derivative/partials.h"

#include "runtime/ir/derivative/dependence.h"
#include "runtime/ir/derivative/math_partials.h"

namespace pyre::ir::derivative {

namespace {

using Kind = Partial::Kind;

// Products that may stand between a clamp and its root.
constexpr size_t kLongestChain = 4;

// In sqrt(max(v, 0) * dt), the root's infinite slope often meets the zero of the clamp. Marks the way between
// them, and tells whether there is one.
bool guardWayToClamp(const Kernel& kernel, Ref position, size_t steps, std::vector<bool>& guarded) {
    const Instruction& instruction = kernel.code[position];
    bool found = instruction.op == Op::Select || isMath(instruction, MathFunction::Max);
    if (steps < kLongestChain && (instruction.op == Op::Multiply || instruction.op == Op::Divide))
        for (const Ref operand : {instruction.a, instruction.b})
            found |= guardWayToClamp(kernel, operand, steps + 1, guarded);
    guarded[position] = guarded[position] || found;
    return found;
}

std::vector<bool> findGuarded(const Kernel& kernel) {
    std::vector<bool> guarded(kernel.code.size());
    for (Ref position = 0; position < kernel.code.size(); ++position)
        if (const Instruction& root = kernel.code[position];
            root.op == Op::Sqrt || isMath(root, MathFunction::Power))
            guarded[position] = guardWayToClamp(kernel, root.a, 0, guarded);
    return guarded;
}

Partial partialOf(const Instruction& instruction, size_t operand, Real result) {
    const Real a = Emitted{instruction.a};
    const Real b = Emitted{instruction.b};
    const auto factor = [](Real value) { return Partial{Kind::Factor, value.ref}; };
    switch (instruction.op) {
    case Op::Subtract: return {operand == 0 ? Kind::One : Kind::MinusOne};
    case Op::Negate: return {Kind::MinusOne};
    case Op::Multiply:
    case Op::Fma: return operand == 2 ? Partial{Kind::One} : factor(operand == 0 ? b : a);
    case Op::Divide: return factor(operand == 0 ? 1.0 / b : -(result * (1.0 / b)));
    case Op::Abs: return factor(select(a < 0.0, Real(-1.0), select(a > 0.0, Real(1.0), Real(0.0))));
    case Op::Sqrt: return factor(0.5 / result);
    case Op::Select: return {operand == 1 ? Kind::If : Kind::Unless, instruction.a};
    case Op::Math: return factor(mathPartial(instruction, operand, result));
    case Op::Draw: return factor(drawPartial(instruction, operand, result));
    default: return {Kind::One};
    }
}

} // namespace

Real Partial::apply(Real derivative, Emitted value) const {
    switch (kind) {
    case Kind::MinusOne: return -derivative;
    case Kind::Factor: return derivative * Real(value);
    case Kind::GuardedFactor: {
        const Flag derivativeIsZero = derivative == 0.0;
        const Flag vanishes = derivativeIsZero || Real(value) == 0.0;
        return select(vanishes, Real(0.0), derivative * Real(value));
    }
    case Kind::If: return select(Flag(value), derivative, Real(0.0));
    case Kind::Unless: return select(Flag(value), Real(0.0), derivative);
    default: return derivative;
    }
}

Linearized linearize(const Kernel& kernel, std::span<const Ref> sources, std::span<const Ref> sinks,
                     bool guardsAll) {
    const std::vector<bool> active = findActive(kernel, sources, sinks);
    const std::vector<bool> guarded = findGuarded(kernel);
    Linearized result;
    Writer out(kernel);
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        const Instruction& instruction = kernel.code[position];
        const Ref copy = out.copy(position);
        if (!active[position])
            continue;
        result.active.resize(copy + 1);
        result.partials.resize(copy + 1);
        result.active[copy] = true;
        std::array<Partial, 3>& partials = result.partials[copy];
        const bool isClamp = isMath(instruction, MathFunction::Min) || isMath(instruction, MathFunction::Max);
        for (size_t i = 0; i < instruction.operandCount(); ++i) {
            if (!active[instruction.operand(i)] || !carriesDerivative(instruction, i))
                continue;
            // Two partials that share their work need only one place on the tape.
            if (i == 1 && isClamp && partials[0].kind != Kind::None)
                partials[1] = {Kind::Factor, (1.0 - Real(Emitted{partials[0].by})).ref};
            else if (i == 1 && instruction.op == Op::Divide && partials[0].kind != Kind::None)
                partials[1] = {Kind::Factor, (-(Real(Emitted{copy}) * Real(Emitted{partials[0].by}))).ref};
            else
                partials[i] = partialOf(Instruction(out.at(copy)), i, Emitted{copy});
            if (partials[i].kind == Kind::Factor && (guardsAll || guarded[position]))
                partials[i].kind = Kind::GuardedFactor;
        }
    }
    result.active.resize(out.kernel.code.size());
    result.partials.resize(out.kernel.code.size());
    result.kernel = std::move(out.kernel);
    result.positions = std::move(out.renamed);
    return result;
}

} // namespace pyre::ir::derivative
