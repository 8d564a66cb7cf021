// What users' kernels meet on CUDA alone. The cases for every GPU are in tests/backends/gpu_kernels.
#include "runtime/exercise/exercise.h"
#include "runtime/ir/lower.h"
#include "tests/backends/cuda/rig.h"
#include "tests/backends/gpu_kernels/gpu.h"
#include "tests/simulated_cuda/environment.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>
#include <cuda.h>

#include <future>
#include <unistd.h>

using namespace pyre;
using namespace test;
using Catch::Contains;
using ir::Mode;

namespace {

const auto kNothingWrong = Catch::Equals("");

class CudaGpu final : public Gpu {
public:
    explicit CudaGpu(const std::string& settings) : rig(settings), card(rig.started()) {}

    Device& device() override { return card; }
    Traffic traffic() const override {
        const sim::Report report = driverReport();
        return {report.launches, report.bytesUploaded, report.peakBytes};
    }

    CudaRig rig;
    Device& card;
};

} // namespace

// Its clock is near the simulator's real speed.
std::unique_ptr<Gpu> test::makeGpu(uint64_t memoryBytes) {
    return std::make_unique<CudaGpu>("kilohertz=20000,memory=" + std::to_string(memoryBytes));
}

GpuForPrograms test::gpuForPrograms() {
    return {"cuda:0", simulatedCuda()};
}

TEST_CASE("ptxas accepts generated code") {
    if (access(ASH_PTXAS, X_OK) != 0)
        skip("ptxas is not installed");
    CudaGpu gpu("");
    std::vector<KernelExercise> exercises = selfCheckKernelExercises();
    exercises.insert(exercises.end(), {typicalModel(1), busyExercise(Mode::Map, 1), randomKernelExercise(1),
                                       randomKernelExercise(2)});
    for (const KernelExercise& exercise : exercises) {
        const std::string ptx = generatorOf(gpu.card)
                                    .generate(ir::lower(exercise.kernel), gpu.card.codeTarget().name, false)
                                    .bytes;
        const Outcome outcome =
            run({.arguments = {ASH_PTXAS, "-arch=sm_90", "--warning-as-error", "-o", "/dev/null", "-"},
                 .input = ptx});
        CAPTURE(exercise.name, outcome.err);
        CHECK(outcome.status == 0);
        CHECK_THAT(ptx, Contains(".entry"));
    }
}

