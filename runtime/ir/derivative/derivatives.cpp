#include "runtime/ir/derivative/derivatives.h"

#include "runtime/ir/derivative/dependence.h"
#include "runtime/ir/derivative/tangent.h"

#include <algorithm>

namespace pyre::ir::derivative {

Program& Reversed::program(Mode mode, Sampling sampling) {
    const std::pair key(mode, sampling);
    if (const auto known = programs.find(key); known != programs.end())
        return known->second;
    return programs.try_emplace(key, reverse(kernel, variant, ownOutputs), mode, sampling).first->second;
}

bool Reversed::adaptTo(std::optional<uint16_t> site) {
    if (!site || !variant.adaptTo(*site))
        return false;
    programs.clear();
    return true;
}

Derivatives::Derivatives(const Kernel& model, std::span<const uint64_t> inputWords)
    : marked(resolveSlopes(markInputs(model, inputWords))), switches(findSwitches(marked)),
      sided(noteSides(marked, sideColumns)) {
    if (std::ranges::count(marked.code, Op::Draw, &Instruction::op) == 0)
        return;
    if (std::optional<SetUp> found = splitSetUp(sided))
        split = std::make_unique<SetUp>(std::move(*found));
}

Reversed& Derivatives::whole() {
    return reversedWhole ? *reversedWhole : reversedWhole.emplace(sided, ownOutputs());
}

Program& Derivatives::jacobian() {
    return columns ? *columns : columns.emplace(jacobianColumns(marked), Mode::Map);
}

Program& Derivatives::probe(bool isFull) {
    std::optional<Program>& made = isFull ? fullProbe : plainProbe;
    return made ? *made : made.emplace(probeOf(marked, switches, isFull), Mode::Map);
}

Program& Derivatives::setUpValues() {
    return values ? *values : values.emplace(noteSlotsRead(split->shared), Mode::Map);
}

Program& Derivatives::setUpJacobian() {
    return setUpColumns ? *setUpColumns : setUpColumns.emplace(jacobianColumns(split->shared), Mode::Map);
}

Reversed& Derivatives::setUpReversed() {
    return reversedSetUp ? *reversedSetUp : reversedSetUp.emplace(split->shared, 0);
}

Reversed& Derivatives::afterSetUp() {
    return reversedSample ? *reversedSample : reversedSample.emplace(split->sample, ownOutputs());
}

} // namespace pyre::ir::derivative
