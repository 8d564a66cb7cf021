// IEEE 754 binary64 arithmetic in integers, rounded to nearest even. Values go in and out as their bits.

const uint64_t kSign = 0x8000000000000000UL;
const uint64_t kInfinity = 0x7FF0000000000000UL;
const uint64_t kQuietNan = 0x7FF8000000000000UL;
const uint64_t kOne = 0x3FF0000000000000UL;
const uint64_t kHiddenBit = 0x0010000000000000UL;
const int kLeastExponent = -1074;

struct Wide {
    uint64_t high;
    uint64_t low;
};

int topBit(uint64_t value) {
    const uvec2 halves = unpackUint2x32(value);
    return halves.y != 0 ? 32 + findMSB(halves.y) : findMSB(halves.x);
}

// A finite magnitude above zero is the result, within [2^52, 2^53), times 2^exponent.
uint64_t significandOf(uint64_t magnitude, out int exponent) {
    const int field = int(magnitude >> 52);
    const uint64_t significand = (magnitude & (kHiddenBit - 1UL)) | (field != 0 ? kHiddenBit : 0UL);
    const int shift = 52 - topBit(significand);
    exponent = kLeastExponent + max(field - 1, 0) - shift;
    return significand << shift;
}

// Both factors are below 2^63, so the middle terms cannot overflow.
Wide wideProduct(uint64_t a, uint64_t b) {
    const uint64_t mask = 0xFFFFFFFFUL;
    const uint64_t bottom = (a & mask) * (b & mask);
    const uint64_t middle = (a >> 32) * (b & mask) + (a & mask) * (b >> 32) + (bottom >> 32);
    return Wide((a >> 32) * (b >> 32) + (middle >> 32), (middle << 32) | (bottom & mask));
}

Wide wideSum(Wide a, Wide b) {
    const uint64_t low = a.low + b.low;
    return Wide(a.high + b.high + (low < a.low ? 1UL : 0UL), low);
}

Wide negatedIf(bool condition, Wide value) {
    return Wide(condition ? ~value.high + (value.low == 0UL ? 1UL : 0UL) : value.high,
                condition ? 0UL - value.low : value.low);
}

// Sets the lowest bit if any that is shifted out was set. `value` is below 2^127.
Wide shiftRightSticky(Wide value, int distance) {
    const bool far = distance >= 64;
    const int shift = min(distance, 127) & 63;
    const uint64_t high = far ? 0UL : value.high;
    const uint64_t low = far ? value.high : value.low;
    // Shifts go in two steps, since one by 64 is undefined.
    const uint64_t lost = (far ? value.low : 0UL) | ((low << 1) << (63 - shift));
    return Wide(high >> shift, (low >> shift) | ((high << 1) << (63 - shift)) | (lost != 0UL ? 1UL : 0UL));
}

// The magnitude nearest to value * 2^exponent, for a value above zero.
uint64_t roundedMagnitude(Wide value, int exponent) {
    const int top = value.high != 0UL ? 64 + topBit(value.high) : topBit(value.low);
    const int lastPlace = max(top - 52, kLeastExponent - exponent);
    const int shift = lastPlace - 2; // keeps a rounding bit and a sticky bit
    const uint64_t kept = shiftRightSticky(value, max(shift, 0)).low << max(-shift, 0);
    const uint64_t significand = (kept + 1UL + ((kept >> 2) & 1UL)) >> 2;
    // The hidden bit, and any carry out of the rounding, add to the exponent's field.
    return min((uint64_t(exponent + lastPlace - kLeastExponent) << 52) + significand, kInfinity);
}

uint64_t softFma(uint64_t a, uint64_t b, uint64_t c) {
    const uint64_t productSign = (a ^ b) & kSign;
    const bool opposed = productSign != (c & kSign);
    const uint64_t larger = max(a & ~kSign, b & ~kSign);
    const uint64_t smaller = min(a & ~kSign, b & ~kSign);
    const uint64_t addend = c & ~kSign;
    if (larger >= kInfinity) {
        const bool invalid =
            larger > kInfinity || smaller == 0UL || addend > kInfinity || (addend == kInfinity && opposed);
        return invalid ? kQuietNan : productSign | kInfinity;
    }
    if (addend >= kInfinity || smaller == 0UL)
        return addend == 0UL ? productSign & c : c;

    // Both terms end at least 20 bits above the bottom and start within 4 of the top. So a term loses bits to
    // the alignment only when it is too small to cancel the other.
    int largerExponent, smallerExponent, addendExponent;
    const Wide product =
        wideProduct(significandOf(larger, largerExponent) << 10, significandOf(smaller, smallerExponent) << 10);
    const int productExponent = largerExponent + smallerExponent - 20;
    const Wide term = Wide(significandOf(addend, addendExponent) << 9, 0UL);
    const int termExponent = addend == 0UL ? productExponent : addendExponent - 73;
    const int exponent = max(productExponent, termExponent);

    const Wide sum = wideSum(shiftRightSticky(product, exponent - productExponent),
                             negatedIf(opposed, shiftRightSticky(term, exponent - termExponent)));
    if ((sum.high | sum.low) == 0UL)
        return 0UL;
    const uint64_t flip = sum.high & kSign;
    return (productSign ^ flip) | roundedMagnitude(negatedIf(flip != 0UL, sum), exponent);
}

