// Correctly rounded operations on doubles. Vulkan does not promise them, so the backend tries each device's
// instructions (probe.comp) and picks a way for each operation when it builds a pipeline.

#include "soft_double.glsl"

layout(constant_id = 0) const uint kFmaWay = kNative;
layout(constant_id = 1) const uint kAddWay = kNative;
layout(constant_id = 2) const uint kMultiplyWay = kNative;
layout(constant_id = 3) const uint kSqrtWay = kNative;
layout(constant_id = 4) const uint kDivideWay = kNative;
layout(constant_id = 5) const uint kRoundWay = kNative;

// x holds the upper 26 bits of the value, and y the rest.
dvec2 halvesOf(double value) {
    precise double spread = value * 134217729.0LF;
    precise double upper = spread - (spread - value);
    precise double lower = value - upper;
    return dvec2(upper, lower);
}

// x is the rounded sum, and y all that the rounding lost.
dvec2 sumAndError(double a, double b) {
    precise double sum = a + b;
    precise double partOfB = sum - a;
    precise double error = (a - (sum - partOfB)) + (b - partOfB);
    return dvec2(sum, error);
}

// Boldo and Melquiond's emulation: the two errors are added with rounding to odd, which the last sum then
// cannot round the wrong way. Exact if every operand is zero or within 2^-400 and 2^400. In y is
// a number with the sign of what the rounding lost.
dvec2 splitFma(double a, double b, double c) {
    const dvec2 left = halvesOf(a);
    const dvec2 right = halvesOf(b);
    precise double product = a * b;
    precise double productError =
        ((left.x * right.x - product) + left.x * right.y + left.y * right.x) + left.y * right.y;
    const dvec2 head = sumAndError(c, product);
    const dvec2 tail = sumAndError(head.y, productError);
    const uint64_t even = doubleBitsToUint64(tail.x);
    const uint64_t odd = (even - ((even ^ doubleBitsToUint64(tail.y)) >> 63)) | 1UL;
    return sumAndError(head.x, uint64BitsToDouble(tail.y != 0.0LF ? odd : even));
}

// Casts, since packDouble2x32 leaves an infinity or a NaN unspecified.
double fromWords(uvec2 words) {
    return uint64BitsToDouble(packUint2x32(words));
}

uvec2 wordsOf(double value) {
    return unpackUint2x32(doubleBitsToUint64(value));
}

double twoToThe(int exponent) {
    return fromWords(uvec2(0, (1023 + exponent) << 20));
}

// Converting a number that is out of range is undefined behaviour, so -2^63 takes its place.
int64_t wholeOf(double value) {
    const double kLeast = -9223372036854775808.0LF;
    return int64_t(mix(kLeast, value, (wordsOf(value).y & 0x7FFFFFFFu) < 0x43E00000u));
}

double integerFma(double a, double b, double c) {
    return uint64BitsToDouble(softFma(doubleBitsToUint64(a), doubleBitsToUint64(b), doubleBitsToUint64(c)));
}

double integerAdd(double a, double b) {
    return uint64BitsToDouble(softFma(doubleBitsToUint64(a), kOne, doubleBitsToUint64(b)));
}

double integerMultiply(double a, double b) {
    return uint64BitsToDouble(softFma(doubleBitsToUint64(a), doubleBitsToUint64(b), kSign));
}

double integerDivide(double a, double b) {
    return uint64BitsToDouble(softDivide(doubleBitsToUint64(a), doubleBitsToUint64(b)));
}

double integerSqrt(double value) {
    return uint64BitsToDouble(softSqrt(doubleBitsToUint64(value)));
}

double integerFloor(double value) {
    return uint64BitsToDouble(softRound(doubleBitsToUint64(value), doubleBitsToInt64(value) < 0L));
}

double integerCeil(double value) {
    return uint64BitsToDouble(softRound(doubleBitsToUint64(value), doubleBitsToInt64(value) >= 0L));
}

double integerTrunc(double value) {
    return uint64BitsToDouble(softRound(doubleBitsToUint64(value), false));
}

double exactFma(double a, double b, double c) {
    if (kFmaWay == kInteger)
        return integerFma(a, b, c);
    if (kFmaWay == kSplit)
        return splitFma(a, b, c).x;
    precise double result = fma(a, b, c);
    return result;
}

double exactAdd(double a, double b) {
    if (kAddWay == kInteger)
        return integerAdd(a, b);
    precise double result = a + b;
    return result;
}

double exactMultiply(double a, double b) {
    if (kMultiplyWay == kInteger)
        return integerMultiply(a, b);
    precise double result = a * b;
    return result;
}

double exactDivide(double a, double b) {
    if (kDivideWay == kInteger)
        return integerDivide(a, b);
    precise double result = a / b;
    return result;
}

double exactSqrt(double value) {
    if (kSqrtWay == kInteger)
        return integerSqrt(value);
    precise double result = sqrt(value);
    return result;
}

uint64_t withoutPayload(uint64_t bits) {
    return (bits & ~kSign) > kInfinity ? kQuietNan : bits;
}
