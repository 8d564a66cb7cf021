// The CPU backend as a guest in a program that has OpenMP settings and regions of its own.
#include "backends/cpu/team.h"
#include "backends/cpu/thread_allowance.h"
#include "tests/backends/conformance/conformance.h"
#include "tests/support/process.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <filesystem>
#include <omp.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

using namespace pyre;
using namespace test;

namespace {

// The size of the team that ran, or 0 unless each task ran exactly once.
int runTeam(unsigned threads) {
    const RunContext context{.threads = threads};
    std::array<std::atomic<int>, 64> runs{};
    std::atomic<int> size = 0;
    const int level = omp_get_level();
    cpu::Team(context, 1).run(runs.size(), [&](uint64_t task, cpu::Worker&) {
        ++runs[task];
        size = omp_get_level() > level ? omp_get_num_threads() : 1;
    });
    return std::ranges::all_of(runs, [](const auto& count) { return count == 1; }) ? size.load() : 0;
}

std::string checkOperations() {
    const auto device = makeCpuDevice(InstructionSet::Avx512);
    return MatmulProblem(129, 140, 150).check(*device, {.threads = 4}) +
           MatmulProblem(2100, 37, 4).check(*device, {.threads = 4}) +
           ChaosProblem(100000, 3).check(*device, {.threads = 4});
}

} // namespace

// OpenMP reads its environment once, so the next test runs this one in processes of their own.
TEST_CASE("a team of four, as the environment allows") {
    const int size = runTeam(4);
    CHECK(size > 0);
    if (const char* expected = std::getenv("EXPECTED_TEAM"))
        CHECK(size == std::atoi(expected));
    CHECK(checkOperations() == kNoProblem);
}

TEST_CASE("no setting of OpenMP's ends the process or changes a result") {
    const auto [setting, size] = GENERATE(table<std::string, std::string>({{"OMP_DYNAMIC=true", ""},
                                                                           {"OMP_THREAD_LIMIT=3", "=3"},
                                                                           {"OMP_MAX_ACTIVE_LEVELS=0", "=1"},
                                                                           {"OMP_PROC_BIND=true", "=4"},
                                                                           {"OMP_STACKSIZE=16k", "=1"},
                                                                           {"OMP_STACKSIZE=2 M", "=4"},
                                                                           {"OMP_STACKSIZE=900000000G", "=1"},
                                                                           {"GOMP_STACKSIZE=16", "=1"}}));
    const Outcome outcome = run({{std::filesystem::read_symlink("/proc/self/exe"), "a team of four*"},
                                 {setting, "EXPECTED_TEAM" + size, "OMP_WAIT_POLICY=passive"}});
    CAPTURE(setting, outcome.out, outcome.err);
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out, Catch::Contains("in 1 test case"));
}

TEST_CASE("stack sizes are read as OpenMP reads them") {
    CHECK(cpu::parseStackSize("20") == 20 << 10);
    CHECK(cpu::parseStackSize("2000500B") == 2000500);
    CHECK(cpu::parseStackSize(" 10 m ") == 10 << 20);
    CHECK(cpu::parseStackSize("+3G") == size_t{3} << 30);
    for (const char* wrong : {"", "M", "10 MB", "1.5G", "7T", "99999999999999G"})
        CHECK_FALSE(cpu::parseStackSize(wrong));
}

TEST_CASE("calls from inside the program's own parallel region work, with nesting and without") {
    const int before = omp_get_max_active_levels();
    const int levels = GENERATE(1, 2);
    omp_set_max_active_levels(levels);
    std::array<int, 2> sizes{};
    std::array<std::string, 2> verdicts{"not run", "not run"};
#pragma omp parallel num_threads(2)
    {
        sizes[omp_get_thread_num()] = runTeam(3);
        verdicts[omp_get_thread_num()] = checkOperations();
    }
    omp_set_max_active_levels(before);
    CHECK(sizes == (levels == 1 ? std::array{1, 1} : std::array{3, 3}));
    CHECK(verdicts == std::array<std::string, 2>());
}

TEST_CASE("under a limit on processes, a call runs on the threads that it can get") {
    rlimit before{};
    REQUIRE(getrlimit(RLIMIT_NPROC, &before) == 0);
    bool refused = false;
    int size = 0;
    std::thread([&] {
        // The limit does not bind root. The bare system call changes the user of this thread alone.
        constexpr int kNobody = 65534;
        if (geteuid() == 0)
            syscall(SYS_setresuid, kNobody, kNobody, kNobody);
        const rlimit none{1, before.rlim_max};
        setrlimit(RLIMIT_NPROC, &none);
        try {
            std::thread([] {}).join();
        } catch (const std::system_error&) {
            refused = true;
            size = runTeam(4);
        }
    }).join();
    REQUIRE(setrlimit(RLIMIT_NPROC, &before) == 0);
    if (!refused)
        skip("this system does not enforce the limit");
    CHECK(size == 1);
}
