#include "runtime/math/generic/sobol.h"

namespace pyre::math {

namespace {

constexpr uint16_t kJoeKuo[] = {
#include "runtime/math/joe_kuo.inc"
};

std::vector<uint64_t> makeDirections() {
    std::vector<uint64_t> table(kSobolDimensions / 2 * kSobolDigits);
    const uint16_t* next = kJoeKuo;
    for (uint64_t dimension = 0; dimension < kSobolDimensions; ++dimension) {
        // The odd numbers m of Sobol's recurrence. Those of the first dimension are all 1.
        std::array<uint64_t, kSobolDigits> m{};
        const uint64_t polynomial = dimension == 0 ? 0 : *next++;
        const uint64_t degree = dimension == 0 ? kSobolDigits : std::bit_width(polynomial) - 1;
        for (uint64_t bit = 0; bit < kSobolDigits; ++bit) {
            m[bit] = bit >= degree ? m[bit - degree] : dimension == 0 ? 1 : *next++;
            for (uint64_t back = 1; bit >= degree && back <= degree; ++back)
                m[bit] ^= (polynomial >> (degree - back) & 1) * (m[bit - back] << back);
            table[dimension / 2 * kSobolDigits + bit] |= reverseHalves(m[bit] << (kSobolDigits - 1 - bit))
                                                         << (dimension % 2 * 32);
        }
    }
    return table;
}

} // namespace

// Never destroyed, since a compiler's thread may still read it at exit.
const std::vector<uint64_t>& sobolDirections() {
    static const auto* const table = new std::vector<uint64_t>(makeDirections());
    return *table;
}

} // namespace pyre::math
