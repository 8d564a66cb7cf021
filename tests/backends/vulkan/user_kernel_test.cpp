// What users' kernels meet on Vulkan alone. The cases for every GPU are in tests/backends/gpu_kernels.
#include "backends/vulkan/arithmetic.h"
#include "lavapipe.h"
#include "tests/backends/gpu_kernels/gpu.h"

#include <catch2/catch.hpp>

using namespace pyre;
using namespace test;
using Catch::Contains;
using Do = ir::Op;
using ir::Ref;

namespace {

class VulkanGpu final : public Gpu {
public:
    explicit VulkanGpu(const ShimSettings& settings) : lavapipe(settings) {}

    Device& device() override { return *lavapipe.device; }
    Traffic traffic() const override {
        const ShimRecord& record = lavapipe.shim.record;
        return {record.dispatches, record.copiedBytes, record.peakBytes};
    }

    Lavapipe lavapipe;
};

KernelExercise nestedBranches(int64_t depth) {
    KernelWriter k;
    const Ref sample = k.sample(), reached = k.variable(k.whole(0));
    for (int64_t level = 0; level < depth; ++level) {
        k.emit(Do::If, k.less(k.whole(level), sample));
        k.emit(Do::Output, k.whole(1), k.real(static_cast<double>(level))); // so that it stays a branch
        k.set(reached, k.whole(level));
    }
    for (int64_t level = 0; level < depth; ++level)
        k.emit(Do::End);
    k.output(k.toReal(k.get(reached)));
    ++k.outputs;
    return exerciseOf(k, 70);
}

} // namespace

std::unique_ptr<Gpu> test::makeGpu(uint64_t memoryBytes) {
    return std::make_unique<VulkanGpu>(discreteCard(memoryBytes));
}

// Programs inherit the choice of lavapipe. The layer's complaints go to standard output.
GpuForPrograms test::gpuForPrograms() {
    useLavapipe();
    return {"vulkan:0", {"VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation"}};
}

TEST_CASE("launches of wide rows have a group for each multiprocessor that the driver tells of") {
    ShimSettings card = discreteCard();
    card.multiprocessors = GENERATE(20, 132);
    card.validate = false; // the layer knows that lavapipe has no such extension
    VulkanGpu gpu(card);
    std::vector<uint32_t>& groups = gpu.lavapipe.shim.record.groups;
    groups.clear();
    runWideRows(gpu, uint64_t{3} * 256 * card.multiprocessors + 1000, 252);
    REQUIRE(groups.size() >= 3);
    CHECK(std::ranges::min(groups) >= card.multiprocessors);
}

