// Solves a system only if its solution means something. Two random right-hand sides ride along: their
// residuals show an elimination that has lost the small rows, and their solutions a matrix that may be
// singular. Only then is the inverse made, to tell that from one that is merely badly scaled.
//
// Every step has a fixed order, so the verdict is the same on every machine.
#include "backends/cpu/elimination_solver.h"

#include <random>

namespace pyre {
namespace cpu {
namespace {

constexpr uint64_t kProbes = 2;

// Relative to a row's size times the solution's. A sound elimination leaves about 2^-50.
constexpr double kMostResidual = 0x1p-26;

// A probe's solution is about as large as the condition number, unless the probe happens to be nearly
// orthogonal to the weak direction. The gap between these two makes that too rare to matter.
constexpr double kDoubtfulGrowth = 0x1p32;
constexpr double kMostCondition = 0x1p49;

constexpr int kPowerSteps = 16;

// Four sums side by side, since one would wait for each addition.
template <typename Term>
double sumOf(uint64_t count, Term term) {
    double sums[4] = {};
    uint64_t j = 0;
    for (; j + 4 <= count; j += 4)
        for (uint64_t lane = 0; lane < 4; ++lane)
            sums[lane] += term(j + lane);
    for (; j < count; ++j)
        sums[0] += term(j);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

class CheckedSolver {
public:
    CheckedSolver(const SolvePiece& system, const RunContext& context, Processor& processor)
        : system(system), n(system.n), context(context), processor(processor), rowSizes(n),
          probesB(n * kProbes), probesX(n * kProbes) {
        std::minstd_rand random; // NOLINT(cert-msc*): the same probes each time
        for (uint64_t i = 0; i < n; ++i) {
            const double* row = system.a.row(i);
            rowSizes[i] = std::min(sumOf(n, [&](uint64_t j) { return std::abs(row[j]); }),
                                   std::numeric_limits<double>::max());
            // Room for the growth that is looked for.
            const double size = std::min(rowSizes[i], 0x1p900);
            for (uint64_t probe = 0; probe < kProbes; ++probe)
                probesB[i * kProbes + probe] = size * (static_cast<double>(random()) * 0x1p-30 - 1);
        }
    }

    Verdict run() {
        Verdict verdict = attempt();
        if (verdict.kind != Verdict::Kind::Done && verdict.kind != Verdict::Kind::Cancelled) {
            // Pivots are chosen by size, which means nothing between rows of different scales.
            for (const double size : rowSizes)
                rowExponents.push_back(size > 0 ? -std::ilogb(size) : 0);
            const Verdict scaled = attempt();
            verdict = scaled.kind == verdict.kind ? verdict : scaled;
        }
        const auto isSmall = [](double x) { return std::abs(x) < kDoubtfulGrowth; };
        return verdict.kind != Verdict::Kind::Done || std::ranges::all_of(probesX, isSmall)
                   ? verdict
                   : checkCondition();
    }

private:
    Verdict attempt() {
        const Verdict verdict = eliminate({system,
                                           kProbes,
                                           {.base = probesB.data(), .stride = kProbes},
                                           {.base = probesX.data(), .stride = kProbes},
                                           rowExponents},
                                          context, processor);
        return verdict.kind == Verdict::Kind::Done ? checkResiduals() : verdict;
    }

    Verdict checkResiduals() const {
        std::vector<double> x(n);
        double largest = 1;
        for (uint64_t j = 0; j < n; ++j)
            largest = std::max(largest, std::abs(x[j] = probesX[j * kProbes]));
        for (uint64_t i = 0; i < n; ++i) {
            const double* row = system.a.row(i);
            const double residual =
                sumOf(n, [&](uint64_t j) { return row[j] * x[j]; }) - probesB[i * kProbes];
            if (std::abs(residual) > kMostResidual * rowSizes[i] * largest)
                return {Verdict::Kind::Unstable, i};
        }
        return {};
    }

    // The spectral radius of |inverse| |a| is the least condition number that any scaling of rows and columns
    // gives. For any positive vector, the most that the matrix stretches an element bounds it from above.
    Verdict checkCondition() const {
        std::vector<double> scales(n * n), inverse(n * n);
        for (uint64_t i = 0; i < n; ++i)
            scales[i * n + i] = rowSizes[i]; // keeps the inverse within range
        const SolvePiece inversion{
            n, n, system.a, {.base = scales.data(), .stride = n}, {.base = inverse.data(), .stride = n}};
        const Verdict verdict =
            eliminate({.system = inversion, .rowExponents = rowExponents}, context, processor);
        if (verdict.kind != Verdict::Kind::Done)
            return verdict.kind == Verdict::Kind::Cancelled ? verdict
                                                            : Verdict{Verdict::Kind::NearlySingular};
        std::vector<double> vector(n, 1.0), halfway(n);
        for (int step = 0; step < kPowerSteps; ++step) {
            for (uint64_t i = 0; i < n; ++i) {
                const double* row = system.a.row(i);
                halfway[i] = sumOf(n, [&](uint64_t j) { return std::abs(row[j]) / rowSizes[i] * vector[j]; });
            }
            bool isBounded = true;
            for (uint64_t i = 0; i < n; ++i) {
                const double next =
                    sumOf(n, [&](uint64_t j) { return std::abs(inverse[i * n + j]) * halfway[j]; });
                isBounded = isBounded && next < kMostCondition * vector[i];
                vector[i] = next;
            }
            if (isBounded)
                return {};
            const double largest = std::ranges::max(vector);
            for (double& element : vector)
                element /= largest;
        }
        return {Verdict::Kind::NearlySingular};
    }

    const SolvePiece& system;
    const uint64_t n;
    const RunContext& context;
    Processor& processor;
    std::vector<double> rowSizes; // the sum of each row's magnitudes
    std::vector<double> probesB, probesX;
    std::vector<int> rowExponents;
};

} // namespace
} // namespace cpu

PieceResult cpu::compute(const SolvePiece& piece, const RunContext& context, Processor& processor) {
    return resultOf(CheckedSolver(piece, context, processor).run());
}

} // namespace pyre
