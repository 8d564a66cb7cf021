// Conversions and operations whose results are fully specified, in the forms that are fastest on a CPU.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace pyre {

// Truncates toward zero. NaN and anything out of range give -2^63.
inline int64_t toInteger(double x) {
#if defined(__x86_64__)
    using Pair = double __attribute__((vector_size(16)));
    return __builtin_ia32_cvttsd2si64(Pair{x, x});
#else
    return std::fabs(x) < 0x1p63 ? static_cast<int64_t>(x) : std::numeric_limits<int64_t>::min();
#endif
}

// Whether toInteger loses nothing: x is a whole number from -2^63 up to, but not including, 2^63.
inline bool isInteger(double x) {
    return static_cast<double>(toInteger(x)) == x;
}

// C's floor, which is a library call on processors that we may not assume to have SSE4.1.
inline double floorOf(double x) {
    if (!(std::fabs(x) < 0x1p52))
        return x;
    const auto truncated = static_cast<double>(static_cast<int64_t>(x));
    if (x > 0)
        return truncated;
    return truncated == x ? x : std::copysign(truncated - 1, x);
}

// C's fmod. The library's works bit by bit, so whole numbers take an integer division.
inline double remainderOf(double a, double b) {
    const int64_t wholeA = toInteger(a);
    const int64_t wholeB = toInteger(b);
    if (wholeA > 0 && wholeB > 0 && static_cast<double>(wholeA) == a && static_cast<double>(wholeB) == b)
        [[likely]]
        return static_cast<double>(wholeA % wholeB);
    return std::fmod(a, b);
}

} // namespace pyre
