// What the `pyre` tool needs beyond pyre.h. It is exported under the symbol version PYRE_PRIVATE, and may
// change with any release.
#pragma once

#include "runtime/devices/fleet.h"
#include "runtime/devices/plugin.h"
#include "runtime/profile/store.h"

#include "pyre.h"

namespace pyre {

struct Timing {
    PieceResult result;
    double seconds = 0;
    std::string failure; // if the device failed
};

// What it takes to generate and run kernels, with no cache and no self-check between.
struct KernelDevice {
    Device* device = nullptr;
    unsigned threads = 1;
    Generator generator;
    std::string isa{}; // if it is not the one that calls use
};

// For one thread, in a process that makes no other Pyre calls meanwhile.
class Workbench {
public:
    // Starts every candidate.
    virtual std::vector<DeviceReport> devices() = 0;
    virtual JsonObject info() = 0;

    // A copy of what is known, and the way to make an improved copy the truth. False if it was not saved.
    // With `replacing`, all else is forgotten once it is.
    virtual Placer knowledge() = 0;
    virtual bool adopt(const Placer& placer, bool replacing) = 0;
    virtual bool forget() = 0;

    // Runs a piece on a usable target, and learns nothing from it.
    virtual Timing run(size_t target, const Piece& piece, Watcher* watcher) = 0;

    // Of a usable target, and of one thread with each instruction set below the one in use.
    virtual KernelDevice kernelDevice(size_t target) = 0;
    virtual std::vector<KernelDevice> lowerInstructionSets() = 0;

    virtual const ProfileStore& store() = 0;

protected:
    ~Workbench() = default;
};

} // namespace pyre

// Null, with a pyre_error_message(), if the environment makes no sense or the tool is of another release.
// The first call's `threadShare`, at most 1, scales the number of CPU threads.
extern "C" PYRE_API pyre::Workbench* pyre_private_workbench(const char* release, double threadShare);
