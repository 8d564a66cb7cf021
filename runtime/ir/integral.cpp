#include "runtime/ir/integral.h"

#include <cmath>

namespace pyre::ir {

namespace {

enum class Rule { Never, Always, IfOperandsAre };

Rule ruleOf(const Instruction& instruction) {
    using enum Op;
    switch (instruction.op) {
    case Constant: return std::floor(instruction.real()) < instruction.real() ? Rule::Never : Rule::Always;
    case ToReal:
    case Floor:
    case Ceil:
    case Trunc: return Rule::Always;
    case Add:
    case Subtract:
    case Multiply:
    case Negate:
    case Abs:
    case Select:
    case Variable:
    case Get: return Rule::IfOperandsAre;
    case Math: {
        using enum MathFunction;
        const auto function = static_cast<MathFunction>(instruction.bits);
        return function == Round || function == PoissonQuantile || function == BinomialQuantile ? Rule::Always
               : function == Remainder || function == Min || function == Max ? Rule::IfOperandsAre
                                                                             : Rule::Never;
    }
    case Draw: {
        using enum Distribution;
        const auto from = static_cast<Distribution>(instruction.bits);
        return from == Integer || from == Poisson || from == Binomial ? Rule::Always : Rule::Never;
    }
    default: return Rule::Never;
    }
}

} // namespace

// Starts from the hope that all are, and spreads each doubt to what depends on it.
std::vector<bool> findIntegral(const Kernel& kernel) {
    const std::vector<Instruction>& code = kernel.code;
    std::vector<bool> integral(code.size());
    std::vector<std::vector<Ref>> dependents(code.size());
    std::vector<Ref> doubted;
    for (Ref position = 0; position < code.size(); ++position) {
        const Instruction& instruction = code[position];
        if (instruction.op == Op::Set)
            dependents[instruction.b].push_back(instruction.a);
        if (instruction.type != Type::Real)
            continue;
        const Rule rule = ruleOf(instruction);
        integral[position] = rule != Rule::Never;
        if (rule == Rule::Never)
            doubted.push_back(position);
        for (size_t i = 0; rule == Rule::IfOperandsAre && i < instruction.operandCount(); ++i)
            dependents[instruction.operand(i)].push_back(position);
    }
    while (!doubted.empty()) {
        const Ref source = doubted.back();
        doubted.pop_back();
        for (const Ref dependent : dependents[source]) {
            if (integral[dependent])
                doubted.push_back(dependent);
            integral[dependent] = false;
        }
    }
    return integral;
}

} // namespace pyre::ir
