#include "backends/gpu/matmul_plan.h"
#include "backends/gpu/session.h"
#include "backends/vulkan/device.h"
#include "backends/vulkan/engine.h"
#include "lavapipe.h"
#include "runtime/math/philox.h"
#include "tests/backends/conformance/conformance.h"

#include <catch2/catch.hpp>

#include <bit>
#include <cmath>

using namespace pyre;
using namespace pyre::vulkan;
using namespace test;
using Catch::Contains;

namespace {

constexpr uint64_t kMiB = 1 << 20;

void checkEachOperation(Device& device) {
    REQUIRE(MatmulProblem(150, 210, 140, Values::Ordinary, Layout::Table).check(device) == kNoProblem);
    REQUIRE(ChaosProblem(100003, 7).check(device) == kNoProblem);
    REQUIRE(checkMonteCarlo(device, {(uint64_t{1} << 33) - 99999, 1000001, uint64_t{1} << 62, 5}) ==
            kNoProblem);
}

} // namespace

TEST_CASE("the validation layer is listening") {
    const Shim& shim = useLavapipe({.forgetsFences = true});
    CHECK(discover().devices.at(0)->start() == kNoProblem);
    CHECK(shim.record.complaints > 0);
}

TEST_CASE("devices are listed with discrete cards first") {
    useLavapipe({.types = {VK_PHYSICAL_DEVICE_TYPE_CPU, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                           VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU}});
    const Discovery found = discover();
    REQUIRE(found.devices.size() == 3);
    CHECK(found.devices[0]->info().name == "lavapipe as type 2");
    CHECK(found.devices[1]->info().name == "lavapipe as type 1");
    CHECK_FALSE(found.devices[1]->info().software);
    CHECK(found.devices[2]->info().software);
    CHECK(found.devices[0]->info().memoryBytes == 4096 * kMiB);
}

TEST_CASE("a missing driver or feature is named") {
    useLavapipe({.hasFloat64 = false});
    CHECK(discover().devices.at(0)->info().unusable == "no fp64");
    CHECK(discover().devices.at(0)->start() == "no fp64");
    useLavapipe({.types = {}});
    CHECK(discover().absence == "no Vulkan driver sees a device");
    const std::string manifest = getenv("VK_ICD_FILENAMES");
    setenv("VK_ICD_FILENAMES", "/nonexistent.json", 1);
    CHECK_THAT(discover().absence, Contains("no Vulkan driver is installed"));
    setenv("VK_ICD_FILENAMES", manifest.c_str(), 1);
}

TEST_CASE("the emulations round as the host does") {
    const Shim& shim = useLavapipe();
    const Adapter adapter = findAdapters().at(0);
    Engine engine(adapter);
    const std::vector<ProbeOperands> moderate = hardOperands(1'000'000, true);
    const Methods integers{Method::Integer, Method::Integer, Method::Integer,
                           Method::Integer, Method::Integer, Method::Integer};
    CHECK(countMistakes(engine, integers, moderate) == Mistakes{});
    CHECK(countMistakes(engine, integers, hardOperands(1'000'000, false)) == Mistakes{});
    CHECK(countMistakes(engine, {.fma = Method::Split}, moderate).fma == 0);
    // The operands are hard enough to show where the split fma ends.
    CHECK(countMistakes(engine, {.fma = Method::Split}, hardOperands(4096, false)).fma > 100);
    CHECK(shim.record.complaints == 0);
}

TEST_CASE("a wrong instruction is replaced by its emulation") {
    const auto [settings, note] = GENERATE(table<ShimSettings, std::string>({
        {{.breaksSqrt = true}, "addition native, multiplication native, sqrt emulated in integers"},
        {{.breaksAdd = true, .breaksMultiply = true},
         "addition emulated in integers, multiplication emulated in integers, sqrt native"},
    }));
    const Lavapipe lavapipe(settings);
    CHECK_THAT(lavapipe.device->notes(), Contains(note));
    CHECK(MatmulProblem(20, 30, 40).check(*lavapipe.device) == kNoProblem);
    CHECK(ChaosProblem(5000, 100, Values::Wide).check(*lavapipe.device) == kNoProblem);
}

