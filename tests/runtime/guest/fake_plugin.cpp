// A GPU plugin that computes on the CPU and misbehaves on request. It serves as both kinds, so the first
// device of each is one card seen through two APIs. It says on stderr what happens to it, and aborts if the
// runtime breaks the backend contract.
//
// PYRE_FAKE holds NAME=NUMBER settings, parted by commas:
//   devices    how many cards (1)                    software   they are emulated ones
//   start_ms   the time that a start takes           no_start   a start fails
//   gate       a start waits for fake_open_gate()    wrong      from this piece on, a bit is wrong
//   lose       this piece loses the device, halfway through     full       this piece runs out of memory
//   busy       a piece of exactly so many items takes 20 ms longer
// Pieces are counted from 1 in each process. Those of the self-check count only for `wrong`.
//
// For kernels also:
//   no_load    their code does not load              miscompute their results are wrong
//   too_long   so many leading samples of a piece    garble     this piece's result breaks the contract
//   stall      a piece with this sample never ends   piece_ms   the time that a piece takes, at least
//   slow_load  this load, counting the self-check's, takes very long, and says so
#include "runtime/ir/blob.h"
#include "runtime/operations/work.h"
#include "tests/runtime/guest/evaluated_kernel.h"
#include "tests/runtime/guest/fake_settings.h"

#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

using namespace pyre;

namespace {

void require(bool kept, const char* breach) {
    if (kept)
        return;
    std::fprintf(stderr, "fake: %s\n", breach);
    std::abort();
}

std::atomic<bool> gateOpen = false, beganToStart = false;
std::atomic<long> allPieces = 0, realPieces = 0;
std::atomic<int> users[4];

// Stands for a driver's own static objects, which exit() destroys.
const struct Driver {
    pid_t process = getpid();
    ~Driver() {
        for (const std::atomic<int>& count : users)
            require(count == 0 || getpid() != process, "unloaded while in use");
    }
} driver;

class CardUse {
public:
    explicit CardUse(int card) : card(card) {
        require(getpid() == driver.process, "used after a fork");
        require(++users[card] == 1, "one card is used twice at once");
    }
    ~CardUse() { --users[card]; }

private:
    int card;
};

class FakeCode final : public test::EvaluatedKernel {
public:
    FakeCode(const ir::Kernel& kernel, std::atomic<int>& count) : EvaluatedKernel(kernel), count(count) {
        require(++count <= 140, "too many kernels are loaded");
    }
    ~FakeCode() override {
        require(getpid() == driver.process, "code was released after a fork");
        --count;
    }

private:
    std::atomic<int>& count;
};

class FakeDevice final : public Device {
public:
    explicit FakeDevice(int card) : card(card) {
        details = {"Fake GPU", "1", {static_cast<uint8_t>(card + 1)}, 1 << 30, fakeSetting("software") != 0,
                   ""};
    }

    ~FakeDevice() override { require(loaded == 0, "a device went before its code"); }

    const DeviceInfo& info() const override { return details; }
    std::string failure() const override { return "as planned"; }

    std::string start() override {
        const CardUse use(card);
        std::fputs("fake: starting\n", stderr);
        beganToStart = true;
        while (fakeSetting("gate") && !gateOpen)
            usleep(1000);
        usleep(fakeSetting("start_ms") * 1000);
        std::fputs("fake: started\n", stderr);
        return fakeSetting("no_start") ? "as planned" : "";
    }

