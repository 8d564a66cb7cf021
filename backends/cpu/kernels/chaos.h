// Several vectors step together, to keep the square-root unit busy, until none of their lanes changes.
#pragma once

#include "backends/cpu/kernels.h"

namespace pyre::cpu {

template <typename Simd>
class Chaos {
public:
    // Counts for each element the steps that the reference takes, not those spent waiting for a neighbour.
    static uint64_t iterate(const ChaosPiece& piece) {
        if (piece.iterations == 0) {
            if (piece.output != piece.input)
                std::copy_n(piece.input, piece.count, piece.output);
            return 0;
        }
        uint64_t steps = piece.count;
        uint64_t i = 0;
        for (; i + kVectors * kLanes <= piece.count; i += kVectors * kLanes)
            steps += settle<kVectors>(piece.input + i, piece.output + i, piece.iterations);
        if (piece.count - i > kLanes)
            steps += settleFew<kVectors>(piece, i);
        else if (piece.count > i)
            steps += settleFew<1>(piece, i);
        return steps;
    }

private:
    using Vector = typename Simd::Vector;
    static constexpr uint64_t kLanes = Simd::kLanes;
    static constexpr uint64_t kVectors = 5;

    static Vector step(Vector x) { return Simd::sqrt(Simd::abs(x) + 1.0) * 0.99999 + 0.00001; }

    // Returns the steps after each element's first: one for every step that changed it, but for the last.
    template <uint64_t Vectors>
    static uint64_t settle(const double* input, double* output, uint64_t iterations) {
        Vector x[Vectors];
        PYRE_UNROLL
        for (uint64_t v = 0; v < Vectors; ++v)
            x[v] = Simd::load(input + v * kLanes);
        uint64_t laterSteps = 0;
        while (true) {
            uint64_t changed = 0;
            PYRE_UNROLL
            for (uint64_t v = 0; v < Vectors; ++v) {
                const Vector next = step(x[v]);
                changed += Simd::countDifferent(next, x[v]);
                x[v] = next;
            }
            if (--iterations == 0 || changed == 0)
                break;
            laterSteps += changed;
        }
        PYRE_UNROLL
        for (uint64_t v = 0; v < Vectors; ++v)
            Simd::store(output + v * kLanes, x[v]);
        return laterSteps;
    }

    // The spare lanes hold infinity, which no step changes.
    template <uint64_t Vectors>
    static uint64_t settleFew(const ChaosPiece& piece, uint64_t first) {
        double padded[Vectors * kLanes];
        std::fill_n(padded, Vectors * kLanes, std::numeric_limits<double>::infinity());
        std::copy(piece.input + first, piece.input + piece.count, padded);
        const uint64_t laterSteps = settle<Vectors>(padded, padded, piece.iterations);
        std::copy_n(padded, piece.count - first, piece.output + first);
        return laterSteps;
    }
};

} // namespace pyre::cpu
