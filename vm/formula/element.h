// What each element-wise operation gives for one element. All else is judged against this.
#pragma once

#include "runtime/math/parameters.h"
#include "vm/formula/elementwise.h"
#include "vm/value.h"

#include <array>

namespace ash {

// Null where any number will do.
constexpr std::array<const pyre::ParameterRule*, 3> rulesOf(Elementwise op) {
    using enum Elementwise;
    using namespace pyre;
    switch (op) {
    case RoundTo: return {nullptr, &kDecimalsRule};
    case TCdf: return {nullptr, &kModerateFreedomRule};
    case TQuantile: return {&kProbabilityRule, &kModerateFreedomRule};
    case GammaCdf: return {nullptr, &kModerateShapeRule};
    case GammaQuantile: return {&kProbabilityRule, &kModerateShapeRule};
    case BetaCdf: return {nullptr, &kFirstShapeRule, &kSecondShapeRule};
    case BetaQuantile: return {&kProbabilityRule, &kFirstShapeRule, &kSecondShapeRule};
    case PoissonCdf: return {nullptr, &kMeanRule};
    case PoissonQuantile: return {&kProbabilityRule, &kMeanRule};
    case BinomialCdf: return {nullptr, &kTrialsRule, &kChanceRule};
    case BinomialQuantile: return {&kProbabilityRule, &kTrialsRule, &kChanceRule};
    default: return {};
    }
}

// The operands have the types that it takes, with booleans counted already, and none is a string to be
// ordered.
using ElementFunction = Value (*)(Value a, Value b, Value c);
ElementFunction functionOf(Elementwise op);

} // namespace ash
