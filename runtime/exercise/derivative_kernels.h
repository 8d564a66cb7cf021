// Kernels in reverse mode, whose tapes and checkpoints no other kernel has.
#pragma once

#include "runtime/exercise/kernel_exercise.h"
#include "runtime/ir/derivative/data.h"

namespace pyre {

// A kernel with one output, and a point at which each of its first data words is an input.
struct SmoothModel {
    SmoothModel(KernelExercise given, size_t inputs);
    SmoothModel(const SmoothModel&) = delete;
    SmoothModel& operator=(const SmoothModel&) = delete;

    KernelExercise exercise;
    std::vector<uint64_t> inputWords;
    ir::derivative::Point point;
};

// A random kernel that yields the sum of its outputs, and in which most values move with the data.
KernelExercise randomKernelWithOneOutput(uint64_t seed);
constexpr size_t kInputsOfRandomKernel = 16;

// A path of so many steps, with an inner loop that samples leave at different times, an array that it
// overwrites, and a root of a clamped value.
KernelExercise pathModel(int64_t steps);
constexpr size_t kInputsOfPath = 3;

// Its rows are the outcome and the derivatives. With `cutsLoops`, every loop has checkpoints.
KernelExercise differentiated(const SmoothModel& model, bool cutsLoops);

std::vector<KernelExercise> derivativeKernelExercises();

} // namespace pyre