    PieceResult run(const Piece& piece, const RunContext& context) override {
        const CardUse use(card);
        const long number = context.callId == 0 ? -1 : ++realPieces;
        if (number == fakeSetting("full"))
            return {PieceStatus::OutOfMemory};
        if (number == fakeSetting("lose"))
            return runHalf(piece);
        if (Work::of(piece).items() == static_cast<double>(fakeSetting("busy")))
            usleep(20'000);
        PieceResult result = cpu->run(piece, {0, 1, context.watcher});
        if (fakeSetting("wrong") > 0 && ++allPieces >= fakeSetting("wrong"))
            spoil(piece, result);
        return result;
    }

    CodeTarget codeTarget() const override { return {"glsl", "fake"}; }

    KernelLoad load(const ir::Kernel& kernel, std::string_view bytes, CodeGenerator&) override {
        require(ir::fingerprintOf(ir::fromBlob(bytes).value_or(ir::Kernel())) == ir::fingerprintOf(kernel),
                "another kernel's code");
        if (fakeSetting("no_load"))
            return {nullptr, "as planned"};
        if (static std::atomic<long> loads = 0; ++loads == fakeSetting("slow_load")) {
            dprintf(STDOUT_FILENO, "loading\n");
            sleep(15);
            dprintf(STDOUT_FILENO, "loaded\n");
        }
        return {std::make_shared<FakeCode>(kernel, loaded), ""};
    }

    KernelResult runKernel(const KernelPiece& whole, const RunContext& context) override {
        const CardUse use(card);
        const bool real = context.callId != 0;
        const long number = real ? ++realPieces : -1;
        if (number == fakeSetting("full") || number == fakeSetting("lose"))
            return {
                number == fakeSetting("full") ? PieceStatus::OutOfMemory : PieceStatus::DeviceLost, {}, {}};
        usleep(real ? fakeSetting("piece_ms") * 1000 : 0);
        if (const uint64_t stall = fakeSetting("stall", -1); real && stall - whole.first < whole.count) {
            // A real device gives up what follows a failed sample.
            const KernelPiece before{whole.code, whole.arguments, whole.first, stall - whole.first};
            KernelResult result = static_cast<const FakeCode*>(whole.code)->run(before, nullptr);
            if (!result.leftovers.empty()) {
                result.leftovers.push_back({stall, whole.count - before.count, Leftover::Cause::Abandoned});
                return result;
            }
            std::fputs("fake: stalled\n", stderr);
            while (context.watcher->keepGoing(0))
                usleep(1000);
            return {PieceStatus::Cancelled, {}, {}};
        }
        KernelPiece piece = whole;
        const uint64_t skipped = std::min<uint64_t>(real ? fakeSetting("too_long") : 0, piece.count);
        piece.first += skipped;
        piece.count -= skipped;
        KernelResult result = static_cast<const FakeCode*>(piece.code)->run(piece, context.watcher);
        if (skipped > 0)
            result.leftovers.insert(result.leftovers.begin(),
                                    {whole.first, skipped, Leftover::Cause::TooLong});
        if (fakeSetting("miscompute") && !result.nodes.empty())
            result.nodes.back().tallies[0].sum += 1;
        if (number == fakeSetting("garble"))
            result.leftovers.push_back({whole.first + whole.count, 5});
        return result;
    }

private:
    PieceResult runHalf(Piece piece) {
        PieceResult result{PieceStatus::DeviceLost};
        if (auto* chaos = std::get_if<ChaosPiece>(&piece); chaos && chaos->count > 1) {
            result.finished = chaos->count /= 2;
            cpu->run(piece, {});
        } else {
            spoil(piece, result);
        }
        std::fputs("fake: lost\n", stderr);
        return result;
    }

    static void spoil(const Piece& piece, PieceResult& result) {
        if (const auto* product = std::get_if<MatmulPiece>(&piece))
            product->c.row(0)[0] = std::nextafter(product->c.row(0)[0], 9.0);
        ++result.risky;
    }

    int card;
    std::atomic<int> loaded = 0;
    DeviceInfo details;
    std::unique_ptr<Device> cpu = makeCpuDevice(InstructionSet::Avx512);
};

} // namespace

#pragma GCC visibility push(default)
extern "C" {

bool pyre_backend_discover(uint32_t version, Discovery* found) {
    if (version != kBackendVersion)
        return false;
    std::fputs("fake: opened\n", stderr);
    for (int card = 0; card < fakeSetting("devices", 1); ++card)
        found->devices.push_back(std::make_unique<FakeDevice>(card));
    return true;
}

bool fake_starting() {
    return beganToStart;
}

void fake_open_gate() {
    gateOpen = true;
}

long fake_pieces() {
    return realPieces;
}
}
#pragma GCC visibility pop
