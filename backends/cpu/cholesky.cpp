// The work is done in the result's own rows. The upper triangle becomes the transposed factor, so that
// vectors run along rows, and the lower one takes the negated factor as it is found.
#include "backends/cpu/elimination.h"

#include <functional>

namespace pyre {
namespace cpu {
namespace {

constexpr uint64_t kPivotsAtOnce = 192;
constexpr uint64_t kTaskColumns = 128;
constexpr uint64_t kTaskRows = 1020;
constexpr uint64_t kRowsPerMove = 64;

// For each row of the matrix, and relative to its diagonal. A pivot up to the first is only rounding.
// Dropping it may change an element by the second, which is also what the diagonal grows by at the second
// try.
constexpr double kNoisePerRow = 0x1p-50;
constexpr double kSlackPerRow = 0x1p-46;

class Cholesky {
public:
    Cholesky(const CholeskyPiece& problem, const RunContext& context, Processor& processor)
        : n(problem.n), a(problem.a), matrix(problem.factor), processor(processor),
          stages(context, workOf(n, n, static_cast<double>(n) / 6 + 2 * kWorkPerMove)),
          noise(static_cast<double>(n) * kNoisePerRow), slack(static_cast<double>(n) * kSlackPerRow),
          scales(n) {
        for (uint64_t i = 0; i < n; ++i)
            scales[i] = std::sqrt(std::abs(a.row(i)[i]));
    }

    Verdict run() {
        factor(0);
        // Without pivoting, rounding can swamp the small pivots of a matrix of low rank.
        if (flawedRow < n)
            factor(slack);
        if (flawedRow < n && !stages.cancelled())
            return {Verdict::Kind::NotSemidefinite, flawedRow};
        forEachBand([&](Interval band) {
            for (uint64_t i = band.first; i < band.end; ++i) {
                double* row = matrix.row(i);
                std::transform(row, row + i, row, std::negate());
                std::fill(row + i + 1, row + n, 0.0);
            }
        });
        return {stages.cancelled() ? Verdict::Kind::Cancelled : Verdict::Kind::Done};
    }

private:
    template <typename Visit>
    void forEachBand(const Visit& visit) {
        const Interval all{0, n};
        stages.run(all.parts(kRowsPerMove), workOf(n, n, kWorkPerMove),
                   [&](uint64_t task, Worker&) { visit(all.part(task, kRowsPerMove)); });
    }

    void factor(double growth) {
        flawedRow = n;
        forEachBand([&](Interval band) { load(band, growth); });
        // Rows before a flawed one go on, so that the lowest is found however the work is cut.
        for (uint64_t first = 0; first < flawedRow && !stages.cancelled(); first += kPivotsAtOnce)
            step({first, std::min(first + kPivotsAtOnce, n)});
    }

    void load(Interval band, double growth) {
        copyTransposed(a, {band.end, n}, band, matrix, std::identity());
        for (uint64_t j = band.first; j < band.end; ++j) {
            double* row = matrix.row(j);
            std::fill(row, row + j, 0.0);
            for (uint64_t i = j; i < band.end; ++i)
                row[i] = a.row(i)[j];
            row[j] *= 1 + growth;
        }
    }

    void step(Interval pivots) {
        const Interval rest{pivots.end, n};
        const auto depth = static_cast<double>(pivots.size());
        stages.run(1, depth * depth * depth / 6,
                   [&](uint64_t, Worker& worker) { factorBlock({matrix, processor, worker}, pivots); });
        const uint64_t across = rest.parts(kTaskColumns);
        stages.run(across, workOf(pivots.size(), rest.size(), depth / 2), [&](uint64_t task, Worker& worker) {
            finishRows({matrix, processor, worker}, pivots, rest.part(task, kTaskColumns));
        });
        // The tallest columns come first. What a task spills below the diagonal is overwritten later.
        const uint64_t down = rest.parts(kTaskRows);
        stages.run(across * down, workOf(rest.size(), rest.size(), depth / 2),
                   [&](uint64_t task, Worker& worker) {
                       const Interval columns = rest.part(across - 1 - task / down, kTaskColumns);
                       const Interval rows{rest.first, columns.end};
                       if (task % down < rows.parts(kTaskRows))
                           Eliminator{matrix, processor, worker}.update(rows.part(task % down, kTaskRows),
                                                                        pivots, columns);
                   });
    }

    void factorBlock(const Eliminator& eliminator, Interval pivots) {
        if (pivots.size() == 1)
            return takeRoot(pivots.first);
        factorBlock(eliminator, pivots.lowerHalf());
        finishRows(eliminator, pivots.lowerHalf(), pivots.upperHalf());
        eliminator.update(pivots.upperHalf(), pivots.lowerHalf(), pivots.upperHalf());
        factorBlock(eliminator, pivots.upperHalf());
    }

    void takeRoot(uint64_t j) {
        double& pivot = matrix.row(j)[j];
        const double diagonal = a.row(j)[j];
        if (!std::isfinite(pivot) || pivot < -slack * diagonal)
            noteFlaw(j);
        pivot = pivot > noise * diagonal ? std::sqrt(pivot) : 0;
    }

    void finishRows(const Eliminator& eliminator, Interval pivots, Interval columns) {
        eliminator.substitute(pivots, columns, [&](uint64_t j) {
            double* row = matrix.row(j);
            const double root = row[j];
            if (root == 0)
                return dropRow(j, columns);
            for (uint64_t i = columns.first; i < columns.end; ++i)
                row[i] /= root;
        });
        copyTransposed(matrix, pivots, columns, matrix, std::negate());
    }

    void dropRow(uint64_t j, Interval columns) {
        double* row = matrix.row(j);
        for (uint64_t i = columns.first; i < columns.end; ++i) {
            if (!(std::abs(row[i]) <= slack * scales[i] * scales[j]))
                noteFlaw(i);
            row[i] = 0;
        }
    }

    void noteFlaw(uint64_t row) {
        uint64_t lowest = flawedRow;
        while (row < lowest && !flawedRow.compare_exchange_weak(lowest, row)) {
        }
    }

    const uint64_t n;
    const MatrixView<const double> a;
    const Matrix matrix;
    Processor& processor;
    Stages stages;
    const double noise;
    const double slack;
    std::vector<double> scales; // the roots of a's diagonal
    std::atomic<uint64_t> flawedRow = 0;
};

} // namespace
} // namespace cpu

PieceResult cpu::compute(const CholeskyPiece& piece, const RunContext& context, Processor& processor) {
    return resultOf(Cholesky(piece, context, processor).run());
}

} // namespace pyre
