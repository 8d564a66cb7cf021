// Programs that reach the simulated card through libpyre.
#include "tests/simulated_cuda/environment.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <catch2/catch.hpp>

#include <cstdint>
#include <map>
#include <sstream>

using namespace test;
using Catch::Contains;

namespace {

const std::string kAllRight = "chaos right on cuda\nmatmul right on cuda\nmc right on cuda\n";

struct SimulatedRun : Outcome {
    std::map<std::string, uint64_t> counts;
};

// Fails the test if the program breaks a rule of the driver, or leaves anything behind.
SimulatedRun runOnCuda(const std::vector<std::string>& arguments, const std::string& settings,
                       const std::vector<std::string>& variables = {}) {
    const ScratchDir scratch;
    const std::string report = scratch.path() / "report";
    Command command{arguments, simulatedCuda("report=" + report + "," + settings)};
    command.environment.emplace_back("PYRE_TARGETS=cuda");
    command.environment.insert(command.environment.end(), variables.begin(), variables.end());
    SimulatedRun result{run(command), {}};
    std::istringstream lines(readFile(report));
    for (std::string name; lines >> name;)
        lines >> result.counts[name];
    INFO(result.out << result.err);
    CHECK(result.counts.at("violations") == 0);
    CHECK(result.counts.at("alive") == 0);
    return result;
}

} // namespace

TEST_CASE("PYRE_TARGETS=cuda runs every operation on the card") {
    const SimulatedRun result =
        runOnCuda({ASH_CUDA_CLIENT}, GENERATE("capability=75", "capability=90,devices=2"));
    CHECK(result.out == kAllRight);
    CHECK(result.err.empty());
    CHECK(result.counts.at("abandoned") == 0);
}

TEST_CASE("through libpyre, whichever driver call fails, an answer is right or refused") {
    // With one failure, the second card takes over, unless the driver cannot even count them.
    const bool lasting = GENERATE(false, true);
    const std::string machine =
        std::string("capability=75,memory=262144,") + (lasting ? "lasting=1" : "devices=2");
    constexpr uint64_t kCallsToCountCards = 2;
    uint64_t call = 1;
    for (;; ++call) {
        INFO(machine << ", call " << call);
        const SimulatedRun result = runOnCuda({ASH_CUDA_CLIENT}, machine + ",fail=" + std::to_string(call));
        REQUIRE(result.status == 0);
        if (result.out != kAllRight) {
            REQUIRE((lasting || call <= kCallsToCountCards));
            REQUIRE_THAT(result.out,
                         !Contains("WRONG") && Contains("refused: no target") && Contains("CUDA_ERROR"));
        }
        if (result.counts.at("injected") == 0)
            break;
    }
    CHECK(call > 200);
}

TEST_CASE("the threads that feed a card do not inherit the core to which OpenMP pins the first") {
    const uint64_t unpinned = runOnCuda({ASH_CUDA_CLIENT}, "").counts.at("fewest_processors");
    if (unpinned < 2)
        skip("it takes two cores");
    const SimulatedRun pinned =
        runOnCuda({ASH_CUDA_CLIENT}, "", {"OMP_PROC_BIND=true", "OMP_PLACES=threads"});
    CHECK(pinned.out == kAllRight);
    CHECK(pinned.counts.at("fewest_processors") == unpinned);
}

TEST_CASE("a script's wide rows take few launches on a large card") {
    if (!std::filesystem::exists(program("../lib/pyre/libpyre-llvm.so")))
        skip("there is no code generator");
    const auto launchesFor = [](const std::string& count) {
        const std::string script = "say len(parallel_map(" + count + ", forge(i) { yield zeros(252); }));";
        const SimulatedRun result =
            runOnCuda({program("ashvm"), "-e", script}, "card=large", {"PYRE_KERNELS=require"});
        CHECK(result.out == count + "\n");
        return result.counts.at("launches");
    };
    // Twice the card's width. Launches that fit one slot of pinned memory would be 32 more.
    CHECK(launchesFor("67584") <= launchesFor("100") + 4);
}

TEST_CASE("pyre verify passes on the simulated card") {
    const SimulatedRun result = runOnCuda({program("pyre"), "verify", "--ops", "matmul,chaos,mc"}, "");
    CHECK(result.status == 0);
    CHECK_THAT(result.out, Contains("pass    cuda:0") && Contains(" 0 failed") && !Contains("skipped cuda"));
}

TEST_CASE("a card that computes wrong bits is left out, and pyre verify fails") {
    const SimulatedRun client = runOnCuda({ASH_CUDA_CLIENT}, "wrong=fma");
    CHECK_THAT(client.out, !Contains("WRONG") && !Contains("right on") && Contains("failed its self-check"));
    CHECK(runOnCuda({program("pyre"), "verify"}, "wrong=fma").status == 1);
}

TEST_CASE("pyre info describes the card, or says why there is none") {
    CHECK_THAT(runOnCuda({program("pyre"), "info"}, "").out,
               Contains("Simulated sm_90, 64 MiB") &&
                   Contains("usable: compute capability 9.0; matmul on tensor"));
    CHECK_THAT(runOnCuda({program("pyre"), "info"}, "devices=0").out,
               Contains("the NVIDIA driver sees no device"));

    const ScratchDir folder;
    folder.write("libcuda.so.1", "not a library");
    const Outcome broken = run(
        {{program("pyre"), "info"}, {"PYRE_TARGETS=cpu,cuda", "LD_LIBRARY_PATH=" + folder.path().string()}});
    CHECK(broken.status == 0);
    CHECK_THAT(broken.out, Contains("not usable: no NVIDIA driver (") && Contains("libcuda.so.1"));
}

// NVIDIA's link stub exports the names of the real driver, which the simulator merely claims to.
TEST_CASE("every function that the plugin looks up is in NVIDIA's own library") {
    if (!std::filesystem::exists(ASH_CUDA_STUB))
        skip("the toolkit has no " ASH_CUDA_STUB);
    const ScratchDir folder;
    std::filesystem::create_symlink(ASH_CUDA_STUB, folder.path() / "libcuda.so.1");
    const Outcome info = run(
        {{program("pyre"), "info"}, {"PYRE_TARGETS=cpu,cuda", "LD_LIBRARY_PATH=" + folder.path().string()}});
    CHECK_THAT(info.out, Contains("cuInit failed with"));
}
