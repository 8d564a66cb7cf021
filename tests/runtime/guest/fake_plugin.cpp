// A GPU plugin that computes on the CPU and misbehaves on request. It serves as both kinds, so the first
// device of each is one card seen through two APIs. It says on stderr what happens to it, and aborts if the
// runtime breaks the backend contract.
//
// PYRE_FAKE holds NAME=NUMBER settings, parted by commas:
//   devices    how many cards (1)                    software   they are emulated ones
//   start_ms   the time that a start takes           no_start   a start fails
//   gate       a start waits for fake_open_gate()    wrong      from this piece on, a bit is wrong
//   lose       this piece loses the device, halfway through     full       this piece runs out of memory
// Pieces are counted from 1 in each process. Those of the self-check count only for `wrong`.
#include "runtime/backend/backend.h"

#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

using namespace pyre;

namespace {

long setting(const std::string& name, long otherwise = 0) {
    const char* value = std::getenv("PYRE_FAKE");
    const std::string all = std::string(",") + (value ? value : "");
    const size_t found = all.find(',' + name + '=');
    return found == std::string::npos ? otherwise : std::strtol(&all[found + name.size() + 2], nullptr, 10);
}

void require(bool kept, const char* breach) {
    if (kept)
        return;
    std::fprintf(stderr, "fake: %s\n", breach);
    std::abort();
}

std::atomic<bool> gateOpen = false;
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

class FakeDevice final : public Device {
public:
    explicit FakeDevice(int card) : card(card) {
        details = {"Fake GPU", "1", {static_cast<uint8_t>(card + 1)}, 1 << 30, setting("software") != 0, ""};
    }

    const DeviceInfo& info() const override { return details; }
    std::string failure() const override { return "as planned"; }

    std::string start() override {
        const CardUse use(card);
        std::fputs("fake: starting\n", stderr);
        while (setting("gate") && !gateOpen)
            usleep(1000);
        usleep(setting("start_ms") * 1000);
        std::fputs("fake: started\n", stderr);
        return setting("no_start") ? "as planned" : "";
    }

    PieceResult run(const Piece& piece, const RunContext& context) override {
        const CardUse use(card);
        const long number = context.callId == 0 ? -1 : ++realPieces;
        if (number == setting("full"))
            return {PieceStatus::OutOfMemory};
        if (number == setting("lose"))
            return runHalf(piece);
        PieceResult result = cpu->run(piece, {0, 1, context.watcher});
        if (setting("wrong") > 0 && ++allPieces >= setting("wrong"))
            spoil(piece, result);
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
    for (int card = 0; card < setting("devices", 1); ++card)
        found->devices.push_back(std::make_unique<FakeDevice>(card));
    return true;
}

void fake_open_gate() {
    gateOpen = true;
}

long fake_pieces() {
    return realPieces;
}
}
#pragma GCC visibility pop
