// The CUDA backend's results and traffic, with its real kernels on the simulated driver.
#include "backends/cuda/limits.h"
#include "backends/gpu/copy_threads.h"
#include "backends/gpu/matmul_plan.h"
#include "runtime/math/philox.h"
#include "tests/backends/conformance/conformance.h"
#include "tests/backends/cuda/rig.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

using namespace test;
using Catch::Contains;
using Catch::Equals;

namespace {

// Between them these run each matmul kernel in each PTX that is shipped.
const char* const kCards[] = {"capability=75", "capability=80", "capability=86", "capability=90",
                              "capability=120"};

const auto kNothingWrong = Equals("");

} // namespace

TEST_CASE("matmul is exact at every edge size, on every kind of card") {
    CudaRig rig(GENERATE(from_range(std::begin(kCards), std::end(kCards))));
    pyre::Device& device = rig.started();
    constexpr uint64_t kCount = std::size(kEdgeMatrixSizes);
    for (uint64_t index = 0; index < kCount; ++index) {
        const uint64_t size = kEdgeMatrixSizes[index];
        const uint64_t other = kEdgeMatrixSizes[(index * 5 + 3) % (kCount - 2)];
        const Layout layout = index % 2 ? Layout::Table : Layout::Strided;
        if (size < 200)
            CHECK_THAT(MatmulProblem(size, size, size, Values::Ordinary, layout).check(device),
                       kNothingWrong);
        CHECK_THAT(MatmulProblem(size, other, 3, Values::Ordinary, layout).check(device), kNothingWrong);
        CHECK_THAT(MatmulProblem(2, size, other, Values::Ordinary, layout).check(device), kNothingWrong);
        CHECK_THAT(MatmulProblem(other, 19, size, Values::Ordinary, layout).check(device), kNothingWrong);
    }
}

TEST_CASE("matmul keeps signed zeros, subnormals, infinities and NaNs") {
    CudaRig rig(GENERATE(from_range(std::begin(kCards), std::end(kCards))));
    pyre::Device& device = rig.started();
    for (const Values values : kAllValues) {
        for (const uint64_t k : {1, 3, 16, 37})
            CHECK_THAT(MatmulProblem(33, k, 35, values).check(device), kNothingWrong);
    }
}

TEST_CASE("tensor cores are used where they are fast and give the same bits") {
    const auto [settings, note] = GENERATE(table<std::string, std::string>({
        {"capability=75", "7.5; matmul by fused multiply-adds"},
        {"capability=80", "8.0; matmul on tensor cores"},
        {"capability=89", "8.9; matmul by fused multiply-adds"},
        {"capability=90", "9.0; matmul on tensor cores"},
        {"capability=80,wrong=tensor", "since the tensor cores gave other bits"},
        {"capability=90,wrong=tensor", "since the tensor cores gave other bits"},
    }));
    CudaRig rig(settings);
    pyre::Device& device = rig.started();
    CHECK_THAT(device.notes(), Contains(note));
    CHECK_THAT(MatmulProblem(20, 48, 20).check(device), kNothingWrong);
}

TEST_CASE("a card that computes wrong bits is seen to") {
    CudaRig rig("wrong=fma");
    CHECK_THAT(MatmulProblem(20, 48, 20).check(rig.started()), Contains("instead of"));
}

TEST_CASE("work larger than the card's memory goes through in tiles") {
    const std::string order = GENERATE("lazy", "newest");
    const uint64_t memory = GENERATE(128 << 10, 512 << 10);
    CudaRig rig("capability=75,order=" + order + ",memory=" + std::to_string(memory));
    pyre::Device& device = rig.started();
    CHECK_THAT(MatmulProblem(70, 131, 197, Values::Underflowing, Layout::Table).check(device), kNothingWrong);
    CHECK_THAT(MatmulProblem(41, 700, 67).check(device), kNothingWrong);
    CHECK_THAT(MatmulProblem(3, 20, 1500).check(device), kNothingWrong);
    CHECK_THAT(MatmulProblem(9001, 5, 1).check(device), kNothingWrong);
    CHECK_THAT(ChaosProblem(70001, 3).check(device), kNothingWrong);
    CHECK(driverReport().peakBytes <= memory / 2);
}

