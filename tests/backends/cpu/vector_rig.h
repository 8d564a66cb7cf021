// Compiles kernels for the CPU, for the tests of its vector code.
#pragma once

#include "runtime/exercise/kernel_exercise.h"
#include "runtime/exercise/kernel_writer.h"

namespace test {

constexpr pyre::InstructionSet kBest = pyre::InstructionSet::Avx512;

// Skips the test if the plugin was not built.
pyre::CodeGenerator& generator();

// `form` follows the target's name, as in " refilled 1". A loop that the samples do not run gives batches.
std::shared_ptr<pyre::LoadedKernel> load(pyre::Device& device, const pyre::ir::Kernel& kernel,
                                         const std::string& form = "");

// Fails the test unless the device agrees with ir::Evaluator, on one thread and on three.
void check(pyre::Device& device, const pyre::KernelExercise& exercise, const std::string& form = "");

pyre::ir::Ref isSample(pyre::KernelWriter& k, int64_t number);
void loopForEver(pyre::KernelWriter& k);

} // namespace test
