#include "backends/cpu/occupied_processors.h"
#include "tests/backends/conformance/conformance.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <dirent.h>
#include <sched.h>
#include <thread>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

using namespace pyre;
using namespace test;

namespace {

constexpr unsigned kThreadCounts[] = {1, 2, 3, 8};

template <typename Problem>
void checkOnEveryThreadCount(Device& device, const Problem& problem) {
    for (const unsigned threads : kThreadCounts) {
        CAPTURE(threads);
        REQUIRE(problem.check(device, {.threads = threads}) == kNoProblem);
    }
}

void checkMatmul(Device& device) {
    // Every height and width of a register tile, read in place and packed.
    for (uint64_t m = 1; m <= 14; ++m) {
        for (uint64_t n = 1; n <= 34; ++n) {
            REQUIRE(MatmulProblem(m, 9, n, Values::Coarse, Layout::Table).check(device) == kNoProblem);
            REQUIRE(MatmulProblem(24 + m, 131, n).check(device) == kNoProblem);
        }
    }
    // The same for the low tile, with every remainder of the depth.
    for (uint64_t n = 8; n <= 41; ++n)
        REQUIRE(MatmulProblem(25 + n / 3 % 4, 1250 + n, n, Values::Ordinary, Layout::Table).check(device) ==
                kNoProblem);
    // Some of these have their rows a page apart.
    for (uint64_t k = 500; k <= 512; ++k)
        REQUIRE(MatmulProblem(21, k, 1 + k % 2).check(device) == kNoProblem);
    // Wider than a huge page of panels.
    REQUIRE(MatmulProblem(197, 171, 2101).check(device) == kNoProblem);
    for (uint64_t n = 1; n <= 9; ++n)
        checkOnEveryThreadCount(device, MatmulProblem(101, 2059, n));
    size_t turn = 0;
    for (const uint64_t m : kEdgeMatrixSizes) {
        for (const uint64_t n : kEdgeMatrixSizes) {
            const uint64_t k = m == n ? m : kEdgeMatrixSizes[++turn * 5 % std::size(kEdgeMatrixSizes)];
            const MatmulProblem problem(m, k, n, Values::Ordinary,
                                        turn % 2 ? Layout::Table : Layout::Strided);
            REQUIRE(problem.check(device, {.threads = kThreadCounts[turn / 2 % std::size(kThreadCounts)]}) ==
                    kNoProblem);
        }
    }
    // Each way of blocking, with several blocks along each side.
    constexpr uint64_t kShapes[][3] = {{1, 5000, 1},   {1, 70, 4200},  {5, 300, 333}, {16, 3000, 16},
                                       {200, 4101, 1}, {70, 1030, 2},  {50, 1030, 3}, {2100, 37, 4},
                                       {30, 800, 400}, {2100, 3, 130}, {20, 1, 9000}, {16, 9000, 16},
                                       {5, 500, 333},  {8, 300, 333}};
    for (const auto& [m, k, n] : kShapes) {
        for (const Layout layout : {Layout::Strided, Layout::Table})
            checkOnEveryThreadCount(device, MatmulProblem(m, k, n, Values::Ordinary, layout));
    }
    for (const Values values : kAllValues) {
        for (const uint64_t k : {1, 2, 9, 17, 401}) {
            for (const uint64_t n : {1, 13, 70})
                checkOnEveryThreadCount(device, MatmulProblem(33, k, n, values));
        }
    }
}

void checkInstructionSet(InstructionSet set, const std::string& name) {
    const auto device = makeCpuDevice(set);
    if (!device->info().speedKey.starts_with(name + "/"))
        skip("this processor has no " + name);
    checkMatmul(*device);
    for (const uint64_t count : kEdgeArraySizes)
        checkOnEveryThreadCount(*device, ChaosProblem(count, count < 1000000 ? 100 : 2));
    for (uint64_t count = 1; count <= 81; ++count)
        REQUIRE(ChaosProblem(count, count % 45, Values::Wide).check(*device) == kNoProblem);
    checkOnEveryThreadCount(*device, ChaosProblem(5000, 0));
    checkOnEveryThreadCount(*device, ChaosProblem(5000, uint64_t{1} << 53, Values::Wide));
    for (const MonteCarloPiece& piece : edgeMonteCarloPieces()) {
        for (const unsigned threads : kThreadCounts)
            REQUIRE(checkMonteCarlo(*device, piece, {.threads = threads}) == kNoProblem);
    }
}

double referenceDot(std::vector<double> a, std::vector<double> b) {
    double c = 1;
    runReference(
        MatmulPiece{1, a.size(), 1, {.base = a.data()}, {.base = b.data(), .stride = 1}, {.base = &c}});
    return c;
}

size_t countThreads() {
    DIR* tasks = opendir("/proc/self/task");
    if (!tasks)
        skip("/proc is not mounted");
    size_t count = 0;
    while (const dirent* entry = readdir(tasks))
        count += entry->d_name[0] != '.';
    closedir(tasks);
    return count;
}

// Calls a function for each look, and notes a look from any thread but its maker's.
template <typename Look>
struct CallingWatcher final : Watcher {
    explicit CallingWatcher(Look look) : look(look) {}
    bool keepGoing(double /*fraction*/) override {
        strayed = strayed || std::this_thread::get_id() != owner;
        look();
        return true;
    }
    Look look;
    std::thread::id owner = std::this_thread::get_id();
    bool strayed = false;
};

// It would take years, so only the watcher ends it.
constexpr MonteCarloPiece kEndless{0, uint64_t{1} << 62, 1, 1};

} // namespace