uint64_t softDivide(uint64_t a, uint64_t b) {
    const uint64_t sign = (a ^ b) & kSign;
    const uint64_t top = a & ~kSign;
    const uint64_t bottom = b & ~kSign;
    if (max(top, bottom) > kInfinity || (top == bottom && (top == 0UL || top == kInfinity)))
        return kQuietNan;
    if (top == kInfinity || bottom == 0UL)
        return sign | kInfinity;
    if (top == 0UL || bottom == kInfinity)
        return sign;

    // Long division to 55 places, in three digits that single precision guesses: a driver expands a division
    // of 64-bit integers to hundreds of instructions. Each guess is off by less than 0.7 before its floor, so
    // the exact remainder stays within -0.7 and 1.7 divisors, and wrapping in 64 bits loses nothing of it.
    int topExponent, bottomExponent;
    int64_t remainder = int64_t(significandOf(top, topExponent));
    const int64_t divisor = int64_t(significandOf(bottom, bottomExponent));
    const float inverse = 1.0 / float(int(divisor >> 24));
    uint64_t quotient = 0UL;
    [[unroll]] for (int digit = 0; digit < 3; ++digit) {
        const int places = digit == 0 ? 19 : 18;
        const int64_t guess = int(floor(float(int(remainder >> 24)) * inverse * float(1 << places)));
        remainder = (remainder << places) - guess * divisor;
        quotient = (quotient << places) + uint64_t(guess);
    }
    const int64_t correction = (remainder >= divisor ? 1L : 0L) - (remainder < 0L ? 1L : 0L);
    remainder -= correction * divisor;
    quotient += uint64_t(correction);
    const uint64_t sticky = quotient << 1 | (remainder != 0L ? 1UL : 0UL);
    return sign | roundedMagnitude(Wide(0UL, sticky), topExponent - bottomExponent - 56);
}

// To a whole number: away from zero if `away`, and otherwise towards it.
uint64_t softRound(uint64_t value, bool away) {
    const int exponent = int(value >> 52 & 0x7FFUL) - 1023;
    const uint64_t fraction = (kHiddenBit - 1UL) >> clamp(exponent, 0, 52);
    const uint64_t fromOne = (value + (away ? fraction : 0UL)) & ~fraction;
    const uint64_t belowOne = (value & kSign) | (all(bvec2(away, value << 1 != 0UL)) ? kOne : 0UL);
    return exponent < 0 ? belowOne : fromOne;
}

// Single precision, whose accuracy Vulkan does promise, only makes guesses; exact remainders settle the
// result. They are small, so wrapping in 64 bits loses nothing of them.
uint64_t softSqrt(uint64_t value) {
    if (value - 1UL >= kInfinity - 1UL)
        return value << 1 == 0UL || value == kInfinity ? value : kQuietNan;
    int exponent;
    uint64_t square = significandOf(value, exponent);
    square <<= exponent & 1;
    const float inverseRoot = inversesqrt(float(square));

    // Two Newton steps take the root from 27 bits to 41, and to 53.
    uint64_t root = uint64_t(float(square) * inverseRoot);
    root = (root << 14) + uint64_t(int64_t(float(int64_t(square - root * root)) * inverseRoot * 8192.0));
    root = (root << 12) + uint64_t(int64_t(float(int64_t((square << 28) - root * root)) * inverseRoot * 0.125));

    // The nearest root leaves a remainder within (-root, root].
    [[unroll]] for (int correction = 0; correction < 2; ++correction) {
        const int64_t remainder = int64_t((square << 52) - root * root);
        root += remainder > int64_t(root) ? 1UL : 0UL;
        root -= remainder <= -int64_t(root) ? 1UL : 0UL;
    }
    return (uint64_t((exponent >> 1) - 26 - kLeastExponent) << 52) + root;
}
