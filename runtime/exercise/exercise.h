// A made-up call with its own data, and the means to tell whether a device got it right.
#pragma once

#include "runtime/backend/backend.h"
#include "runtime/exercise/values.h"
#include "runtime/operations/work.h"

#include <limits>

namespace pyre {

class Exercise {
public:
    static Exercise matmul(uint64_t m, uint64_t k, uint64_t n, Values values = Values::Plain,
                           bool rowTables = false);
    static Exercise chaos(uint64_t count, uint64_t iterations, Values values = Values::Plain,
                          bool inPlace = false);
    static Exercise monteCarlo(uint64_t first, uint64_t count, double threshold, uint64_t seed);

    // On plain values.
    static Exercise of(const Work& work);
    static double bytesFor(const Work& work) { return work.traffic() * sizeof(double); }

    const std::string& name() const { return title; }
    const Work& work() const { return size; }

    // Resets the output, so that a run cannot pass on an earlier one's answer. Valid while this lives.
    Piece prepare();

    // What is wrong with the run that followed prepare(), or nothing. Beyond `mostUnits` of work only some
    // rows are compared, and a count of samples only with what chance allows.
    std::string mismatch(const PieceResult& result,
                         double mostUnits = std::numeric_limits<double>::infinity());

private:
    Exercise(Work size, std::string title) : size(size), title(std::move(title)) {}

    Piece pieceFor(uint64_t row, uint64_t rows, const double* input, double* result);
    std::string countMismatch(uint64_t risky, double mostUnits);

    Work size;
    std::string title;
    std::vector<double> left, right; // a and b, or the elements
    std::vector<double> output;      // between guards
    std::vector<double> expected;
    uint64_t expectedStride = 0;

    bool rowTables = false;
    std::vector<const double*> leftRows, rightRows;
    std::vector<double*> outputRows;

    uint64_t iterations = 0;
    bool inPlace = false;

    MonteCarloPiece samples;
    double threshold = 0;
    std::optional<uint64_t> expectedRisky;
};

constexpr const char* kFailedSelfCheck = "failed its self-check";

// A few small exercises that a device must pass before it gets real work. Returns why it failed, or nothing.
std::string selfCheck(Device& device);

} // namespace pyre
