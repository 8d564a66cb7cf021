// Gaussian elimination on a copy of a with b beside it. Rows are exchanged in a table of pointers. Pivots are
// found a panel of columns at a time, by one thread, while the others still apply the panel before.
#include "backends/cpu/elimination_solver.h"

#include <functional>

namespace pyre::cpu {
namespace {

constexpr uint64_t kPanelColumns = 128;
constexpr uint64_t kRowsPerMove = 64;
constexpr uint64_t kLineElements = 8;

// For each row of the matrix: the share of the terms behind a pivot that may be rounding.
constexpr double kNoisePerRow = 0x1p-52;

// Its rows start on cache lines, and not all in the same set of the cache.
class Scratch {
public:
    Scratch(uint64_t rows, uint64_t stride)
        : stride(stride), memory(std::make_unique_for_overwrite<double[]>(rows * stride + kLineElements)) {}

    static uint64_t strideFor(uint64_t columns) {
        return (divideRoundingUp(columns, kLineElements) | 1) * kLineElements;
    }

    Matrix matrix() const {
        const uint64_t offset = -reinterpret_cast<uintptr_t>(memory.get()) / sizeof(double) % kLineElements;
        return {.base = memory.get() + offset, .stride = stride};
    }

private:
    uint64_t stride;
    std::unique_ptr<double[]> memory;
};

// Factors a panel that is held transposed, so that searches and vectors run along its columns.
struct Panel {
    Eliminator transposed;
    uint64_t width;
    uint64_t height;
    double** order; // of the matrix's rows, from the panel's first

    void factor(Interval pivots) const {
        if (pivots.size() == 1)
            return choosePivot(pivots.first);
        const Interval done = pivots.lowerHalf();
        factor(done);
        substituteAcross(pivots.upperHalf(), done);
        transposed.update(pivots.upperHalf(), done, {done.end, height});
        factor(pivots.upperHalf());
    }

    void substituteAcross(Interval columns, Interval pivots) const {
        if (pivots.size() < 2)
            return;
        substituteAcross(columns, pivots.lowerHalf());
        transposed.update(columns, pivots.lowerHalf(), pivots.upperHalf());
        substituteAcross(columns, pivots.upperHalf());
    }

    void choosePivot(uint64_t j) const {
        double* column = transposed.matrix.row(j);
        uint64_t best = j;
        double largest = std::abs(column[j]);
        for (uint64_t i = j + 1; i < height; ++i) {
            if (std::abs(column[i]) > largest) [[unlikely]] {
                largest = std::abs(column[i]);
                best = i;
            }
        }
        std::swap(order[j], order[best]);
        for (uint64_t other = 0; other < width; ++other)
            std::swap(transposed.matrix.row(other)[j], transposed.matrix.row(other)[best]);
        // A pivot of 0 is reported when all are checked.
        const double divisor = largest == 0 ? 1 : -column[j];
        for (uint64_t i = j + 1; i < height; ++i)
            column[i] /= divisor;
    }
};

class Solver {
public:
    Solver(const Elimination& problem, const RunContext& context, Processor& processor)
        : problem(problem), system(problem.system), n(system.n), width(n + system.columns + problem.probes),
          processor(processor),
          stages(context, workOf(n, n, static_cast<double>(n) / 3 + static_cast<double>(system.columns)) +
                              workOf(n, width, kWorkPerMove)),
          copy(n, Scratch::strideFor(width)), panel(std::min(n, kPanelColumns), Scratch::strideFor(n)),
          rows(n) {}

    Verdict run() {
        load();
        for (Interval pivots; pivots.first < n && !stages.cancelled();) {
            const Interval next{pivots.end, std::min(pivots.end + kPanelColumns, n)};
            step(pivots, next);
            pivots = next;
        }
        if (stages.cancelled())
            return {Verdict::Kind::Cancelled};
        if (const Verdict verdict = checkPivots(); verdict.kind != Verdict::Kind::Done)
            return verdict;
        const Interval all{0, width - n};
        const uint64_t strip = processor.kernels.packed.panelColumns;
        stages.run(all.parts(strip), workOf(n, n, static_cast<double>(system.columns) / 2),
                   [&](uint64_t task, Worker& worker) { substituteBack(all.part(task, strip), worker); });
        return stages.cancelled() ? Verdict{Verdict::Kind::Cancelled} : checkSolution();
    }

private:
    Matrix matrix() const { return {.table = rows.data()}; }

    double& unknown(uint64_t row, uint64_t column) const {
        return column < system.columns ? system.x.row(row)[column]
                                       : problem.probesX.row(row)[column - system.columns];
    }

