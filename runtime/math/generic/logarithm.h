// With x = m 2^e and m near 1, log(x) = e log(2) + log(m).
#pragma once

#include "runtime/math/generic/exponential.h"

namespace pyre::math {

// log(x) = exponent log(2) + f - s g
template <typename Real>
struct LogTerms {
    Real exponent, f, s, g;
};

// A word below 2^52 that is put in the low bits of this is added to it.
constexpr double kWordCarrier = 0x1p52;
constexpr double kExponentBias = kWordCarrier + 1023;

// Gives m, from sqrt(1/2) to sqrt(2), and e + kExponentBias, for a normal x > 0. Any other x gives finite
// numbers too.
template <typename Real>
std::pair<Real, Real> splitExponent(Real x) {
    constexpr auto kLeast = std::bit_cast<uint64_t>(0x1.6a09e667f3bcdp-1);
    const WordOf<Real> shifted = bitsOf(x) + (std::bit_cast<uint64_t>(1.0) - kLeast);
    return {fromBits((shifted & 0xFFFFFFFFFFFFF) + kLeast), fromBits(shifted >> 52 | bitsOf(kWordCarrier))};
}

template <typename Real>
LogTerms<Real> logTerms(Real x, Real bias) {
    const auto [m, biased] = splitExponent(x);
    const Real f = m - 1.0;
    const Real s = f / (m + 1.0);
    const Real z = s * s;
    return {biased - bias, f, s, fma(-z, polynomial(z, kLog), f)};
}

// The special cases come out as an exponent that is infinite or NaN.
template <typename Real>
LogTerms<Real> logTermsOfAny(Real x) {
    Real bias = kExponentBias;
    seldom(!(x >= 0x1p-1022 && x < kInfinity), std::tie(x, bias), [&] {
        const Real ifPositive = select(x < 1.0, Real(kExponentBias + 54), Real(-kInfinity));
        bias = select(x > 0.0, ifPositive, select(x == 0.0, Real(kInfinity), Real(kNan)));
        x = x * 0x1p54;
    });
    return logTerms(x, bias);
}

template <typename Real>
Real naturalLog(const LogTerms<Real>& terms) {
    return fma(terms.exponent, kLn2, fma(-terms.s, terms.g, terms.f));
}

// log(m) (high + low)
template <typename Real>
Real scaledLogOfFraction(const LogTerms<Real>& terms, double high, double low) {
    return fma(terms.f, high, fma(terms.s * terms.g, -high, terms.f * low));
}

template <typename Real>
Real logOfNormal(Real x) {
    return naturalLog(logTerms(x, Real(kExponentBias)));
}

template <typename Real>
Real log(Real x) {
    return naturalLog(logTermsOfAny(x));
}

// The second term makes up for the rounding of the sum.
template <typename Real>
Real log1p(Real x) {
    const Real sum = x + 1.0;
    const Real rough = log(sum);
    const Real mended = select(abs(rough) < kInfinity, rough + (x - (sum - 1.0)) / sum, rough);
    return select(sum == 1.0, x, mended);
}

template <typename Real>
Real log2(Real x) {
    const LogTerms<Real> terms = logTermsOfAny(x);
    return terms.exponent + scaledLogOfFraction(terms, kLog2E, 0x1.777d0ffda0d24p-56);
}

// Both parts of log10(2) are positive, so that an infinite exponent stays so.
template <typename Real>
Real log10(Real x) {
    const LogTerms<Real> terms = logTermsOfAny(x);
    const Real fraction = scaledLogOfFraction(terms, 0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57);
    return fma(terms.exponent, 0x1.34413509f79fep-2, fma(terms.exponent, 0x1.e623e2566b02ep-55, fraction));
}

} // namespace pyre::math