TEST_CASE("a device with no exact way is refused") {
    const Shim& shim = useLavapipe({.breaksSqrt = true, .breaksIntegers = true});
    CHECK_THAT(discover().devices.at(0)->start(), Contains("failed its self-check"));
    CHECK(shim.record.liveObjects == 0);
}

TEST_CASE("matmul equals the reference") {
    const Lavapipe lavapipe;
    Device& device = *lavapipe.device;
    size_t turn = 0;
    for (const uint64_t size : kEdgeMatrixSizes) {
        const auto other = [&] { return kEdgeMatrixSizes[++turn * 5 % std::size(kEdgeMatrixSizes)]; };
        REQUIRE(MatmulProblem(size, size, size).check(device) == kNoProblem);
        REQUIRE(MatmulProblem{size, other(), other(), Values::Coarse, Layout::Table}.check(device) ==
                kNoProblem);
        REQUIRE(MatmulProblem{other(), size, other()}.check(device) == kNoProblem);
    }
    for (const Values values : kAllValues) {
        for (const uint64_t k : {1, 2, 9, 17, 100, 1030})
            REQUIRE(MatmulProblem(33, k, 60, values).check(device) == kNoProblem);
    }
    CHECK(MatmulProblem(2, 70000, 3).check(device) == kNoProblem); // past lavapipe's limit on a loop
    CHECK(MatmulProblem(1100, 2, 2100).check(device) == kNoProblem);
}

// Lavapipe's own fma is not fused, so it is right only where the products are exact.
TEST_CASE("matmul works with a native fma") {
    const Shim& shim = useLavapipe();
    const Adapter adapter = findAdapters().at(0);
    Engine engine(adapter);
    const MatmulProblem problem(70, 1100, 65, Values::Short);
    const GuardedMatrix c = problem.blankResult();
    gpu::Session session(engine);
    session.run({}, [&] { gpu::runMatmul(session, problem.pieceInto(c)); });
    CHECK(problem.checkResult(c) == kNoProblem);
    CHECK(shim.record.complaints == 0);
}

TEST_CASE("an extreme value in one block of k is respected in the next") {
    const Lavapipe lavapipe;
    std::vector<double> a(3000, 0.0);
    const std::vector<double> b(3000, 0.5);
    for (const double first : {std::numeric_limits<double>::infinity(), -0x1p-1074}) {
        std::ranges::fill(a, -0.0);
        a[0] = first;
        double c = 1;
        const MatmulPiece piece{1,           a.size(), 1, {.base = a.data()}, {.base = b.data(), .stride = 1},
                                {.base = &c}};
        CHECK(lavapipe.device->run(piece, {}).status == PieceStatus::Done);
        CHECK(sameBits(c, first * 0.5));
    }
}