TEST_CASE("a kernel's launches overlap, in whatever order the card takes them") {
    CudaGpu gpu(std::string("kilohertz=1000,order=") + GENERATE("lazy", "newest"));
    gpu.check(busyExercise(Mode::Map, 40'000));
    gpu.check(busyExercise(Mode::Risk, 60'000));
    CHECK(driverReport().busyStreams >= 3);
}

TEST_CASE("launches of wide rows fill a real card, and hide its work behind the transfers") {
    // The slow clocks make the arithmetic of this kernel about as long as its transfers.
    const auto [card, multiprocessors, width] =
        GENERATE(table<std::string, uint64_t, uint64_t>({{"card=large,kilohertz=40", 132, 252},
                                                         {"card=small,kilohertz=4000", 20, 252},
                                                         {"card=small,kilohertz=1000", 20, 1000}}));
    CudaGpu gpu(card);
    const sim::Timing before = driverReport().timing;
    const uint64_t launchesBefore = driverReport().launches;
    runWideRows(gpu, 5 * multiprocessors * 256, width);
    const sim::Report report = driverReport();
    const double launches = report.launches - launchesBefore;
    const double computing = report.timing.computing - before.computing;
    const double copying = report.timing.downloading - before.downloading;
    const double seconds = report.timing.seconds - before.seconds;
    CAPTURE(card, launches, computing, copying, seconds);
    CHECK((report.timing.filled * report.launches - before.filled * launchesBefore) / launches > 0.999);
    CHECK(report.busyStreams >= 3);
    // Only the first launch goes alone, and only the last download.
    CHECK(computing + copying - seconds > 0.5 * std::min(computing, copying));
    CHECK(std::min(computing, copying) > 0.3 * std::max(computing, copying));
}

TEST_CASE("the oldest driver runs every kind of kernel on every kind of card") {
    CudaGpu gpu(std::string("driver=12000,capability=") + GENERATE("75", "86", "90", "120"));
    CHECK_THAT(selfCheck(gpu.card), kNothingWrong);
    gpu.check(busyExercise(Mode::Risk, 9000));
}

TEST_CASE("ptxas agrees that the fixed kernels need only PTX 7.8") {
    if (access(ASH_PTXAS, X_OK) != 0)
        skip("ptxas is not installed");
    const std::string operation = GENERATE("matmul", "chaos", "monte_carlo", "tree_sum", "reduce");
    const std::string capability = GENERATE("75", "80", "90");
    const std::string path = ASH_CUDA_IMAGES "/" + operation + ".fatbin." + capability + ".ptx";
    CHECK_THAT(readFile(path), Contains("\n.version 7.8\n"));
    const Outcome outcome =
        run({{ASH_PTXAS, "-arch=sm_" + capability, "-O0", "--warning-as-error", "-o", "/dev/null", path}});
    CAPTURE(path, outcome.err);
    CHECK(outcome.status == 0);
}

TEST_CASE("an endless kernel stays far from the watchdog") {
    // Two multiprocessors at this clock issue so many instructions in half a second.
    CudaGpu gpu("kilohertz=1000,watchdog=4000000");
    KernelWriter k(Mode::Risk);
    k.emit(ir::Op::Loop);
    k.emit(ir::Op::End);
    const KernelExercise exercise = exerciseOf(k, uint64_t{1} << 40);
    const auto code = gpu.load(exercise);
    const KernelResult result = gpu.card.runKernel({code.get(), exercise.arguments(), 0, exercise.count}, {});
    REQUIRE(result.status == PieceStatus::Done);
    CHECK(result.leftovers.at(0).cause == Leftover::Cause::TooLong);
}

TEST_CASE("code is loaded and dropped while a piece runs") {
    CudaGpu gpu("kilohertz=100");
    const KernelExercise exercise = busyExercise(Mode::Map, 30'000);
    const auto code = gpu.load(exercise);
    const ir::Kernel lowered = ir::lower(exercise.kernel);
    CodeGenerator& generator = generatorOf(gpu.card);
    const std::string ptx = generator.generate(lowered, gpu.card.codeTarget().name, false).bytes;
    const auto check = [&] {
        return KernelChecker(exercise).mismatch(
            code.get(), [&](const KernelPiece& piece) { return gpu.card.runKernel(piece, {}); });
    };
    REQUIRE_THAT(check(), kNothingWrong);
    const uint64_t modules = driverReport().modules;
    std::future<std::string> running = std::async(std::launch::async, check);
    for (int turn = 0; turn < 20; ++turn)
        CHECK(gpu.card.load(lowered, ptx, generator).code);
    CHECK_THAT(running.get(), kNothingWrong);
    CHECK_THAT(check(), kNothingWrong);
    CHECK(driverReport().modules == modules);
}

TEST_CASE("the program may reset the card between two calls, and before it ends") {
    const bool usesItAgain = GENERATE(false, true);
    const auto reset = [&] {
        REQUIRE(cuDevicePrimaryCtxReset(0) == CUDA_SUCCESS);
        if (CUcontext context = nullptr; usesItAgain) {
            cuDevicePrimaryCtxRetain(&context, 0);
            cuDevicePrimaryCtxRelease(0);
        }
    };
    CudaGpu gpu("");
    const KernelExercise exercise = busyExercise(Mode::Map, 300);
    const auto check = [&](const std::shared_ptr<LoadedKernel>& code) {
        return KernelChecker(exercise).mismatch(
            code.get(), [&](const KernelPiece& piece) { return gpu.card.runKernel(piece, {.callId = 1}); });
    };
    const auto earlier = gpu.load(exercise);
    CHECK_THAT(check(earlier), kNothingWrong);
    reset();
    const auto later = gpu.load(exercise);
    CHECK_THAT(check(earlier), kNothingWrong);
    CHECK_THAT(check(later), kNothingWrong);
    reset();
}

TEST_CASE("a kernel whose local arrays do not fit the card leaves it usable") {
    CudaGpu gpu("memory=800000");
    KernelWriter k;
    const ir::Ref array = k.array(32), place = k.masked(k.sample(), 31);
    k.repeat(k.data(ir::Type::Whole, k.whole(0)),
             [&](ir::Ref i, ir::Ref) { k.emit(ir::Op::Store, array, i, k.toReal(i)); });
    k.output(k.emit(ir::Op::Load, array, place));
    KernelExercise exercise = exerciseOf(k, 10);
    exercise.data = {32};
    CHECK(KernelChecker(exercise).mismatch(gpu.card, generatorOf(gpu.card)) ==
          "it ran out of memory: cuLaunchKernel failed with CUDA_ERROR_OUT_OF_MEMORY");
    CHECK(gpu.check(busyExercise(Mode::Map, 10)).finished == 10);
}

TEST_CASE("a kernel's answer is right or reported missing, whichever call fails") {
    const std::string card = std::string("capability=75,memory=4000000,lasting=") + GENERATE("0", "1");
    const KernelExercise exercise = GENERATE(busyExercise(Mode::Map, 700), busyExercise(Mode::Risk, 4700));
    const ir::Kernel lowered = ir::lower(exercise.kernel);
    KernelChecker checker(exercise);
    std::string ptx;
    uint64_t callsToStart = 0;
    {
        CudaGpu gpu(card);
        ptx = generatorOf(gpu.card).generate(lowered, gpu.card.codeTarget().name, false).bytes;
        callsToStart = driverReport().calls;
    }
    uint64_t reported = 0;
    for (uint64_t call = callsToStart + 1; reported == 0 || driverReport().injected > 0; ++call) {
        CAPTURE(card, call);
        CudaGpu gpu(card + ",fail=" + std::to_string(call));
        const KernelLoad loaded = gpu.card.load(lowered, ptx, generatorOf(gpu.card));
        std::string outcome = loaded.failure;
        if (loaded.code) {
            outcome = checker.mismatch(loaded.code.get(), [&](const KernelPiece& piece) {
                return gpu.card.runKernel(piece, {.callId = 1});
            });
            if (outcome == "the device was lost" || outcome == "it ran out of memory")
                outcome = gpu.card.failure();
        }
        if (!outcome.empty()) {
            REQUIRE_THAT(outcome, Contains("failed with CUDA_ERROR"));
            ++reported;
        }
    }
    CHECK(reported > 10);
}
