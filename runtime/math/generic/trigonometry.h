// With |x| = k pi/2 + r, each function is one of the sine and cosine of r, or their quotient.
#pragma once

#include "runtime/math/generic/coefficients.h"
#include "runtime/math/generic/double_double.h"

namespace pyre::math {

constexpr double kHalfPi = 0x1.921fb54442d18p0;
constexpr double kHalfPiLow = 0x1.1a62633145c07p-54;
constexpr double kHalfPiLowest = -0x1.f1976b7ed8fbcp-110;

// The first word is the whole part.
inline constexpr std::array<uint64_t, 20> kTwoOverPi{
    0x0000000000000000, 0xA2F9836E4E441529, 0xFC2757D1F534DDC0, 0xDB6295993C439041, 0xFE5163ABDEBBC561,
    0xB7246E3A424DD2E0, 0x06492EEA09D1921C, 0xFE1DEB1CB129A73E, 0xE88235F52EBB4484, 0xE99C7026B45F7E41,
    0x3991D639835339F4, 0x9C845F8BBDF9283B, 0x1FF897FFDE05980F, 0xEF2F118B5A0A6D1F, 0x6D367ECF27CB09B7,
    0x4F463F669E5FEA2D, 0x7527BAC7EBE5F17B, 0x3D0739F78A5292EA, 0x6BFB5FB11F8D5D08, 0x56033046FC7B6BAB};

template <typename Real>
struct Angle {
    WordOf<Real> quadrant; // k, in the two lowest bits
    DoubleDouble<Real> r;
};

// Payne and Hanek's method: the mantissa times 192 bits of 2/pi. The bits before those only add whole turns.
template <typename Real>
Angle<Real> reduceLargeAngle(Real size) {
    using Word = WordOf<Real>;
    const Word mantissa = (bitsOf(size) & 0xFFFFFFFFFFFFF) | uint64_t{1} << 52;
    const Word start = (bitsOf(size) >> 52) - 1013;
    const Word shift = start & 63;
    std::array<Word, 4> window{};
    for (size_t i = 0; i < 4; ++i)
        window[i] = lookUp(kTwoOverPi, (start >> 6) + i);
    for (size_t i = 0; i < 3; ++i)
        window[i] = window[i] << shift | window[i + 1] >> 1 >> (shift ^ 63);

    // Quarter turns, plus a half, with the point after the first two bits.
    const Word middle = mantissa * window[1];
    const Word fromBelow = multiplyHigh(mantissa, window[2]);
    const Word low = middle + fromBelow;
    const Word high = mantissa * window[0] + multiplyHigh(mantissa, window[1]) + carryOf(middle, fromBelow) +
                      (uint64_t{1} << 61);

    constexpr uint64_t kPiece = (uint64_t{1} << 42) - 1;
    const Real first = toReal(high >> 20 & kPiece) * 0x1p-42 - 0.5;
    const DoubleDouble<Real> sum = orderedSum(first, toReal((high << 22 | low >> 42) & kPiece) * 0x1p-84);
    const DoubleDouble<Real> turns{sum.high, sum.low + toReal(low & kPiece) * 0x1p-126};
    const DoubleDouble<Real> r = turns * DoubleDouble<Real>{kHalfPi, kHalfPiLow};
    return {high >> 62, orderedSum(select(size < kInfinity, r.high, Real(kNan)), r.low)};
}

// Unless `kWide`, the low part of r means nothing.
template <bool kWide, typename Real>
Angle<Real> reduceAngle(Real size) {
    const Real rounded = fma(size, 0x1.45f306dc9c883p-1, kRounder);
    const Real k = rounded - kRounder;
    const Real rough = fma(k, -kHalfPi, size); // exact
    Angle<Real> angle{bitsOf(rounded), {}};
    if constexpr (kWide) {
        const DoubleDouble<Real> product = exactProduct(k, Real(-kHalfPiLow));
        const DoubleDouble<Real> sum = exactSum(rough, product.high);
        angle.r = orderedSum(sum.high, fma(k, -kHalfPiLowest, sum.low + product.low));
    } else {
        angle.r.high = fma(k, -kHalfPiLowest, fma(k, -kHalfPiLow, rough));
    }
    seldom(size > 0x1p36, std::tie(angle.quadrant, angle.r.high, angle.r.low),
           [&] { angle = reduceLargeAngle(size); });
    return angle;
}

// sin(|x| + quarters pi/2)
template <typename Real>
Real shiftedSine(Real x, uint64_t quarters) {
    const Angle<Real> angle = reduceAngle<false>(abs(x));
    const Real r = angle.r.high;
    const Real z = r * r;
    const Real sine = fma(r * z, polynomial(z, kSin), r);
    const Real cosine = fma(fma(polynomial(z, kCos), z, -0.5), z, 1.0);
    const WordOf<Real> quadrant = angle.quadrant + quarters;
    return timesSignOf(select((quadrant & 1) == 0, sine, cosine), fromBits(quadrant << 62));
}

template <typename Real>
Real sin(Real x) {
    return timesSignOf(shiftedSine(x, 0), x);
}

template <typename Real>
Real cos(Real x) {
    return shiftedSine(x, 1);
}

template <typename Real>
Real tan(Real x) {
    using Wide = DoubleDouble<Real>;
    const Angle<Real> angle = reduceAngle<true>(abs(x));
    const Wide r = angle.r;
    const Wide square = r * r;
    const Real z = square.high;
    const Wide parabola = orderedSum(Real(1.0), z * -0.5);
    const Real bend = fma(z * z, polynomial(z, kCos), fma(square.low, -0.5, parabola.low));
    const Wide cosine = orderedSum(parabola.high, bend);
    const Wide sine = orderedSum(r.high, fma(r.high * z, polynomial(z, kSin), r.low * parabola.high));

    const FlagOf<Real> even = (angle.quadrant & 1) == 0;
    const Wide above{select(even, sine.high, -cosine.high), select(even, sine.low, -cosine.low)};
    const Wide below{select(even, cosine.high, sine.high), select(even, cosine.low, sine.low)};
    const Real reciprocal = 1.0 / below.high;
    const Real rough = above.high * reciprocal;
    const Real rest = fma(-rough, below.low, fma(-rough, below.high, above.high) + above.low);
    return timesSignOf(fma(rest, reciprocal, rough), x);
}

// quarters pi/2 + s + s z P(z), for 0, 1 or 2 quarters
template <typename Real, size_t kCount>
Real arcFrom(Real quarters, Real s, Real z, const std::array<double, kCount>& coefficients) {
    const DoubleDouble<Real> sum = orderedSum(quarters * kHalfPi, s);
    return sum.high + fma(s * z, polynomial(z, coefficients), fma(quarters, kHalfPiLow, sum.low));
}

// Above 1/2, asin(x) = pi/2 - 2 asin(sqrt((1 - x) / 2)).
template <typename Real>
Real asin(Real x) {
    const Real size = abs(x);
    const FlagOf<Real> steep = size > 0.5;
    const Real z = select(steep, fma(size, -0.5, 0.5), x * x);
    const Real s = select(steep, sqrt(z) * -2.0, size);
    return timesSignOf(arcFrom(select(steep, Real(1.0), Real(0.0)), s, z, kAsin), x);
}

template <typename Real>
Real acos(Real x) {
    const Real size = abs(x);
    const FlagOf<Real> steep = size > 0.5;
    const Real z = select(steep, fma(size, -0.5, 0.5), x * x);
    const Real s = select(steep, timesSignOf(sqrt(z) * 2.0, x), -x);
    return arcFrom(select(steep, select(x < 0.0, Real(2.0), Real(0.0)), Real(1.0)), s, z, kAsin);
}

template <typename Real>
Real atan(Real x) {
    const Real size = abs(x);
    const FlagOf<Real> steep = size > 1.0;
    const Real t = select(steep, -1.0 / size, size);
    return timesSignOf(arcFrom(select(steep, Real(1.0), Real(0.0)), t, t * t, kAtan), x);
}

template <typename Real>
Real atan2(Real y, Real x) {
    const Real rise = abs(y);
    const Real run = abs(x);
    const FlagOf<Real> steep = rise > run;
    const Real quotient = select(steep, -run, rise) / select(steep, rise, run);
    // Two zeros or two infinities have no quotient.
    const Real t = select(rise == run, select(run == 0.0, Real(0.0), Real(1.0)), quotient);
    const Real quarters = select(steep, Real(1.0), 1.0 - timesSignOf(Real(1.0), x));
    return timesSignOf(arcFrom(quarters, timesSignOf(t, x), t * t, kAtan), y);
}

} // namespace pyre::math
