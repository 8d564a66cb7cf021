// What the two factorisations share. Multipliers are stored negated, so that nearly all their work is matrix
// products that go on from the value in c. Each element's chain then ascends however the work is cut.
#pragma once

#include "backends/cpu/operations.h"
#include "backends/cpu/team.h"
#include "runtime/backend/backend.h"

namespace pyre::cpu {

using Matrix = MatrixView<double>;

struct Interval {
    uint64_t first = 0;
    uint64_t end = 0;

    uint64_t size() const { return end - first; }
    uint64_t parts(uint64_t longest) const { return divideRoundingUp(size(), longest); }
    Interval part(uint64_t index, uint64_t longest) const {
        return {first + index * longest, std::min(first + (index + 1) * longest, end)};
    }
    Interval lowerHalf() const { return {first, first + size() / 2}; }
    Interval upperHalf() const { return {first + size() / 2, end}; }
};

// One thread's operations on blocks of a matrix.
struct Eliminator {
    Matrix matrix;
    Processor& processor;
    Worker& worker;

    // Element (i, j) gains (i, p) * (p, j) for each p of `pivots`.
    void update(Interval rows, Interval pivots, Interval columns) const {
        const auto block = [&](Interval down, Interval across) {
            const Matrix part = matrix.from(down.first, across.first);
            return MatrixView<const double>{part.table, part.firstColumn, part.base, part.stride};
        };
        if (rows.size() > 0 && pivots.size() > 0 && columns.size() > 0)
            continueProduct({rows.size(), pivots.size(), columns.size(), block(rows, pivots),
                             block(pivots, columns), matrix.from(rows.first, columns.first)},
                            processor, worker);
    }

    // Updates each row by those before it in `rows`, and then calls finish(row).
    template <typename Finish>
    void substitute(Interval rows, Interval columns, const Finish& finish) const {
        if (rows.size() == 1)
            finish(rows.first);
        if (rows.size() < 2)
            return;
        substitute(rows.lowerHalf(), columns, finish);
        update(rows.upperHalf(), rows.lowerHalf(), columns);
        substitute(rows.upperHalf(), columns, finish);
    }
};

// Element (j, i) of `to` becomes change(element (i, j) of `from`).
template <typename From, typename To, typename Change>
void copyTransposed(const From& from, Interval rows, Interval columns, const To& to, const Change& change) {
    constexpr uint64_t kBand = 8; // a cache line of each row that is written
    uint64_t i = rows.first;
    for (; i + kBand <= rows.end; i += kBand) {
        const double* band[kBand];
        for (uint64_t r = 0; r < kBand; ++r)
            band[r] = from.row(i + r);
        for (uint64_t j = columns.first; j < columns.end; ++j) {
            double* line = to.row(j) + i;
            for (uint64_t r = 0; r < kBand; ++r)
                line[r] = change(band[r][j]);
        }
    }
    for (; i < rows.end; ++i) {
        for (uint64_t j = columns.first; j < columns.end; ++j)
            to.row(j)[i] = change(from.row(i)[j]);
    }
}

// Runs the stages of one factorisation, each on a team, and reports them as one piece of work.
class Stages final : Watcher {
public:
    // Work is counted in multiply-adds.
    Stages(const RunContext& context, double totalWork) : context(context), totalWork(totalWork) {}

    unsigned threads() const { return context.threads; }
    bool cancelled() const { return stopped; }

    // Does nothing once a stage has been cancelled.
    template <typename Body>
    void run(uint64_t tasks, double work, const Body& body) {
        constexpr double kLeastWorkPerThread = 1 << 18;
        stageWork = work;
        const double threads = std::clamp<double>(work / kLeastWorkPerThread, 1, context.threads);
        const RunContext own{context.callId, static_cast<unsigned>(threads), this};
        stopped = stopped || !keepGoing(0) || Team(own, work).run(tasks, body) == PieceStatus::Cancelled;
        workDone += work;
    }

private:
    bool keepGoing(double fraction) override {
        return !context.watcher ||
               context.watcher->keepGoing(std::min((workDone + fraction * stageWork) / totalWork, 1.0));
    }

    const RunContext& context;
    double totalWork;
    double workDone = 0;
    double stageWork = 0;
    bool stopped = false;
};

// Moving an element to or from memory takes about as long as so many multiply-adds.
constexpr double kWorkPerMove = 16;

inline double workOf(uint64_t rows, uint64_t columns, double each) {
    return static_cast<double>(rows) * static_cast<double>(columns) * each;
}

} // namespace pyre::cpu