TEST_CASE("a large matmul keeps every stream busy, and sends each input once") {
    CudaRig rig(GENERATE("order=lazy", "order=newest"));
    pyre::Device& device = rig.started();
    const uint64_t before = driverReport().bytesUploaded;
    CHECK_THAT(MatmulProblem(513, 300, 512).check(device, {.threads = 4}), kNothingWrong);
    CHECK(driverReport().bytesUploaded - before == (513 + 512) * 300 * sizeof(double));
    CHECK(driverReport().busyStreams == pyre::gpu::kLanes);
}

TEST_CASE("a card with much memory gets slots and tiles of full size") {
    CudaRig rig("memory=8589934592,kilohertz=1500000");
    pyre::Device& device = rig.started();
    CHECK_THAT(MatmulProblem(130, 8200, 3).check(device, {.threads = 8}), kNothingWrong);
    CHECK_THAT(MatmulProblem(130, 3, 8200).check(device, {.threads = 8}), kNothingWrong);
    CHECK_THAT(ChaosProblem(600000, 1).check(device, {.threads = 8}), kNothingWrong);
}

TEST_CASE("b stays on the card for the pieces of one call, and no longer") {
    CudaRig rig("");
    pyre::Device& device = rig.started();
    constexpr uint64_t kSize = 40;
    constexpr uint64_t kRowBytes = kSize * sizeof(double);
    const std::vector<double> a = makeValues(Values::Ordinary, kSize * kSize, 1);
    std::vector<double> b = makeValues(Values::Ordinary, kSize * kSize, 2);

    const auto bytesSentFor = [&](uint64_t callId, uint64_t top, uint64_t left, uint64_t columns) {
        std::vector<double> found(10 * columns);
        std::vector<double> expected(found.size());
        pyre::MatmulPiece piece{10,
                                kSize,
                                columns,
                                {.base = &a[top * kSize], .stride = kSize},
                                {.base = &b[left], .stride = kSize},
                                {.base = expected.data(), .stride = columns}};
        pyre::runReference(piece);
        piece.c.base = found.data();
        const uint64_t before = driverReport().bytesUploaded;
        device.run(piece, {.callId = callId});
        CHECK(found == expected);
        return driverReport().bytesUploaded - before;
    };
    CHECK(bytesSentFor(1, 0, 0, kSize) == (10 + kSize) * kRowBytes);
    CHECK(bytesSentFor(1, 10, 0, kSize) == 10 * kRowBytes);
    b[5] = 7;
    CHECK(bytesSentFor(2, 10, 0, kSize) == (10 + kSize) * kRowBytes);
    CHECK(bytesSentFor(2, 10, 0, kSize / 2) == (10 + kSize / 2) * kRowBytes);
    CHECK(bytesSentFor(2, 10, kSize / 2, kSize / 2) == (10 + kSize / 2) * kRowBytes);
}

TEST_CASE("every matmul plan fits its budget") {
    using namespace pyre::gpu;
    const auto budgetOf = [](uint64_t bytes) { return Budget{pyre::cuda::limitsFor(2 * bytes)}; };
    for (uint32_t trial = 0; trial < 20000; ++trial) {
        const pyre::PhiloxBlock random = pyre::philox({trial, 0, 0, 0}, 1);
        const auto size = [&](int word) { return uint64_t{1} + (random[word] >> 8 >> random[word] % 24); };
        const Budget budget = budgetOf(Budget::kSmallest + (size(3) << 13) + random[3] % 1000);
        const MatmulPlan plan = planMatmul(size(0), size(1), size(2), budget);
        const bool fits = plan.rows > 0 && plan.residentTiles > 0 &&
                          std::max(plan.aPanelBytes(), plan.cPanelBytes()) <= budget.laneBufferBytes() &&
                          plan.residentTiles * plan.bTileBytes() <= budget.residentBytes() &&
                          plan.rowBytes(std::max(plan.depth, plan.columns)) <= budget.limits.transferBytes &&
                          plan.bTileBytes() / 8 < uint64_t{1} << 31;
        if (!fits)
            FAIL(size(0) << " x " << size(1) << " x " << size(2) << " in " << budget.bytes);
    }
    const MatmulPlan large = planMatmul(4096, 4096, 4096, budgetOf(uint64_t{2} << 30));
    CHECK((large.rows == 256 && large.tilesPerStrip == 1 && large.strips == 1));
}