TEST_CASE("a loop that lavapipe cuts is noticed, also when neighbours use up its rounds") {
    // Even samples take the first loop and odd ones the second. Whoever is cut would fail the Require.
    KernelWriter k;
    const Ref sample = k.sample(), total = k.variable(k.real(0));
    const Ref rounds = k.data(ir::Type::Whole, k.whole(0));
    for (const int64_t parity : {0, 1}) {
        k.when(k.emit(Do::Equal, k.masked(sample, 1), k.whole(parity)),
               [&] { k.repeat(rounds, [&](Ref, Ref) { k.set(total, k.plus(k.get(total), k.real(1))); }); });
    }
    k.emit(Do::Require, k.emit(Do::Equal, k.get(total), k.toReal(rounds)));
    k.output(k.get(total));
    KernelExercise exercise = exerciseOf(k, 4);
    exercise.demanding = true;

    VulkanGpu gpu({});
    const auto code = gpu.load(exercise);
    const auto finishedWith = [&](uint64_t each) {
        CAPTURE(each);
        exercise.data = {each};
        KernelChecker checker(exercise);
        CHECK_THAT(
            checker.mismatch(code.get(),
                             [&](const KernelPiece& piece) { return gpu.device().runKernel(piece, {}); }),
            Catch::Equals(""));
        return checker.finished;
    };
    CHECK(finishedWith(3'000) == 4);
    for (uint64_t each = 32'760; each < 32'772; ++each)
        finishedWith(each);
    finishedWith(40'000);
    finishedWith(70'000);
}

TEST_CASE("the fma of generated code is exact on hard operands") {
    KernelWriter k;
    k.output(k.emit(Do::Fma, k.input(0), k.input(1), k.input(2)));
    KernelExercise exercise = exerciseOf(k, 0, 3);
    for (const bool moderate : {true, false}) {
        for (const vulkan::ProbeOperands& each : vulkan::hardOperands(200'000, moderate))
            exercise.input.insert(exercise.input.end(), {each.a, each.b, each.c});
    }
    exercise.count = exercise.input.size() / 3;
    CHECK(VulkanGpu({}).check(exercise).finished == exercise.count);
}

TEST_CASE("generated code emulates what the probe found wrong") {
    VulkanGpu gpu({.breaksAdd = true,
                   .breaksMultiply = true,
                   .breaksDivide = true,
                   .breaksSqrt = true,
                   .breaksFloor = true});
    CHECK_THAT(gpu.device().notes(), Contains("division emulated in integers, floor emulated in integers"));
    KernelWriter k;
    const Ref a = k.input(0), b = k.input(1), c = k.input(2);
    for (const Do op : {Do::Add, Do::Subtract, Do::Multiply, Do::Divide})
        k.output(k.emit(op, a, b));
    for (const Do op : {Do::Sqrt, Do::Floor, Do::Ceil, Do::Trunc})
        k.output(k.emit(op, a));
    k.output(k.emit(Do::Fma, a, b, c));
    KernelExercise exercise = exerciseOf(k, 0, 3);
    for (const vulkan::ProbeOperands& each : vulkan::hardOperands(5000, false))
        exercise.input.insert(exercise.input.end(), {each.a, each.b, each.c});
    exercise.count = 5000;
    gpu.check(exercise);
    gpu.check(busyExercise(ir::Mode::Risk, 30'000));
}

TEST_CASE("a device with a fault that cannot be emulated runs no user's function") {
    const Lavapipe lavapipe({.breaksComparison = true});
    CHECK(lavapipe.device->codeTarget().plugin.empty());
    CHECK_THAT(lavapipe.device->notes(), Contains("runs no user's function"));
}

TEST_CASE("the self-check for kernels reaches the device's tree sum") {
    VulkanGpu gpu({.breaksTreeSum = true});
    CHECK(std::ranges::count_if(selfCheckKernelExercises(), [&](const KernelExercise& exercise) {
              return !KernelChecker(exercise).mismatch(gpu.device(), generatorOf(gpu.device())).empty();
          }) == 1);
}

TEST_CASE("a failed sample that reads on stays inside the buffer") {
    // The table fills a buffer exactly, and no data follows it. Lavapipe gives 0 for what lies beyond.
    KernelWriter k;
    k.output(k.table(ir::Type::Real, std::vector(512, std::bit_cast<uint64_t>(7.0)), k.sample()));
    k.output(k.data(ir::Type::Real, k.whole(0)));
    const KernelExercise exercise = exerciseOf(k, 1);
    VulkanGpu gpu({});
    const auto code = gpu.load(exercise);
    double row[2] = {};
    gpu.device().runKernel({code.get(), {.output = row, .outputWidth = 2}, 0, 1}, {});
    CHECK(row[1] == 7);
}

TEST_CASE("nesting that a driver might not follow is refused") {
    VulkanGpu gpu({});
    CHECK(gpu.check(nestedBranches(63)).finished == 70);
    CodeGenerator& generator = generatorOf(gpu.device());
    const ir::Kernel tooDeep = nestedBranches(64).kernel;
    CHECK_THAT(generator.generate(tooDeep, gpu.device().codeTarget().name, false).failure,
               Contains("nested more than 64 deep"));
    CHECK(gpu.device().load(tooDeep, "not a shader", generator).failure == "the code is not SPIR-V");
}

TEST_CASE("a kernel's tiles shrink when others hold the memory") {
    ShimSettings settings = discreteCard();
    settings.freeBytes = 2 << 20;
    settings.groupCount = 3;
    CHECK(VulkanGpu(settings).check(busyExercise(ir::Mode::Map, 50'000)).finished == 50'000);
}

TEST_CASE("a fault in a kernel's piece is reported, and the same code then runs") {
    VulkanGpu gpu(discreteCard());
    Shim& shim = gpu.lavapipe.shim;
    const KernelExercise exercise = busyExercise(ir::Mode::Map, 40);
    const auto code = gpu.load(exercise);
    KernelChecker checker(exercise);
    uint64_t callId = 0;
    const auto attempt = [&] {
        return checker.mismatch(code.get(), [&](const KernelPiece& piece) {
            return gpu.device().runKernel(piece, {.callId = callId});
        });
    };
    uint64_t call = 0;
    uint64_t reported = 0;
    do {
        CAPTURE(++call);
        REQUIRE_THAT(attempt(), Catch::Equals(""));
        ++callId;
        shim.record.calls = shim.record.faults = 0;
        shim.settings.failingCall = call;
        const std::string outcome = attempt();
        shim.settings.failingCall = 0;
        if (!outcome.empty()) {
            REQUIRE(shim.record.faults > 0);
            REQUIRE((outcome == "the device was lost" || outcome == "it ran out of memory"));
            ++reported;
        }
    } while (shim.record.faults > 0);
    CHECK(reported > 5);
}