TEST_CASE("the reference multiplies by one fused chain from +0") {
    CHECK(referenceDot({1, 2, 3}, {4, 5, 6}) == 32);
    CHECK(referenceDot({-1, 1 + 0x1p-30}, {1, 1 - 0x1p-30}) == -0x1p-60);
    CHECK(referenceDot({0x1p53, 1, 1, -0x1p53}, {1, 1, 1, 1}) == 0);
    CHECK(sameBits(referenceDot({-1}, {0}), 0.0));
    CHECK(sameBits(referenceDot({-0x1p-600}, {0x1p-600}), -0.0));
}

TEST_CASE("the reference iterates until a step changes nothing") {
    double x = -3;
    CHECK(runReference(ChaosPiece{&x, &x, 1, 1}).steps == 1);
    CHECK(x == 2 * 0.99999 + 0.00001);
    CHECK(runReference(ChaosPiece{&x, &x, 1, 1000}).steps <= 42);
    CHECK(x == std::sqrt(x + 1) * 0.99999 + 0.00001);
    CHECK(runReference(ChaosPiece{&x, &x, 1, 1000}).steps == 1);
}

TEST_CASE("Monte Carlo gives the published count") {
    const MonteCarloPiece piece{0, 536870912, uint64_t{3} << 62, 42};
    CHECK(makeCpuDevice(InstructionSet::Avx512)->run(piece, {.threads = 2}).risky == 18382518);
}

TEST_CASE("portable kernels equal the reference") {
    checkInstructionSet(InstructionSet::Portable, "portable");
}

TEST_CASE("NEON kernels equal the reference") {
    checkInstructionSet(InstructionSet::Neon, "neon");
}

TEST_CASE("AVX2 kernels equal the reference") {
    checkInstructionSet(InstructionSet::Avx2, "avx2");
}

TEST_CASE("AVX-512 kernels equal the reference") {
    checkInstructionSet(InstructionSet::Avx512, "avx512");
}

TEST_CASE("one thread starts no other") {
    const auto device = makeCpuDevice(InstructionSet::Avx512);
    const size_t before = countThreads();
    CHECK(MatmulProblem(200, 200, 200).check(*device) == kNoProblem);
    CHECK(ChaosProblem(100000, 9).check(*device) == kNoProblem);
    CHECK(checkMonteCarlo(*device, {0, 1000000, 1ULL << 62, 1}) == kNoProblem);
    CHECK(countThreads() == before);
}

TEST_CASE("a thread leaves a teammate's processor and keeps its affinity") {
    cpu_set_t before;
    sched_getaffinity(0, sizeof before, &before);
    if (CPU_COUNT(&before) < 2)
        skip("it needs two processors");
    // The scheduler may move the thread at any moment, so one success is all that can be asked.
    int moves = 0;
    for (int attempt = 0; attempt < 20; ++attempt) {
        cpu::OccupiedProcessors occupied;
        const int first = sched_getcpu();
        occupied.moveToFreeOne();
        occupied.moveToFreeOne();
        moves += sched_getcpu() != first;
        cpu_set_t after;
        sched_getaffinity(0, sizeof after, &after);
        REQUIRE(CPU_EQUAL(&before, &after));
    }
    CHECK(moves > 0);
}

