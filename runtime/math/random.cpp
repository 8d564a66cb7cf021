#include "runtime/math/random.h"

#include "runtime/math/fused.h"
#include "runtime/math/generic/counts.h"

namespace pyre::scalar {

namespace {

template <auto kDistribution, bool kIsSobol = false, typename... Parameters>
double drawFrom(DrawState& from, Parameters... given) {
    if constexpr (!kIsSobol) {
        if (from.isSobol) [[unlikely]]
            return drawFrom<kDistribution, true>(from, given...);
    }
    const auto body = [](DrawState* state, Parameters... parameters) {
        math::Draw<double> draw{.key = state->seed,
                                .first = state->inModel ? state->sample : state->drawn / 2,
                                .second = state->inModel ? math::modelCounter(state->stream, state->drawn)
                                                         : math::kOuterCounter,
                                .inModel = state->inModel,
                                .odd = state->drawn % 2 != 0,
                                .hasSpare = state->hasSpare,
                                .spare = state->spare};
        math::SobolPoint<uint64_t> point{};
        if constexpr (kIsSobol) {
            point = state->hasSpare
                        ? point
                        : math::SobolPoint<uint64_t>::of(state->seed, state->sample, state->stream);
            draw.point = &point;
            draw.pair = state->drawn / 2;
        }
        const double result = kDistribution(draw, parameters...);
        ++state->drawn;
        state->spare = draw.spare;
        state->hasSpare = draw.leavesSpare;
        return result;
    };
    return fused(body, &from, given...);
}

} // namespace

double randomUniform(DrawState& state) {
    return drawFrom<math::randomUniform<double>>(state);
}

double randomNormal(DrawState& state) {
    return drawFrom<math::randomNormal<double>>(state);
}

double randomInt(DrawState& state, double n) {
    return drawFrom<math::randomInt<double>>(state, n);
}

double randomGamma(DrawState& state, double shape) {
    return drawFrom<math::randomGamma<double>>(state, shape);
}

double randomBeta(DrawState& state, double a, double b) {
    return drawFrom<math::randomBeta<double>>(state, a, b);
}

double randomT(DrawState& state, double df) {
    return drawFrom<math::randomT<double>>(state, df);
}

double randomPoisson(DrawState& state, double mean) {
    return drawFrom<math::randomPoisson<double>>(state, mean);
}

double randomBinomial(DrawState& state, double n, double p) {
    return drawFrom<math::randomBinomial<double>>(state, n, p);
}

} // namespace pyre::scalar
