#include "backends/codegen/llvm/vector/balance.h"

#include "backends/codegen/llvm/vector/rewriter.h"

namespace pyre::codegen {

namespace {

using ir::Op;
using ir::Ref;

// In products, on the same units.
constexpr size_t kCostOfDivision = 4;
constexpr size_t kCostOfPhilox = 10;

struct Load {
    std::vector<Ref> sums;
    size_t products = 0;
};

// LLVM makes a sum of it.
bool isDoubling(const ir::Kernel& kernel, const ir::Instruction& instruction) {
    const auto isTwo = [&](Ref ref) {
        return kernel.code[ref].op == Op::Constant && kernel.code[ref].real() == 2;
    };
    return instruction.op == Op::Multiply && instruction.type == ir::Type::Real &&
           (isTwo(instruction.a) || isTwo(instruction.b));
}

// Evenly spread, so that no stretch of the loop is one-sided.
void pick(const Load& load, std::vector<bool>& picked) {
    const size_t count = load.sums.size();
    const size_t moved = count > load.products ? (count - load.products) / 2 : 0;
    for (size_t index = 0; index < moved; ++index)
        picked[load.sums[(2 * index + 1) * count / (2 * moved)]] = true;
}

} // namespace

std::vector<bool> findSumsForMultipliers(const ir::Kernel& kernel, const Divergence& divergence) {
    std::vector<bool> picked(kernel.code.size());
    std::vector<Load> loops(1);
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        const ir::Instruction& instruction = kernel.code[position];
        const Op op = instruction.op;
        if (isSeldom(instruction)) {
            position = divergence.endOf(position);
        } else if (op == Op::Loop) {
            loops.emplace_back();
        } else if (op == Op::End && kernel.code[divergence.partners[position]].op == Op::Loop) {
            pick(loops.back(), picked);
            loops.pop_back();
        } else if (!divergence.traits[position].varying) {
            continue;
        } else if (((op == Op::Add || op == Op::Subtract) && instruction.type == ir::Type::Real) ||
                   isDoubling(kernel, instruction)) {
            loops.back().sums.push_back(position);
        } else {
            loops.back().products += op == Op::Multiply || op == Op::Fma  ? 1
                                     : op == Op::Divide || op == Op::Sqrt ? kCostOfDivision
                                     : op == Op::Philox                   ? kCostOfPhilox
                                                                          : 0;
        }
    }
    return picked;
}

} // namespace pyre::codegen
