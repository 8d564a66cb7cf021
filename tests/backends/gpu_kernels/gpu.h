// A started GPU with its code generator, for the test cases that hold on every kind.
#pragma once

#include "runtime/exercise/kernel_exercise.h"
#include "runtime/exercise/kernel_writer.h"

namespace test {

struct Traffic {
    uint64_t launches = 0;
    uint64_t bytesUploaded = 0;
    uint64_t peakBytes = 0;
};

// At its end it fails the test on any leak, or any complaint of the driver.
class Gpu {
public:
    virtual ~Gpu() = default;

    virtual pyre::Device& device() = 0;
    virtual Traffic traffic() const = 0;

    std::shared_ptr<pyre::LoadedKernel> load(const pyre::KernelExercise& exercise);

    // Fails the test unless the device agrees with ir::Evaluator.
    pyre::KernelChecker check(const pyre::KernelExercise& exercise);
};

struct GpuForPrograms {
    std::string id;
    std::vector<std::string> environment;
};

// Each backend's tests define these two. The first is a card with memory of its own.
std::unique_ptr<Gpu> makeGpu(uint64_t memoryBytes = uint64_t{64} << 20);
GpuForPrograms gpuForPrograms();

// Skips the test if the plugin was not built.
pyre::CodeGenerator& generatorOf(const pyre::Device& device);

// Its input, if it has any, is plain numbers.
pyre::KernelExercise exerciseOf(pyre::KernelWriter& writer, uint64_t count, uint64_t inputWidth = 0);

// Uses data, a table, input rows and scratch. Risks have no input.
pyre::KernelExercise busyExercise(pyre::ir::Mode mode, uint64_t count);

// Runs a cheap kernel that writes both ends of each row, and fails the test unless they come back.
void runWideRows(Gpu& gpu, uint64_t count, uint64_t width);

} // namespace test
