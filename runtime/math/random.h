// The distributions on doubles. Each advances the state by one draw, and trusts its parameters.
#pragma once

#include "runtime/math/draw_state.h"

namespace pyre::scalar {

double randomUniform(DrawState& state);
double randomNormal(DrawState& state);
double randomInt(DrawState& state, double n);
double randomGamma(DrawState& state, double shape);
double randomBeta(DrawState& state, double a, double b);
double randomT(DrawState& state, double df);
double randomPoisson(DrawState& state, double mean);
double randomBinomial(DrawState& state, double n, double p);

} // namespace pyre::scalar