    void load() {
        const Interval all{0, n};
        stages.run(all.parts(kRowsPerMove), workOf(n, width, kWorkPerMove), [&](uint64_t task, Worker&) {
            const Interval band = all.part(task, kRowsPerMove);
            for (uint64_t i = band.first; i < band.end; ++i) {
                rows[i] = copy.matrix().row(i);
                std::copy_n(system.b.row(i), system.columns, std::copy_n(system.a.row(i), n, rows[i]));
                std::copy_n(problem.probesB.row(i), problem.probes, rows[i] + n + system.columns);
                for (uint64_t j = 0; !problem.rowExponents.empty() && j < width; ++j)
                    rows[i][j] = std::ldexp(rows[i][j], problem.rowExponents[i]);
            }
        });
    }

    // Applies `pivots` to every column after them, and finds the `next` ones.
    void step(Interval pivots, Interval next) {
        constexpr uint64_t kUnit = 32;
        const Interval below{pivots.end, n};
        const Interval rest{next.end, width};
        const uint64_t share =
            kUnit * std::clamp<uint64_t>(rest.size() / (3 * kUnit * stages.threads()), 2, 8);
        std::vector<double*> reordered = rows;
        const double work = workOf(n - pivots.first, width - pivots.end, static_cast<double>(pivots.size()));
        stages.run(1 + rest.parts(share), work, [&](uint64_t task, Worker& worker) {
            const Eliminator eliminator{matrix(), processor, worker};
            const Interval columns = task == 0 ? next : rest.part(task - 1, share);
            eliminator.substitute(pivots, columns, [](uint64_t) {});
            eliminator.update(below, pivots, columns);
            if (task == 0 && next.size() > 0)
                factorPanel(next, reordered.data(), worker);
        });
        rows = std::move(reordered);
    }

    void factorPanel(Interval pivots, double** order, Worker& worker) const {
        const Interval down{0, n - pivots.first};
        const Interval across{0, pivots.size()};
        const Matrix inPlace = Matrix{.table = order}.from(pivots.first, pivots.first);
        copyTransposed(inPlace, down, across, panel.matrix(), std::identity());
        Panel{{panel.matrix(), processor, worker}, across.end, down.end, order + pivots.first}.factor(across);
        for (uint64_t band = 0; band < down.parts(kRowsPerMove); ++band)
            copyTransposed(panel.matrix(), across, down.part(band, kRowsPerMove), inPlace, std::identity());
    }

    // No multiplier is above 1, so a column's sum bounds the terms behind its pivot, and few need a closer
    // look.
    Verdict checkPivots() const {
        const double noise = static_cast<double>(n) * kNoisePerRow;
        std::vector<double> bounds(n);
        for (uint64_t i = 0; i < n; ++i) {
            const double pivot = std::abs(rows[i][i]);
            if (!std::isfinite(pivot))
                return {Verdict::Kind::NotFinite, i};
            if (pivot <= bounds[i]) {
                double rounding = 0;
                for (uint64_t p = 0; p < i; ++p)
                    rounding += noise * std::abs(rows[i][p] * rows[p][i]);
                if (pivot <= rounding)
                    return {Verdict::Kind::Singular, i};
            }
            for (uint64_t j = i + 1; j < n; ++j)
                bounds[j] += noise * std::abs(rows[i][j]);
        }
        return {};
    }

    // A chain that ascends starts with the unknown that was found last, so rows cannot be taken together.
    void substituteBack(Interval columns, Worker& worker) const {
        const Scratch packed(n, processor.kernels.packed.panelColumns);
        const Matrix negated = packed.matrix();
        std::fill(negated.row(0), negated.row(n), 0.0);
        for (uint64_t known = 0; known < n && worker.advance(known * columns.size()); ++known) {
            const uint64_t i = n - 1 - known;
            double* chains = rows[i] + n + columns.first;
            if (known > 0)
                processor.kernels.packed.multiply(
                    {1, known, columns.size(), {.base = rows[i] + i + 1}, {}, {.base = chains}},
                    negated.row(i + 1), true);
            for (uint64_t j = 0; j < columns.size(); ++j)
                negated.row(i)[j] = -(unknown(i, columns.first + j) = chains[j] / rows[i][i]);
        }
    }

    Verdict checkSolution() const {
        for (uint64_t i = n; i-- > 0;) {
            const double* row = system.x.row(i);
            if (!std::all_of(row, row + system.columns, [](double x) { return std::isfinite(x); }))
                return {Verdict::Kind::NotFinite, i};
        }
        return {};
    }

    const Elimination& problem;
    const SolvePiece& system;
    const uint64_t n;
    const uint64_t width;
    Processor& processor;
    Stages stages;
    const Scratch copy;
    const Scratch panel;
    std::vector<double*> rows;
};

} // namespace

Verdict eliminate(const Elimination& problem, const RunContext& context, Processor& processor) {
    return Solver(problem, context, processor).run();
}

} // namespace pyre::cpu
