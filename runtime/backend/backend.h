// The contract between the runtime, which decides, and the backends, which compute.
#pragma once

#include "runtime/backend/piece.h"

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace pyre {

enum class PieceStatus { Done, Cancelled, OutOfMemory, DeviceLost };

struct PieceResult {
    PieceStatus status = PieceStatus::Done;
    uint64_t risky = 0; // Monte Carlo
    uint64_t steps = 0; // chaos: steps really taken, summed over the elements
    // Chaos that failed: so many leading elements are final, and the other outputs are untouched, so that
    // in-place data can be finished elsewhere. The other operations are simply run again.
    uint64_t finished = 0;
};

// Lets a long piece report progress and be stopped. Used only on the thread that called run().
class Watcher {
public:
    // Cheap; call it at least every 20 ms or so. False asks for the piece to end as Cancelled.
    virtual bool keepGoing(double fractionOfPiece) = 0;

protected:
    ~Watcher() = default;
};

struct RunContext {
    // Equal for the pieces of one call, whose inputs do not change meanwhile, and never used again:
    // a device may keep an input in its own memory for the next piece.
    uint64_t callId = 0;
    unsigned threads = 1; // for the CPU
    Watcher* watcher = nullptr;
};

struct DeviceInfo {
    std::string name;
    std::string speedKey;           // what else changes its speed: driver, instruction set, kernel version
    std::array<uint8_t, 16> uuid{}; // equal for one card seen through two APIs; zero if unknown
    uint64_t memoryBytes = 0;
    bool software = false; // emulated on the CPU
    std::string unusable;  // why it cannot be used, or empty
};

// No member throws anything but std::bad_alloc. The CPU takes calls from many threads at once; any other
// device takes one at a time, though not always from the same thread.
class Device {
public:
    virtual ~Device() = default;

    virtual const DeviceInfo& info() const = 0;

    // The slow set-up, done once before the first piece. Returns why it failed, or nothing.
    virtual std::string start() = 0;

    // Runs a piece of any size to its end, in tiles if it exceeds the device's memory, and in submissions
    // short enough for a display driver's watchdog. Nothing touches the piece's memory after it returns.
    // A NaN that it hands back has no payload, unless an input had that payload.
    virtual PieceResult run(const Piece& piece, const RunContext& context) = 0;

    // What went wrong in the latest run() that failed.
    virtual std::string failure() const { return {}; }

    // What start() found out and chose, such as an emulated fma, for people to read.
    virtual std::string notes() const { return {}; }
};

struct Discovery {
    std::vector<std::unique_ptr<Device>> devices; // in the order of their ids
    std::string absence;                          // why there are none
};

// A GPU backend is a plugin, lib/pyre/libpyre-KIND.so beside libpyre.so, that exports this one function.
// It answers false, and touches nothing, if it was built for another version of this header.
constexpr uint32_t kBackendVersion = 1;
constexpr const char* kDiscoverSymbol = "pyre_backend_discover";
using DiscoverFunction = bool (*)(uint32_t version, Discovery* found);

// The CPU backend is linked into libpyre.

enum class InstructionSet { Portable, Neon, Avx2, Avx512 };

// Tuned kernels for the best instruction set that the processor has, up to `highest`.
std::unique_ptr<Device> makeCpuDevice(InstructionSet highest);

// The plain loops that define each result, on the calling thread.
PieceResult runReference(const Piece& piece);

} // namespace pyre
