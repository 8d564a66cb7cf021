// A made-up kernel with its own arguments, and the means to tell whether a device ran it right.
#pragma once

#include "runtime/exercise/exercise.h"

#include <functional>

namespace pyre {

struct KernelExercise {
    std::string name;
    ir::Kernel kernel; // not expanded

    // The piece. Only a kernel without rows can start far from sample 0.
    uint64_t first = 0;
    uint64_t count = 0;

    std::vector<uint64_t> data{};
    std::vector<double> input{}; // from sample 0 on
    uint64_t inputWidth = 0;
    uint64_t outputWidth = 0;
    uint64_t seed = 0;
    uint64_t repeats = 1;
    double threshold = 0;

    bool demanding = false; // of loops or room, so that a GPU may answer TooLong
    bool lengthy = false;   // so that a GPU in software takes most of a minute to compile it

    // In Mode::Risk. Its threshold and its lists are those of the exercise.
    ir::Reduction reduction{};
    std::vector<ir::Bracket> brackets{};
    std::vector<double> edges{};

    // With no output.
    ir::Arguments arguments() const;
};

// Each mode, kind of control flow, operation, math function and distribution, with special values.
std::vector<KernelExercise> standardKernelExercises();

// Rows of several numbers, with each part of a reduction. The standard ones include these.
std::vector<KernelExercise> reductionExercises();

// The few that a GPU must pass before its first real kernel.
std::vector<KernelExercise> selfCheckKernelExercises();

// Valid, terminating and in bounds, with uniform and varying control flow. `withMath` adds math and draws.
KernelExercise randomKernelExercise(uint64_t seed, bool withMath = true);

// A price that walks at random for 252 days, as a risk model.
KernelExercise typicalModel(uint64_t samples);

// Compares a device's runs with ir::Evaluator and the plain tree.
class KernelChecker {
public:
    using Runner = std::function<KernelResult(const KernelPiece&)>;

    // Evaluates every sample. The exercise must outlive this.
    explicit KernelChecker(const KernelExercise& exercise);

    // Runs the exercise's piece, and then whatever was abandoned. Returns what was wrong, or nothing.
    std::string mismatch(LoadedKernel* code, const Runner& run);

    // The same, after generating and loading the code on a device that has started.
    std::string mismatch(Device& device, CodeGenerator& generator, const RunContext& context = {});

    // Samples that the latest check saw end in each way.
    uint64_t finished = 0, failed = 0, handedOver = 0, tooLong = 0;

private:
    std::string compare(const KernelPiece& piece, const KernelResult& result);
    std::string compareRows(uint64_t first, uint64_t end);

    const KernelExercise& exercise;
    uint64_t width;
    std::vector<double> expected; // from the exercise's first sample on
    std::vector<int> endings;     // likewise: kFinishes, kFails, or the site of a hand-over
    std::vector<double> output;   // from sample 0 on, between guards
};

// How a node differs from what plain loops make of its samples' rows; or nothing.
std::string nodeMismatch(const TreeNode& node, const ir::Reduction& reduction, const double* rows);

// How a Done result breaks the contract of KernelResult, whatever its values; or nothing.
std::string malformation(const KernelPiece& piece, const KernelResult& result, ir::Mode mode);

} // namespace pyre
