// Judges any device against the reference, bit for bit, with guard data around all that it may write.
// Each check returns what it found wrong, or nothing.
#pragma once

#include "runtime/backend/backend.h"
#include "tests/backends/conformance/fenced_array.h"

#include <string>
#include <vector>

namespace test {

// Unlike empty(), a comparison with this prints the problem when it fails.
inline const std::string kNoProblem;

enum class Values {
    Ordinary,     // within (-1, 1), with every bit of the significand in use
    Coarse,       // few bits, far apart, and zeros of both signs: exact ties and cancellations abound
    Underflowing, // products about the smallest subnormal, so that chains end at -0 too
    Wide,         // exponents from the whole range
    Special,      // ordinary, with a few zeros, subnormals, largest numbers, infinities and NaNs
    Short,        // ordinary, with so few bits that only sums are rounded
};

constexpr Values kAllValues[] = {Values::Ordinary, Values::Coarse,  Values::Underflowing,
                                 Values::Wide,     Values::Special, Values::Short};
constexpr uint64_t kEdgeMatrixSizes[] = {1, 2, 7, 15, 16, 17, 63, 64, 65, 100, 129, 511, 513};
constexpr uint64_t kEdgeArraySizes[] = {0, 1, 3, 1023, 1024, 1025, 262143, 262145, 1000003};

std::vector<double> makeValues(Values values, size_t count, uint64_t seed);

// Any two NaNs count as the same.
bool sameBits(double a, double b);

enum class Layout { Strided, Table };

// Rows with guard data before each. In a table they lie in reverse order.
class GuardedMatrix {
public:
    GuardedMatrix(uint64_t rows, uint64_t columns, Layout layout);

    void assign(const std::vector<double>& values);
    pyre::MatrixView<double> view() const;
    pyre::MatrixView<const double> readOnlyView() const;
    // Compares the guard data too.
    std::string differenceFrom(const GuardedMatrix& expected) const;

private:
    uint64_t rows;
    uint64_t columns;
    FencedArray storage;
    std::vector<double*> table;
};

class MatmulProblem {
public:
    MatmulProblem(uint64_t m, uint64_t k, uint64_t n, Values values = Values::Ordinary,
                  Layout layout = Layout::Strided);

    pyre::MatmulPiece pieceInto(const GuardedMatrix& c) const;
    GuardedMatrix blankResult() const { return {m, n, layout}; }
    std::string checkResult(const GuardedMatrix& c) const;
    std::string check(pyre::Device& device, const pyre::RunContext& context = {}) const;

private:
    uint64_t m, k, n;
    Values values;
    Layout layout;
    GuardedMatrix a, b, expected;
};

class ChaosProblem {
public:
    ChaosProblem(uint64_t count, uint64_t iterations, Values values = Values::Special);

    // Both in place and into another array.
    std::string check(pyre::Device& device, const pyre::RunContext& context = {}) const;
    // However the run ends, what it calls finished is, and the rest is untouched.
    std::string checkInPlace(pyre::Device& device, const pyre::RunContext& context,
                             pyre::PieceResult& result) const;
    // The same, for a run that must end with `status`.
    std::string checkInterrupted(pyre::Device& device, const pyre::RunContext& context,
                                 pyre::PieceStatus status) const;

private:
    uint64_t count;
    uint64_t iterations;
    std::vector<double> input;
    GuardedMatrix expected;
    uint64_t steps;
};

std::string checkMonteCarlo(pyre::Device& device, const pyre::MonteCarloPiece& piece,
                            const pyre::RunContext& context = {});

// Odd starts and counts, carries into the counter's high word, extreme bounds and wide seeds.
std::vector<pyre::MonteCarloPiece> edgeMonteCarloPieces();

// Stops a piece at the given look, and keeps the fractions that it was shown.
class StoppingWatcher final : public pyre::Watcher {
public:
    explicit StoppingWatcher(size_t lastLook = SIZE_MAX) : lastLook(lastLook) {}

    bool keepGoing(double fraction) override {
        fractions.push_back(fraction);
        return fractions.size() < lastLook;
    }

    std::vector<double> fractions;

private:
    size_t lastLook;
};

} // namespace test
