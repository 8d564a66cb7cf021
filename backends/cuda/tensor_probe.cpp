// A product that tells a chain of fused multiply-adds from what a tensor core might do instead: add in
// another order, round twice or not at all, flush subnormals, or lose the sign of a zero.
#include "backends/cuda/engine.h"
#include "backends/gpu/session.h"
#include "runtime/math/philox.h"

#include <array>
#include <bit>
#include <cstring>

namespace pyre::cuda {
namespace {

// One block, with work for each of its warps. k is whole tiles, so every step is the tensor cores'.
constexpr uint64_t kRows = 80, kDepth = 32, kColumns = 40;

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

bool Engine::givesSameBits(const Kernel& fma, const Kernel& tensor) {
    std::vector<double> a(kRows * kDepth), b(kDepth * kColumns);
    for (uint64_t step = 0; step < kDepth; ++step) {
        for (uint64_t row = 0; row < kRows; ++row)
            a[row * kDepth + step] = element(0, row, step);
        for (uint64_t column = 0; column < kColumns; ++column)
            b[step * kColumns + column] = element(1, column, step);
    }
    gpu::Session session(*this);
    const auto productBy = [&](const Kernel& kernel) {
        matmul = kernel;
        std::vector<double> c(kRows * kColumns);
        const MatmulPiece piece{kRows,
                                kDepth,
                                kColumns,
                                {.base = a.data(), .stride = kDepth},
                                {.base = b.data(), .stride = kColumns},
                                {.base = c.data(), .stride = kColumns}};
        session.run({}, [&] { gpu::runMatmul(session, piece); });
        return c;
    };
    const std::vector<double> expected = productBy(fma), found = productBy(tensor);
    session.workspace.freeAll();
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are the question
    return std::memcmp(expected.data(), found.data(), found.size() * sizeof(double)) == 0;
}

} // namespace pyre::cuda