TEST_CASE("chaos is exact, and counts the steps that it takes") {
    CudaRig rig(GENERATE("capability=75", "capability=80,order=newest", "capability=90"));
    pyre::Device& device = rig.started();
    for (const uint64_t count : kEdgeArraySizes)
        CHECK_THAT(ChaosProblem(count, count < 2000 ? 1000 : 1).check(device, {.threads = 3}), kNothingWrong);
    for (const uint64_t iterations :
         {uint64_t{0}, uint64_t{2}, uint64_t{30}, uint64_t{1} << 32, uint64_t{1} << 53}) {
        for (const Values values : {Values::Special, Values::Wide, Values::Underflowing})
            CHECK_THAT(ChaosProblem(700, iterations, values).check(device), kNothingWrong);
    }
}

TEST_CASE("a NaN comes back without a payload") {
    CudaRig rig(GENERATE("capability=75", "capability=90"));
    pyre::Device& device = rig.started();
    const auto payloadOf = [](double value) { return std::bit_cast<uint64_t>(value) << 13; };
    const std::vector<double> a(16, INFINITY);
    const std::vector<double> b(16, 0.0);
    double c = 0;
    device.run(pyre::MatmulPiece{1, 16, 1, {.base = a.data()}, {.base = b.data(), .stride = 1}, {.base = &c}},
               {});
    CHECK((std::isnan(c) && payloadOf(c) == 0));

    for (const uint64_t iterations : {0, 5}) {
        double x = std::nan("12345");
        device.run(pyre::ChaosPiece{&x, &x, 1, iterations}, {});
        CHECK((std::isnan(x) && payloadOf(x) == 0));
    }
}

TEST_CASE("Monte Carlo is exact at odd ends and past 2^33") {
    // The slow card needs several launches for a piece.
    CudaRig rig(GENERATE("capability=75,kilohertz=3333", "capability=80,order=newest", "capability=90"));
    pyre::Device& device = rig.started();
    for (const pyre::MonteCarloPiece& piece : edgeMonteCarloPieces())
        CHECK_THAT(checkMonteCarlo(device, piece), kNothingWrong);
}

TEST_CASE("a slow card gets short launches, however long the piece") {
    // Whole, each of these pieces would take more instructions than this watchdog allows.
    CudaRig rig("capability=75,kilohertz=1000,watchdog=60000");
    pyre::Device& device = rig.started();
    CHECK_THAT(MatmulProblem(128, 1000, 64, Values::Underflowing).check(device), kNothingWrong);
    CHECK_THAT(ChaosProblem(20000, 100).check(device), kNothingWrong);
    CHECK_THAT(checkMonteCarlo(device, {1, 500001, uint64_t{1} << 62, 3}), kNothingWrong);
}

TEST_CASE("the copy threads cover each item once, and one works alone if told to") {
    pyre::gpu::CopyThreads team;
    for (unsigned round = 0; round < 300; ++round) {
        team.threads = 1 + round % 5;
        std::vector<int> visits(round * 7 % 101);
        std::vector<std::thread::id> visitors(visits.size(), std::this_thread::get_id());
        team.run(visits.size(), 50000, [&](uint64_t first, uint64_t count) {
            for (uint64_t item = first; item < first + count; ++item) {
                ++visits[item];
                visitors[item] = std::this_thread::get_id();
            }
        });
        REQUIRE(visits == std::vector<int>(visits.size(), 1));
        if (team.threads == 1)
            REQUIRE(std::set(visitors.begin(), visitors.end()).size() <= 1);
    }
}
