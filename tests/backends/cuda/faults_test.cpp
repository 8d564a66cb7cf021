// The CUDA backend when things go wrong.
#include "tests/backends/conformance/conformance.h"
#include "tests/backends/cuda/rig.h"

#include <catch2/catch.hpp>
#include <cuda.h>

#include <algorithm>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

using namespace test;
using Catch::Contains;
using Catch::Equals;
using pyre::PieceStatus;

namespace {

const auto kNothingWrong = Equals("");

// Small enough that the slots and lanes are used again, and tiles of b are replaced.
const std::string kSmallCard = "capability=75,memory=131072,kilohertz=10,lasting=";

// Does what the runtime does: whatever the card leaves undone, the CPU finishes.
class Recovering final : public pyre::Device {
public:
    explicit Recovering(pyre::Device& card) : card(card) {}

    const pyre::DeviceInfo& info() const override { return card.info(); }
    std::string start() override { return card.start(); }

    pyre::PieceResult run(const pyre::Piece& piece, const pyre::RunContext& context) override {
        const pyre::PieceResult partial = card.run(piece, context);
        if (partial.status == PieceStatus::Done)
            return partial;
        CHECK(driverReport().injected > 0);
        CHECK_FALSE(card.failure().empty());
        const auto* chaos = std::get_if<pyre::ChaosPiece>(&piece);
        if (!chaos)
            return pyre::runReference(piece);
        pyre::PieceResult rest = pyre::runReference(
            pyre::ChaosPiece{chaos->input + partial.finished, chaos->output + partial.finished,
                             chaos->count - partial.finished, chaos->iterations});
        rest.steps += partial.steps;
        return rest;
    }

private:
    pyre::Device& card;
};

// Fails the first driver call, then the second, and so on, until a run meets no fault. Returns how many ran.
template <typename Work>
uint64_t failEachCall(const std::string& settings, uint64_t firstCall, Work work) {
    for (uint64_t call = firstCall;; ++call) {
        const std::string all = settings + ",fail=" + std::to_string(call);
        INFO(all);
        {
            CudaRig rig(all);
            if (rig.found.devices.empty()) {
                CHECK_THAT(rig.found.absence, Contains("failed with CUDA_ERROR"));
            } else if (const std::string refusal = rig.found.devices[0]->start(); !refusal.empty()) {
                CHECK_THAT(refusal, Contains("failed with CUDA_ERROR"));
            } else {
                Recovering device(*rig.found.devices[0]);
                work(device);
            }
        }
        if (driverReport().injected == 0)
            return call - firstCall;
    }
}

uint64_t callsToStart(const std::string& settings) {
    CudaRig rig(settings);
    rig.started();
    return driverReport().calls;
}

} // namespace

TEST_CASE("failing each driver call in turn, from the first, loses nothing") {
    const std::string lasting = GENERATE("0", "1");
    const MatmulProblem matmul(3, 17, 3);
    CHECK(failEachCall("memory=4000000,lasting=" + lasting, 1,
                       [&](pyre::Device& device) { CHECK_THAT(matmul.check(device), kNothingWrong); }) > 100);
}

TEST_CASE("failing each driver call of a tiled matmul loses nothing") {
    const std::string settings = kSmallCard + GENERATE("0", "1");
    const MatmulProblem deep(9, 70, 65);
    CHECK(failEachCall(settings, callsToStart(settings), [&](pyre::Device& device) {
              // The second time, it must not trust what a failed run left of b.
              CHECK_THAT(deep.check(device, {.callId = 1}), kNothingWrong);
              if (driverReport().injected > 0)
                  CHECK_THAT(deep.check(device, {.callId = 1}), kNothingWrong);
          }) > 100);
}

