#include "runtime/exercise/exercise.h"

#include "runtime/support/text.h"

#include <cmath>

namespace pyre {

namespace {

const char* remarkOn(Values values) {
    return values == Values::Plain ? "" : values == Values::Tiny ? ", tiny values" : ", wild values";
}

template <typename Element>
std::vector<Element*> rowsOf(Element* base, uint64_t rows, uint64_t stride) {
    std::vector<Element*> table(rows);
    for (uint64_t row = 0; row < rows; ++row)
        table[row] = base + row * stride;
    return table;
}

} // namespace

Exercise Exercise::matmul(uint64_t m, uint64_t k, uint64_t n, Values values, bool rowTables) {
    Exercise exercise(Work::matmul(m, k, n), text("{}x{}x{}{}", m, k, n, remarkOn(values)));
    exercise.left = randomValues(m * k, values, 0);
    exercise.right = randomValues(k * n, values, 1);
    exercise.rowTables = rowTables;
    return exercise;
}

Exercise Exercise::chaos(uint64_t count, uint64_t iterations, Values values, bool inPlace) {
    Exercise exercise(Work::chaos(count, iterations),
                      text("{}x{}{}{}", count, iterations, remarkOn(values), inPlace ? ", in place" : ""));
    exercise.left = randomValues(count, values, 2);
    exercise.iterations = iterations;
    exercise.inPlace = inPlace;
    return exercise;
}

Exercise Exercise::monteCarlo(uint64_t first, uint64_t count, double threshold, uint64_t seed) {
    Exercise exercise(Work::monteCarlo(count),
                      text("{}{}, threshold {}", count, first ? text(" from {}", first) : "", threshold));
    exercise.samples = {first, count, static_cast<uint64_t>(std::ldexp(threshold, 64)), seed};
    exercise.threshold = threshold;
    return exercise;
}

Exercise Exercise::of(const Work& work) {
    if (work.op == Op::Matmul)
        return matmul(work.rows, work.depth, work.columns);
    if (work.op == Op::Chaos)
        return chaos(work.rows, work.depth == kChaosSettlingSteps ? 1000 : work.depth);
    return monteCarlo(0, work.rows, 0.75, 42);
}

Piece Exercise::pieceFor(uint64_t row, uint64_t rows, const double* input, double* result) {
    if (size.op == Op::Chaos)
        return ChaosPiece{input + row, result, rows, iterations};
    return MatmulPiece{rows,
                       size.depth,
                       size.columns,
                       {.base = input + row * size.depth, .stride = size.depth},
                       {.base = right.data(), .stride = size.columns},
                       {.base = result, .stride = size.columns}};
}

Piece Exercise::prepare() {
    if (size.op == Op::MonteCarlo)
        return samples;
    output.assign(size.rows * size.columns + 2 * kGuardLength, kUnwritten);
    double* result = output.data() + kGuardLength;
    if (inPlace)
        std::copy(left.begin(), left.end(), result);
    if (!rowTables)
        return pieceFor(0, size.rows, inPlace ? result : left.data(), result);
    leftRows = rowsOf<const double>(left.data(), size.rows, size.depth);
    rightRows = rowsOf<const double>(right.data(), size.depth, size.columns);
    outputRows = rowsOf(result, size.rows, size.columns);
    return MatmulPiece{size.rows,         size.depth,         size.columns,
                       {leftRows.data()}, {rightRows.data()}, {outputRows.data()}};
}

std::string Exercise::countMismatch(uint64_t risky, double mostUnits) {
    if (size.units() > mostUnits) {
        const double chance = threshold > 0 ? 1 - threshold + threshold * std::log(threshold) : 1;
        const double mean = size.units() * chance;
        if (std::abs(static_cast<double>(risky) - mean) <= 7 * std::sqrt(mean) + 1)
            return {};
        return text("{} samples are risky, not about {:.0f}", risky, mean);
    }
    if (!expectedRisky)
        expectedRisky = runReference(samples).risky;
    return risky == *expectedRisky ? "" : text("{} samples are risky, not {}", risky, *expectedRisky);
}

std::string Exercise::mismatch(const PieceResult& result, double mostUnits) {
    if (size.op == Op::MonteCarlo)
        return countMismatch(result.risky, mostUnits);
    for (size_t index = 0; index < kGuardLength; ++index) {
        if (output[index] != kUnwritten || output[output.size() - 1 - index] != kUnwritten)
            return "it wrote outside its output";
    }
    const auto stride = static_cast<uint64_t>(std::max(1.0, std::ceil(size.units() / mostUnits)));
    if (stride != expectedStride) {
        expected.resize((size.rows + stride - 1) / stride * size.columns);
        const uint64_t together = stride == 1 ? size.rows : 1;
        for (uint64_t row = 0; row < size.rows; row += stride * together)
            runReference(pieceFor(row, together, left.data(), &expected[row / stride * size.columns]));
        expectedStride = stride;
    }
    for (uint64_t index = 0; index < expected.size(); ++index) {
        const uint64_t row = index / size.columns * stride;
        const uint64_t column = index % size.columns;
        const double found = output[kGuardLength + row * size.columns + column];
        if (!sameBits(found, expected[index])) {
            return text("{} is {:a}, not {:a}",
                        size.op == Op::Matmul ? text("c[{}][{}]", row, column) : text("element {}", row),
                        found, expected[index]);
        }
    }
    return {};
}

} // namespace pyre
