// Fails the first Vulkan call, then the second, and so on until a run meets no fault.
#include "backends/vulkan/device.h"
#include "lavapipe.h"
#include "tests/backends/conformance/conformance.h"
#include "tests/support/process.h"

#include <catch2/catch.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

using namespace pyre;
using namespace test;

namespace {

// Runs `attempt` with each call failing in turn, and returns how many there were.
template <typename Attempt>
uint64_t failEachCall(Shim& shim, bool lasting, const Attempt& attempt) {
    for (uint64_t call = 1;; ++call) {
        CAPTURE(call, lasting);
        shim.record.calls = shim.record.faults = 0;
        shim.settings.failingCall = call;
        shim.settings.failureLasts = lasting;
        attempt();
        shim.settings.failingCall = 0;
        REQUIRE(shim.record.complaints == 0);
        if (shim.record.faults == 0)
            return call - 1;
    }
}

} // namespace

TEST_CASE("a fault while starting is reported and leaks nothing") {
    Shim& shim = useLavapipe(discreteCard());
    std::string complaint;
    const uint64_t calls = failEachCall(shim, true, [&] {
        {
            const Discovery found = vulkan::discover();
            complaint = found.devices.empty() ? found.absence : found.devices[0]->start();
            REQUIRE(complaint.empty() == (shim.record.faults == 0));
            shim.settings.failingCall = 0;
        }
        REQUIRE(shim.record.liveObjects == 0);
    });
    CHECK(calls > 50);
}

TEST_CASE("a fault in a piece spoils no data and the device starts afresh") {
    const Lavapipe lavapipe(discreteCard(512 << 10)); // so small that each piece takes several jobs
    Device& device = *lavapipe.device;
    const MatmulProblem product(40, 40, 20);
    const ChaosProblem chaos(3500, 3);
    const bool lasting = GENERATE(false, true);
    uint64_t callId = 0;
    uint64_t mostFinished = 0;
    // Each attempt must fail honestly or be right. The same run without a fault then warms the device, so
    // that the next fault strikes one call later.
    const auto sweep = [&](const auto& attempt) {
        REQUIRE(attempt() == PieceStatus::Done);
        return failEachCall(lavapipe.shim, lasting, [&] {
            if (attempt() != PieceStatus::Done) {
                REQUIRE(lavapipe.shim.record.faults > 0);
                REQUIRE_FALSE(device.failure().empty());
            }
            lavapipe.shim.settings.failingCall = 0;
            REQUIRE(attempt() == PieceStatus::Done);
        });
    };
    CHECK(sweep([&] {
              const GuardedMatrix c = product.blankResult();
              const PieceStatus status = device.run(product.pieceInto(c), {.callId = ++callId}).status;
              REQUIRE((status != PieceStatus::Done || product.checkResult(c).empty()));
              return status;
          }) > 20);
    CHECK(sweep([&] {
              PieceResult result;
              REQUIRE(chaos.checkInPlace(device, {}, result) == kNoProblem);
              if (result.status != PieceStatus::Done)
                  mostFinished = std::max(mostFinished, result.finished);
              return result.status;
          }) > 20);
    CHECK(mostFinished > 0);
}

TEST_CASE("through libpyre the answer is right whichever call fails") {
    useLavapipe(); // for the environment
    for (uint64_t call = 1;; ++call) {
        const Outcome outcome = run({{LIBPYRE_USER, std::to_string(call)}, {"PYRE_TARGETS=vulkan"}});
        CAPTURE(call, outcome.err);
        REQUIRE(outcome.status == 0);
        if (outcome.out == "last on vulkan, right, clean, no fault\n") {
            CHECK(call > 100);
            break;
        }
        REQUIRE_THAT(outcome.out, Catch::EndsWith(", right, clean, fault\n"));
    }
}

TEST_CASE("a forked child leaves the device alone") {
    Lavapipe lavapipe;
    const pid_t child = fork();
    if (child == 0) {
        const uint64_t calls = lavapipe.shim.record.calls;
        const PieceStatus status = lavapipe.device->run(MonteCarloPiece{0, 100, 1, 1}, {}).status;
        lavapipe.device.reset();
        _exit(status == PieceStatus::DeviceLost && lavapipe.shim.record.calls == calls ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    CHECK(status == 0);
    CHECK(checkMonteCarlo(*lavapipe.device, {0, 100, uint64_t{1} << 62, 1}) == kNoProblem);
}