TEST_CASE("workers ignore the program's floating-point mode and leave it as it was") {
    const MatmulProblem product(300, 40, 300, Values::Underflowing);
    const ChaosProblem chaos(300000, 3);
    std::fenv_t standard;
    std::fegetenv(&standard);
#pragma omp parallel num_threads(4)
    {
        std::fesetround(FE_UPWARD);
#ifdef __x86_64__
        _mm_setcsr(_mm_getcsr() | 0x8040); // flush to zero, and read subnormals as zero
#endif
    }
    std::fesetenv(&standard);

    const auto device = makeCpuDevice(InstructionSet::Avx512);
    for (int round = 0; round < 5; ++round) {
        CHECK(product.check(*device, {.threads = 4}) == kNoProblem);
        CHECK(chaos.check(*device, {.threads = 4}) == kNoProblem);
    }

    int roundingUpward = 0;
    int threads = 0;
#pragma omp parallel num_threads(4) reduction(+ : roundingUpward, threads)
    {
#ifdef __x86_64__
        roundingUpward += _MM_GET_ROUNDING_MODE() == _MM_ROUND_UP; // fegetround reads only the x87's mode
#else
        roundingUpward += std::fegetround() == FE_UPWARD;
#endif
        ++threads;
        std::fesetenv(&standard);
    }
    CHECK(roundingUpward == threads - 1);
}

TEST_CASE("a watcher sees progress grow and can stop each operation") {
    const auto device = makeCpuDevice(InstructionSet::Avx512);
    const MatmulProblem product(400, 400, 400);
    StoppingWatcher patient;
    CHECK(product.check(*device, {.watcher = &patient}) == kNoProblem);
    REQUIRE(patient.fractions.size() > 3);
    CHECK(std::ranges::is_sorted(patient.fractions));
    CHECK(patient.fractions.front() < 0.5);
    CHECK(patient.fractions.back() == Approx(1).margin(0.05));

    StoppingWatcher impatient(2);
    CHECK(device->run(product.pieceInto(product.blankResult()), {.watcher = &impatient}).status ==
          PieceStatus::Cancelled);
    CHECK(impatient.fractions.size() == 2);

    StoppingWatcher ofChaos(2);
    CHECK(ChaosProblem(300000, 5).checkInterrupted(*device, {.watcher = &ofChaos}, PieceStatus::Cancelled) ==
          kNoProblem);

    for (const unsigned threads : kThreadCounts) {
        StoppingWatcher watcher(3);
        CHECK(device->run(kEndless, {.threads = threads, .watcher = &watcher}).status ==
              PieceStatus::Cancelled);
        CHECK(watcher.fractions.size() == 3);
    }
}

TEST_CASE("a watcher runs on the calling thread and its exception reaches the caller") {
    const auto device = makeCpuDevice(InstructionSet::Avx512);
    int looks = 0;
    CallingWatcher watcher([&] {
        if (++looks == 20)
            throw std::bad_alloc();
    });
    CHECK_THROWS_AS(device->run(kEndless, {.threads = 4, .watcher = &watcher}), std::bad_alloc);
    CHECK_FALSE(watcher.strayed);
}

TEST_CASE("a watcher may start another product") {
    const auto device = makeCpuDevice(InstructionSet::Avx512);
    const MatmulProblem outer(500, 200, 200);
    const MatmulProblem inner(90, 150, 90);
    std::vector<std::string> verdicts;
    CallingWatcher watcher([&] { verdicts.push_back(inner.check(*device, {.threads = 2})); });
    for (const unsigned threads : {1, 2})
        CHECK(outer.check(*device, {.threads = threads, .watcher = &watcher}) == kNoProblem);
    CHECK_FALSE(verdicts.empty());
    CHECK(verdicts == std::vector<std::string>(verdicts.size()));
}

TEST_CASE("many threads may call at once") {
    const auto device = makeCpuDevice(InstructionSet::Avx512);
    const MatmulProblem product(129, 140, 150);
    std::vector<std::string> verdicts(16);
    std::vector<std::jthread> callers;
    callers.reserve(verdicts.size());
    for (unsigned i = 0; i < verdicts.size(); ++i) {
        callers.emplace_back([&, i] {
            for (int round = 0; round < 5; ++round)
                verdicts[i] += product.check(*device, {.threads = 1 + i % 2});
        });
    }
    callers.clear();
    CHECK(verdicts == std::vector<std::string>(16));
}
