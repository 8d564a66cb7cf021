// The continuous distributions, and uniform whole numbers. Each takes one draw, and trusts its parameters.
#pragma once

#include "runtime/math/generic/draw.h"
#include "runtime/math/generic/normal.h"

namespace pyre::math {

template <typename Real>
Real randomUniform(Draw<Real>& draw) {
    return uniformFrom(draw.bits());
}

template <typename Real>
Real randomNormal(Draw<Real>& draw) {
    return normalQuantile<true>(randomUniform(draw));
}

// The whole part of n times a fraction of 128 bits, whose second half is drawn only if it can matter.
template <typename Real>
Real randomInt(Draw<Real>& draw, Real n) {
    using Word = WordOf<Real>;
    const Word count = toWord(n);
    const Word bits = draw.bits();
    const Word fraction = bits * count;
    Word whole = multiplyHigh(bits, count);
    seldom(carryOf(fraction, count) != 0, std::tie(whole),
           [&] { whole = whole + carryOf(fraction, multiplyHigh(draw.extraBlock(0).first, count)); });
    return toReal(whole);
}

// Calls `attempt` with the two uniform numbers of each extra block from 1 on, until it accepts its candidate.
// That all are refused is less likely than 2^-500, and gives the fallback.
template <typename Real, typename Attempt>
Real firstAccepted(const Draw<Real>& draw, Real fallback, const Attempt& attempt) {
    Real result = fallback;
    WordOf<Real> index = 1;
    repeatWhile(FlagOf<Real>(true), std::tie(result, index), [&] {
        const auto [low, high] = draw.extraBlock(index);
        const auto [candidate, accepted] = attempt(uniformFrom(low), uniformFrom(high));
        result = select(accepted, candidate, fallback);
        index = index + 1;
        return !accepted && index != kExtraBlocks;
    });
    return result;
}

// Marsaglia and Tsang (2000). The logarithm of the chance to accept is 3d times what the series of log(1 + t)
// has after its third term, which gives a squeeze that leaves little more than the refusals undecided.
// A shape below 1 is raised by 1.
template <typename Real>
Real raisedGamma(const Draw<Real>& draw, Real shape) {
    const Real d = select(shape < 1.0, shape + 1.0, shape) - 1.0 / 3;
    const Real c = (1.0 / 3) / sqrt(d);
    return firstAccepted(draw, d, [&](Real forNormal, Real u) {
        const Real x = normalQuantile<true>(forNormal);
        const Real t = c * x;
        const Real root = 1.0 + t;
        const Real v = root * root * root;
        const Real square = t * t;
        FlagOf<Real> accepted = (1.0 - u) * select(t < 0.0, root, Real(1.0)) > 0.75 * d * square * square;
        seldom(!accepted && root > 0.0, std::tie(accepted),
               [&] { accepted = logOfNormal(u) < fma(d, 1.0 - v + logOfNormal(v), 0.5 * x * x); });
        return std::pair{d * v, accepted};
    });
}

// The logarithm of the factor that takes a raised number back to its shape.
template <typename Real>
Real logOfLowering(const Draw<Real>& draw, Real shape) {
    return logOfNormal(uniformFrom(draw.extraBlock(0).first)) / shape;
}

template <typename Real>
Real randomGamma(Draw<Real>& draw, Real shape) {
    Real result = raisedGamma(draw, shape);
    when(shape < 1.0, std::tie(result), [&] { result = result * exp(logOfLowering(draw, shape)); });
    return result;
}

// The share of the first of two gamma numbers. The second is drawn under a key that no seed has. They are
// lowered together, since both might underflow.
template <typename Real>
Real randomBeta(Draw<Real>& draw, Real a, Real b) {
    Draw<Real> twin = draw;
    twin.key = draw.key ^ kSignBit;
    Real first = raisedGamma(draw, a);
    Real second = raisedGamma(twin, b);
    when(a < 1.0 || b < 1.0, std::tie(first, second), [&] {
        const Real own = select(a < 1.0, logOfLowering(draw, a), Real(0.0));
        const Real lead = own - select(b < 1.0, logOfLowering(twin, b), Real(0.0));
        const Real factor = exp(-abs(lead));
        first = select(lead < 0.0, first * factor, first);
        second = select(lead < 0.0, second, second * factor);
    });
    return first / (first + second);
}

// Bailey's polar form (1994), which refuses nothing: sqrt(df (u^(-2/df) - 1)) sin(pi (v - 1/2)).
template <typename Real>
Real randomT(Draw<Real>& draw, Real df) {
    const auto [low, high] = draw.extraBlock(0);
    const Real exponent = logOfNormal(uniformFrom(low)) * (-2.0 / df);
    Real radius = sqrt(df * expMinusOne(exponent));
    seldom(exponent > 700.0, std::tie(radius), [&] {
        const Real root = exp(exponent * 0.25);
        radius = sqrt(df) * root * root;
    });
    const Real w = uniformFrom(high) - 0.5;
    return radius * (w * polynomial(w * w, kSinPi));
}

} // namespace pyre::math
