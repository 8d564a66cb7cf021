// The contract between the runtime, which decides, and the backends, which compute.
#pragma once

#include "base/clock.h"
#include "runtime/backend/codegen.h"
#include "runtime/backend/tree_node.h"
#include "runtime/operations/piece.h"

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace pyre {

using base::clockSeconds;

class LoadedKernel;

// Samples `first` up to `first + count` of a user's kernel.
struct KernelPiece {
    LoadedKernel* code = nullptr; // from this device
    ir::Arguments arguments;      // of the whole call
    uint64_t first = 0;
    uint64_t count = 0;
};

enum class Direction { In, Out }; // of the device

// Lets a long piece report progress and be stopped. Used only on the thread that called run().
class Watcher {
public:
    // Cheap; call it at least every 20 ms or so. False asks for the piece to end as Cancelled.
    virtual bool keepGoing(double fractionOfPiece) = 0;

    // See Transfer. `began` is by clockSeconds().
    virtual void noteTransfer(Direction, uint64_t /*bytes*/, double /*began*/) noexcept {}

protected:
    ~Watcher() = default;
};

// For a trace: during its scope, the host copies data to or from memory that the device can reach.
class Transfer {
public:
    Transfer(Watcher* watcher, Direction direction, uint64_t bytes)
        : watcher(watcher), direction(direction), bytes(bytes) {}
    ~Transfer() {
        if (watcher)
            watcher->noteTransfer(direction, bytes, began);
    }
    Transfer(const Transfer&) = delete;
    Transfer& operator=(const Transfer&) = delete;

private:
    Watcher* watcher;
    Direction direction;
    uint64_t bytes;
    double began = clockSeconds();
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
    bool software = false;   // emulated on the CPU
    std::string unusable;    // why it cannot be used, or empty
    uint32_t vendor = 0;     // its PCI id; zero if unknown
    uint64_t busAddress = 0; // orders the cards of a host; zero if unknown
};

// Generated code that one device can run.
class LoadedKernel {
public:
    virtual ~LoadedKernel() = default;

    // Takes what was requested below, on the compiler's thread. It gets no bytes if there are none. False
    // if it cannot use them.
    virtual bool receiveCode(const std::string& /*target*/, std::string_view /*bytes*/, CodeGenerator&) {
        return false;
    }

    // A device that sees another form of the code could be faster may ask for it, by the name of a target,
    // while it runs a piece. False if none will come. Whoever loads the code may set this.
    std::function<bool(const std::string& target)> requestCode;
};

struct KernelLoad {
    std::shared_ptr<LoadedKernel> code;
    std::string failure; // why there is none
};

// Samples that a piece did not finish.
struct Leftover {
    enum class Cause : uint8_t {
        Failed,     // only the host can tell what they do: it raises, or needs more than ir::kMaxRoom
        TooLong,    // for this device's loop cap, watchdog or memory; the CPU's code may finish them
        Abandoned,  // not tried, or given up because an earlier sample failed; any target may take them
        HandedOver, // they came to a part that only the host can run, at `site`
    };

    uint64_t first = 0;
    uint64_t count = 0;
    Cause cause = Cause::Failed;
    uint16_t site = 0;
};

// If the status is Done, each sample of the piece is in one leftover, or else finished: its output row is
// written or, in Mode::Risk, it is in one node. Both lists are in order, and short whatever the piece's size:
// sibling nodes are joined, and a device that meets many leftovers abandons the rest. It does that too where
// going on could hide a failed sample behind a later one that never ends. Otherwise the piece is run again.
struct KernelResult {
    PieceStatus status = PieceStatus::Done;
    std::vector<TreeNode> nodes;
    std::vector<Leftover> leftovers;

    // The part of its time that the piece should be judged by, if it ran before better code was ready.
    double tellingShare = 1;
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

    // For users' kernels, after start(). load() takes what `generator` made for codeTarget() from the
    // expanded `kernel`. Unlike the other members it may be called, and its result dropped, while a piece
    // runs.
    virtual CodeTarget codeTarget() const { return {}; }
    virtual KernelLoad load(const ir::Kernel& /*kernel*/, std::string_view /*bytes*/,
                            CodeGenerator& /*generator*/) {
        return {nullptr, "it runs no generated code"};
    }

    // On the terms of run(), and the watcher is asked even while a sample loops without end.
    virtual KernelResult runKernel(const KernelPiece& /*piece*/, const RunContext& /*context*/) {
        return {PieceStatus::DeviceLost, {}, {}};
    }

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
constexpr uint32_t kBackendVersion = 6;
constexpr const char* kDiscoverSymbol = "pyre_backend_discover";
using DiscoverFunction = bool (*)(uint32_t version, Discovery* found);

// The CPU backend is linked into libpyre.

enum class InstructionSet { Portable, Neon, Avx2, Avx512 };

// Tuned kernels for the best instruction set that the processor has, up to `highest`.
std::unique_ptr<Device> makeCpuDevice(InstructionSet highest);

} // namespace pyre
