#include "backends/cuda/tensor_probe.h"

#include "runtime/math/philox.h"

#include <array>
#include <bit>

namespace pyre::cuda {
namespace {

// Rows of a and columns of b each keep to one of these biased exponents. Their pairs give ordinary sums,
// subnormal inputs and results, products that underflow to a signed zero, and sums near overflow.
constexpr std::array<uint64_t, 8> kExponents{1023, 1023, 1023, 0, 490, 300, 1530, 2040};

// Built from bits, so that the caller's flush-to-zero mode has no say.
double element(uint32_t matrix, uint64_t line, uint64_t step) {
    const PhiloxBlock words =
        philox({matrix, static_cast<uint32_t>(line), static_cast<uint32_t>(step), 0}, 0);
    const uint64_t signAndFraction = (uint64_t{words[0]} << 32 | words[1]) & 0x800FFFFFFFFFFFFF;
    const uint64_t exponent = kExponents[line % kExponents.size()] + words[2] % 4;
    return std::bit_cast<double>(signAndFraction | exponent << 52);
}

} // namespace

TensorProbe::TensorProbe() : a(kRows * kDepth), b(kDepth * kColumns) {
    for (uint64_t step = 0; step < kDepth; ++step) {
        for (uint64_t row = 0; row < kRows; ++row)
            a[row * kDepth + step] = element(0, row, step);
        for (uint64_t column = 0; column < kColumns; ++column)
            b[step * kColumns + column] = element(1, column, step);
    }
}

MatmulPiece TensorProbe::piece(double* c) const {
    return {kRows,
            kDepth,
            kColumns,
            {.base = a.data(), .stride = kDepth},
            {.base = b.data(), .stride = kColumns},
            {.base = c, .stride = kColumns}};
}

} // namespace pyre::cuda