TEST_CASE("several threads copy, and an extreme value that one of them finds is respected") {
    const Lavapipe lavapipe(GENERATE(ShimSettings{}, discreteCard()));
    CHECK(MatmulProblem(2, 300, 512, Values::Special).check(*lavapipe.device, {.threads = 4}) == kNoProblem);
    CHECK(MatmulProblem(256, 2, 512).check(*lavapipe.device, {.threads = 4}) == kNoProblem);
    CHECK(ChaosProblem(200'000, 2).check(*lavapipe.device, {.threads = 4}) == kNoProblem);
}

TEST_CASE("chaos and Monte Carlo equal the reference") {
    const Lavapipe lavapipe;
    Device& device = *lavapipe.device;
    for (const uint64_t count : kEdgeArraySizes)
        REQUIRE(ChaosProblem(count, count < 1000000 ? 100 : 2).check(device) == kNoProblem);
    for (const uint64_t iterations : {uint64_t{0}, uint64_t{1}, uint64_t{38}, uint64_t{1} << 32})
        REQUIRE(ChaosProblem(5000, iterations, Values::Wide).check(device) == kNoProblem);
    for (const MonteCarloPiece& piece : edgeMonteCarloPieces())
        REQUIRE(checkMonteCarlo(device, piece) == kNoProblem);
    CHECK(device.run(MonteCarloPiece{0, 536870912, uint64_t{3} << 62, 42}, {}).risky == 18382518);
}

TEST_CASE("operations may follow each other while the buffers grow") {
    const Lavapipe lavapipe(GENERATE(ShimSettings{}, discreteCard()));
    for (uint64_t size = 100; size < 1000000; size *= 3) {
        REQUIRE(MatmulProblem(20, 3, size / 100).check(*lavapipe.device) == kNoProblem);
        REQUIRE(ChaosProblem(size, 2).check(*lavapipe.device) == kNoProblem);
        REQUIRE(ChaosProblem(2 * size, 2).check(*lavapipe.device) == kNoProblem);
        REQUIRE(checkMonteCarlo(*lavapipe.device, {size, size, uint64_t{1} << 62, 1}) == kNoProblem);
    }
}

TEST_CASE("no NaN comes back with a payload") {
    const Lavapipe lavapipe;
    const auto marked = std::bit_cast<double>(uint64_t{0xFFF4000000000123});
    const double one = 1;
    double results[3] = {};
    lavapipe.device->run(MatmulPiece{1, 1, 1, {.base = &marked}, {.base = &one}, {.base = results}}, {});
    lavapipe.device->run(ChaosPiece{&marked, results + 1, 1, 0}, {});
    CHECK(lavapipe.device->run(ChaosPiece{&marked, results + 2, 1, 9}, {}).steps == 2);
    for (const double result : results)
        CHECK(std::bit_cast<uint64_t>(std::fabs(result)) == 0x7FF8000000000000);
}

TEST_CASE("work goes through a small device in tiles") {
    ShimSettings settings = GENERATE(ShimSettings{}, discreteCard());
    SECTION("with little memory") {
        settings.memoryBytes = kMiB / 2;
    }
    SECTION("with most of its memory taken") {
        settings.freeBytes = kMiB / 2;
    }
    SECTION("with short buffers and few groups") {
        settings.bufferRange = 70000;
        settings.groupCount = 3;
    }
    const Lavapipe lavapipe(settings);
    checkEachOperation(*lavapipe.device);
    CHECK(lavapipe.shim.record.peakBytes <= settings.memoryBytes / 2);
    CHECK((lavapipe.shim.record.copiedBytes > 0) ==
          (settings.types[0] == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU));
}

TEST_CASE("every matmul plan fits the device's buffers, also after the budget was cut") {
    Adapter adapter;
    for (uint32_t trial = 0; trial < 20000; ++trial) {
        const PhiloxBlock random = philox({trial, 0, 0, 0}, 1);
        const auto size = [&](int word) { return uint64_t{1} + (random[word] >> 8 >> random[word] % 24); };
        adapter.info.memoryBytes = size(3) << 13;
        adapter.properties.limits.maxStorageBufferRange = trial % 2 ? 70000 : UINT32_MAX;
        gpu::Budget budget{limitsFor(adapter)};
        budget.bytes = std::max(budget.bytes >> trial % 7, gpu::Budget::kSmallest);
        const gpu::MatmulPlan plan = gpu::planMatmul(size(0), size(1), size(2), budget);
        const bool fits = plan.rows > 0 && plan.depth <= 1024 && plan.residentTiles > 0 &&
                          plan.residentTiles <= 512 &&
                          std::max(plan.aPanelBytes(), plan.cPanelBytes()) <= budget.laneBufferBytes() &&
                          plan.bTileBytes() <= budget.limits.tileBytes &&
                          plan.residentTiles * plan.bTileBytes() <= budget.residentBytes();
        if (!fits)
            FAIL(size(0) << " x " << size(1) << " x " << size(2) << " in " << budget.bytes);
    }
    adapter.info.memoryBytes = 4096 * kMiB;
    adapter.properties.limits.maxStorageBufferRange = UINT32_MAX;
    const gpu::MatmulPlan large = gpu::planMatmul(4096, 4096, 4096, {limitsFor(adapter)});
    CHECK((large.rows == 1024 && large.depth == 1024 && large.columns == 2048 && large.residentTiles == 8));
}

TEST_CASE("a device without any free memory says so and recovers") {
    const Lavapipe lavapipe;
    lavapipe.shim.settings.freeBytes = 0;
    CHECK(ChaosProblem(100000, 3).checkInterrupted(*lavapipe.device, {}, PieceStatus::OutOfMemory) ==
          kNoProblem);
    CHECK(lavapipe.device->failure() == "vkAllocateMemory failed: out of device memory");
    lavapipe.shim.settings.freeBytes = UINT64_MAX;
    CHECK(ChaosProblem(100000, 3).check(*lavapipe.device) == kNoProblem);
}

TEST_CASE("buffers and pipelines are reused and b stays for the pieces of one call") {
    const Lavapipe lavapipe(discreteCard());
    const ShimRecord& record = lavapipe.shim.record;
    const MatmulProblem problem(8, 100, 100);
    const auto bytesCopiedFor = [&](uint64_t callId) {
        const uint64_t before = record.copiedBytes;
        CHECK(problem.check(*lavapipe.device, {.callId = callId}) == kNoProblem);
        return record.copiedBytes - before;
    };
    constexpr uint64_t kBytesOfA = sizeof(double) * 8 * 100;
    constexpr uint64_t kBytesOfB = sizeof(double) * 100 * 100;
    for (const uint64_t callId : {0, 0, 1, 2})
        CHECK(bytesCopiedFor(callId) == kBytesOfA + kBytesOfB);
    const uint64_t objects = record.objectsMade;
    CHECK(bytesCopiedFor(2) == kBytesOfA);
    CHECK(record.objectsMade == objects);

    // Two pieces of one call that are cut by columns need different parts of b.
    const GuardedMatrix c = problem.blankResult();
    const MatmulPiece whole = problem.pieceInto(c);
    for (const uint64_t column : {0, 50})
        lavapipe.device->run(
            MatmulPiece{8, 100, 50, whole.a, whole.b.from(0, column), whole.c.from(0, column)},
            {.callId = 3});
    CHECK(problem.checkResult(c) == kNoProblem);
}

TEST_CASE("a watcher sees progress and can stop a piece") {
    const Lavapipe lavapipe(discreteCard(kMiB));
    Device& device = *lavapipe.device;
    const MatmulProblem product(200, 200, 200);
    StoppingWatcher patient;
    CHECK(product.check(device, {.watcher = &patient}) == kNoProblem);
    CHECK(std::ranges::is_sorted(patient.fractions));
    CHECK(patient.fractions.back() > 0.9);

    StoppingWatcher ofProduct(5);
    const GuardedMatrix c = product.blankResult();
    CHECK(device.run(product.pieceInto(c), {.callId = 1, .watcher = &ofProduct}).status ==
          PieceStatus::Cancelled);
    StoppingWatcher ofChaos(9);
    CHECK(ChaosProblem(100000, 5).checkInterrupted(device, {.watcher = &ofChaos}, PieceStatus::Cancelled) ==
          kNoProblem);
    StoppingWatcher ofEndless(5);
    CHECK(device.run(MonteCarloPiece{0, uint64_t{1} << 53, 1, 1}, {.watcher = &ofEndless}).status ==
          PieceStatus::Cancelled);
    CHECK(product.check(device, {.callId = 1}) == kNoProblem);
}
