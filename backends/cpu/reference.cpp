// The plain loops that define each result. Every tuned kernel and every device is judged against them.
#include "runtime/backend/backend.h"
#include "runtime/math/philox.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace pyre {
namespace {

PieceResult reference(const MatmulPiece& piece) {
    for (uint64_t i = 0; i < piece.m; ++i) {
        const double* a = piece.a.row(i);
        double* c = piece.c.row(i);
        std::fill_n(c, piece.n, 0.0);
        for (uint64_t p = 0; p < piece.k; ++p) {
            const double* b = piece.b.row(p);
            for (uint64_t j = 0; j < piece.n; ++j)
                c[j] = std::fma(a[p], b[j], c[j]);
        }
    }
    return {};
}

PieceResult reference(const ChaosPiece& piece) {
    PieceResult result;
    for (uint64_t i = 0; i < piece.count; ++i) {
        double x = piece.input[i];
        for (uint64_t step = 0; step < piece.iterations; ++step) {
            const double before = x;
            x = std::sqrt(std::fabs(x) + 1.0) * 0.99999 + 0.00001;
            ++result.steps;
            if (std::bit_cast<uint64_t>(x) == std::bit_cast<uint64_t>(before))
                break;
        }
        piece.output[i] = x;
    }
    return result;
}

PieceResult reference(const MonteCarloPiece& piece) {
    PieceResult result;
    for (uint64_t i = 0; i < piece.count; ++i) {
        const uint64_t sample = piece.first + i;
        const uint64_t pair = sample / 2;
        const PhiloxBlock words =
            philox({static_cast<uint32_t>(pair), static_cast<uint32_t>(pair >> 32), 0, 0}, piece.seed);
        const size_t word = sample % 2 * 2;
        result.risky += uint64_t{words[word]} * words[word + 1] > piece.bound;
    }
    return result;
}

} // namespace

PieceResult runReference(const Piece& piece) {
    return std::visit([](const auto& operation) { return reference(operation); }, piece);
}

} // namespace pyre