TEST_CASE("failing each driver call of chaos in place and of Monte Carlo loses nothing") {
    const std::string settings = kSmallCard + GENERATE("0", "1");
    const ChaosProblem chaos(2500, 2);
    CHECK(failEachCall(settings, callsToStart(settings), [&](pyre::Device& device) {
              CHECK_THAT(chaos.check(device), kNothingWrong);
              CHECK_THAT(checkMonteCarlo(device, {5, 2001, uint64_t{1} << 62, 9}), kNothingWrong);
          }) > 200);
}

TEST_CASE("when memory is taken by others, the tiles shrink, and grow back later") {
    CudaRig rig("capability=75,memory=4194304");
    pyre::Device& device = rig.started();
    CUcontext context = nullptr;
    CUdeviceptr taken = 0;
    CUdeviceptr rest = 0;
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxPushCurrent(context);
    REQUIRE(cuMemAlloc(&taken, 4000000) == CUDA_SUCCESS);
    REQUIRE(cuMemAlloc(&rest, 190000) == CUDA_SUCCESS);

    const MatmulProblem problem(100, 200, 130);
    const auto launchesFor = [&](uint64_t callId) {
        const uint64_t before = driverReport().launches;
        CHECK_THAT(problem.check(device, {.callId = callId}), kNothingWrong);
        return driverReport().launches - before;
    };
    CHECK(device.run(problem.pieceInto(problem.blankResult()), {}).status == PieceStatus::OutOfMemory);
    CHECK_THAT(device.failure(), Equals("cuMemAlloc failed with CUDA_ERROR_OUT_OF_MEMORY"));
    cuMemFree(rest);
    const uint64_t squeezed = launchesFor(1);
    cuMemFree(taken);
    CHECK(launchesFor(2) < squeezed);

    CUcontext current = nullptr;
    cuCtxPopCurrent(&current);
    CHECK(current == context);
    cuCtxGetCurrent(&current);
    CHECK(current == nullptr);
    cuDevicePrimaryCtxRelease(0);
}

TEST_CASE("b is sent again after another call was cut short, or took its memory") {
    CudaRig rig("capability=75,fail=4,fail_in=cuMemAlloc");
    pyre::Device& device = rig.started();
    const MatmulProblem problem(5, 20, 20);
    const MatmulProblem other(5, 20, 20, Values::Coarse);
    CHECK_THAT(problem.check(device, {.callId = 1}), kNothingWrong);

    StoppingWatcher onceBIsSent(2);
    CHECK(device.run(other.pieceInto(other.blankResult()), {.callId = 2, .watcher = &onceBIsSent}).status ==
          PieceStatus::Cancelled);
    CHECK_THAT(problem.check(device, {.callId = 1}), kNothingWrong);

    CHECK_THAT(ChaosProblem(1000, 1).check(device), kNothingWrong);
    CHECK(driverReport().injected == 1);
    CHECK_THAT(problem.check(device, {.callId = 1}), kNothingWrong);
}

TEST_CASE("chaos in place is right when the memory runs out after it has begun") {
    // The buffers of the third lane are refused, after two chunks have gone out.
    CudaRig rig("capability=75,kilohertz=10,fail=5,fail_in=cuMemAlloc");
    CHECK_THAT(ChaosProblem(2500, 2).check(rig.started()), kNothingWrong);
    CHECK(driverReport().injected == 1);
}

TEST_CASE("a piece reports progress, stops when asked, and leaves the card usable") {
    CudaRig rig(kSmallCard + "0");
    pyre::Device& device = rig.started();
    const ChaosProblem chaos(9000, 2);
    const MatmulProblem matmul(130, 9, 70);
    const pyre::MonteCarloPiece samples{0, 9000, uint64_t{1} << 63, 1};

    StoppingWatcher patient;
    CHECK_THAT(matmul.check(device, {.watcher = &patient}), kNothingWrong);
    CHECK(std::ranges::is_sorted(patient.fractions));
    CHECK(
        (patient.fractions.front() == 0 && patient.fractions.back() > 0.9 && patient.fractions.back() <= 1));

    for (const size_t look : {1, 2, 17, 40}) {
        std::vector<StoppingWatcher> watchers(3, StoppingWatcher(look));
        CHECK_THAT(chaos.checkInterrupted(device, {.watcher = &watchers[0]}, PieceStatus::Cancelled),
                   kNothingWrong);
        CHECK(device.run(samples, {.watcher = &watchers[1]}).status == PieceStatus::Cancelled);
        CHECK(device.run(matmul.pieceInto(matmul.blankResult()), {.callId = look, .watcher = &watchers[2]})
                  .status == PieceStatus::Cancelled);
        CHECK_THAT(matmul.check(device, {.callId = look}), kNothingWrong);
    }
}

