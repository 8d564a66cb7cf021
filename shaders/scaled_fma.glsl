// The split fma for operands of any size, on a device whose sums and products are exact on every value. It
// compiles and runs faster than the integer one. It has no branch, since lavapipe would run both sides.

const int kEndlessExponent = 1024;

// Of infinities and NaNs it is kEndlessExponent.
int exponentOf(double value) {
    return int(wordsOf(value).y >> 20 & 0x7FF) - 1023;
}

double withExponent(double value, int exponent) {
    const uvec2 words = wordsOf(value);
    return fromWords(uvec2(words.x, (words.y & 0x800FFFFFu) | uint(1023 + exponent) << 20));
}

// The same significand in a normal number, and the value's true exponent.
double normalised(double value, out int exponent) {
    const int lift = mix(0, 54, exponentOf(value) == -1023);
    precise double lifted = value * twoToThe(lift);
    exponent = exponentOf(lifted) - lift;
    return lifted;
}

double scaledFma(double a, double b, double c) {
    const int kExponentOfZero = -1023 - 54;
    int aExponent, bExponent, cExponent;
    const double left = withExponent(normalised(a, aExponent), 0);
    const double right = withExponent(normalised(b, bExponent), 0);
    const double third = normalised(c, cExponent);
    const int scale = aExponent + bExponent;
    const bool noAddend = cExponent == kExponentOfZero;

    // An addend far below the product's last bit only breaks ties.
    const double addend = mix(withExponent(third, clamp(cExponent - scale, -120, 60)), c, noAddend);
    const dvec2 unscaled = splitFma(left, right, addend);

    // Only the second factor can round, to a subnormal. That is a second rounding, which goes wrong just if
    // the first one made a tie.
    const int bounded = clamp(scale, -1200, 1300);
    const int last = bounded >> 1;
    precise double midway = unscaled.x * twoToThe(bounded - last);
    precise double scaled = midway * twoToThe(last);
    precise double lost = midway - scaled * twoToThe(-last);
    const double halfStep = twoToThe(max(-1075 - last, -1022));
    precise bool misled = any(bvec2(all(bvec2(lost == halfStep, unscaled.y > 0.0LF)),
                                    all(bvec2(lost == -halfStep, unscaled.y < 0.0LF))));
    precise double mended = (midway + lost) * twoToThe(last);

    const bool productIsExact = any(bvec2(min(aExponent, bExponent) == kExponentOfZero,
                                          max(aExponent, bExponent) == kEndlessExponent));
    const bool productIsLost =
        any(bvec2(cExponent == kEndlessExponent, all(bvec2(cExponent - scale > 60, !noAddend))));
    precise double unfused = a * b + c;
    return mix(mix(mix(scaled, mended, misled), c, productIsLost), unfused, productIsExact);
}
