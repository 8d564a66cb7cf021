#pragma once

#include "runtime/operations/operation.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace pyre {

// The chaos map contracts to a fixed point within so many steps, where every kernel stops.
constexpr uint64_t kChaosSettlingSteps = 42;

// Takes each element so many times through one fixed map.
struct ChaosPiece {
    static constexpr Operation kOperation{.name = "chaos",
                                          .rateUnit = "steps/s",
                                          .mostDepth = kChaosSettlingSteps,
                                          .numbersPerItem = 2,
                                          .runsOnGpus = true,
                                          .resumable = true};

    const double* input = nullptr;
    double* output = nullptr; // may equal input
    uint64_t count = 0;
    uint64_t iterations = 0;

    Grid grid() const { return {count, std::clamp<uint64_t>(iterations, 1, kChaosSettlingSteps)}; }
    ChaosPiece part(const Region& at) const { return {input + at.row, output + at.row, at.rows, iterations}; }

    Operands operands() const { return {1, {.base = input, .stride = 1}, {}, {.base = output, .stride = 1}}; }
    ChaosPiece with(const Operands& moved) const {
        return {moved.byRow.base, moved.output.base, count, iterations};
    }

    PieceResult reference() const {
        PieceResult result;
        for (uint64_t i = 0; i < count; ++i) {
            double x = input[i];
            for (uint64_t step = 0; step < iterations; ++step) {
                const double before = x;
                x = std::sqrt(std::fabs(x) + 1.0) * 0.99999 + 0.00001;
                ++result.steps;
                if (std::bit_cast<uint64_t>(x) == std::bit_cast<uint64_t>(before))
                    break;
            }
            output[i] = x;
        }
        return result;
    }
};

} // namespace pyre