TEST_CASE("a kernel that the watchdog ends loses the card, and frees its memory") {
    CudaRig rig("capability=75,watchdog=100");
    pyre::Device& device = rig.started();
    CHECK_THAT(ChaosProblem(1000, 50).checkInterrupted(device, {}, PieceStatus::DeviceLost), kNothingWrong);
    CHECK(driverReport().alive == 0);
    CHECK(device.run(pyre::MonteCarloPiece{0, 10, 0, 0}, {}).status == PieceStatus::DeviceLost);
    CHECK_THAT(device.failure(), Contains("CUDA_ERROR_LAUNCH_TIMEOUT"));
    simulated_cuda_reset(""); // the rig would count the timeout as a violation
}

TEST_CASE("a graph that the program captures is not spoilt") {
    const auto modeOfThisThread = [] {
        CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
        cuThreadExchangeStreamCaptureMode(&mode);
        return mode;
    };
    CudaRig rig("capturing=1");
    CHECK_THAT(MatmulProblem(5, 20, 20).check(rig.started()), kNothingWrong);
    CHECK(modeOfThisThread() == CU_STREAM_CAPTURE_MODE_GLOBAL);
}

TEST_CASE("discovery says why a card is missing or unusable, and starts nothing") {
    CHECK_THAT(CudaRig("devices=0").found.absence, Equals("the NVIDIA driver sees no device"));

    const auto [settings, reason] = GENERATE(table<std::string, std::string>({
        {"capability=61", "its compute capability is 6.1, and 7.5 is the lowest supported"},
        {"driver=11040",
         "the driver supports CUDA 11.4, and driver 525, for CUDA 12.0, is the oldest that will do"},
    }));
    const CudaRig rig(settings);
    REQUIRE(rig.found.devices.size() == 1);
    CHECK_THAT(rig.found.devices[0]->info().unusable, Contains(reason));
    CHECK_THAT(rig.found.devices[0]->start(), Contains(reason));
    CHECK(driverReport().alive == 0);

    pyre::Discovery untouched;
    CHECK_FALSE(cudaPlugin()(pyre::kBackendVersion + 1, &untouched));
    CHECK(untouched.devices.empty());
}

TEST_CASE("two cards work at once, from threads that did not start them") {
    CudaRig rig("devices=2");
    pyre::Device* devices[] = {&rig.started(0), &rig.started(1)};
    CHECK(devices[0]->info().uuid != devices[1]->info().uuid);
    const MatmulProblem problem(70, 33, 70);
    std::string problems[2];
    const auto work = [&](int index) {
        for (int round = 0; round < 5; ++round)
            problems[index] += problem.check(*devices[index]);
    };
    std::thread first(work, 0);
    std::thread(work, 1).join();
    first.join();
    CHECK_THAT(problems[0] + problems[1], kNothingWrong);
}

TEST_CASE("a forked child leaves the driver and the copy threads alone") {
    CudaRig rig("");
    pyre::Device& device = rig.started();
    const ChaosProblem problem(100, 1);
    CHECK_THAT(MatmulProblem(1, 300, 512).check(device, {.threads = 2}), kNothingWrong);
    const pid_t child = fork();
    if (child == 0) {
        const bool refused = problem.checkInterrupted(device, {}, PieceStatus::DeviceLost).empty() &&
                             device.failure() == "CUDA does not survive fork";
        rig.found.devices.clear();
        _exit(refused ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
}
