#include "runtime/exercise/values.h"

#include "runtime/math/philox.h"

#include <limits>

namespace pyre {

namespace {

using Limits = std::numeric_limits<double>;

double valueFrom(uint64_t bits, Values values) {
    const double plain = static_cast<double>(static_cast<int64_t>(bits)) * 0x1p-63;
    if (values == Values::Plain)
        return plain;
    if (values == Values::Tiny)
        return std::ldexp(plain, -515 - static_cast<int>(bits % 32));
    constexpr double kCorners[] = {0.0,
                                   -0.0,
                                   Limits::denorm_min(),
                                   -Limits::min(),
                                   Limits::max(),
                                   Limits::infinity(),
                                   -Limits::infinity(),
                                   Limits::quiet_NaN()};
    // Rare, or every sum of products would be NaN.
    const uint64_t draw = bits % 512;
    if (draw < std::size(kCorners))
        return kCorners[draw];
    const int reach = draw < 16 ? 1070 : 300;
    return std::ldexp(plain, static_cast<int>((bits >> 9) % (2 * reach)) - reach);
}

} // namespace

std::vector<double> randomValues(uint64_t count, Values values, uint32_t stream) {
    std::vector<double> numbers(count);
    for (uint64_t index = 0; index < count; index += 2) {
        const PhiloxBlock block = philox({static_cast<uint32_t>(index), stream, 0, 0}, count);
        numbers[index] = valueFrom(uint64_t{block[0]} << 32 | block[1], values);
        if (index + 1 < count)
            numbers[index + 1] = valueFrom(uint64_t{block[2]} << 32 | block[3], values);
    }
    return numbers;
}

std::vector<double> specialValues() {
    std::vector<double> numbers{Limits::quiet_NaN()};
    for (const double size :
         {0.0, Limits::denorm_min(), Limits::min(), 1e-200, 0.49999999999999994, 0.5, 1.0, 2.0, 2.5, 3.0,
          709.9, 0x1p52 + 1, 0x1p63, 1e200, Limits::max(), Limits::infinity()}) {
        numbers.push_back(size);
        numbers.push_back(-size);
    }
    return numbers;
}

} // namespace pyre
