// A place where work can run, as placement sees it.
#pragma once

#include "runtime/placement/rates.h"

#include <bitset>

namespace pyre {

enum class Kind : uint8_t { Cpu, Cuda, Vulkan, Mpi };

constexpr std::array<Kind, 2> kGpuKinds{Kind::Cuda, Kind::Vulkan};
constexpr size_t kMostDevicesOfAKind = 16;

const char* nameOf(Kind kind);

// The two CPU targets come first, then the GPUs. On rank 0 of a job, the other ranks together count as the
// first GPU: a target with a thread of its own, which takes one piece at a time.
constexpr size_t kCpuOne = 0;
constexpr size_t kCpuAll = 1;
constexpr size_t kFirstGpu = 2;
constexpr size_t kMostTargets = kFirstGpu + kGpuKinds.size() * kMostDevicesOfAKind;

using TargetSet = std::bitset<kMostTargets>;

// What is kept about a device from one process to the next.
struct DeviceMemory {
    Rates rates;
    double startSeconds = 0; // zero if it was never started
    unsigned idleStarts = 0; // starts in a row that did not repay their time
};

enum class Readiness { Cold, Wanted, Starting, Ready, Out };

struct Target {
    std::string id;
    std::string key; // names its entry in the profile
    Kind kind = Kind::Cpu;
    size_t card = 0;       // equal for one card seen through two APIs; zero for the CPU
    bool software = false; // competes with the CPU for its cores
    Readiness readiness = Readiness::Cold;
    DeviceMemory memory{};

    bool busy = false;    // a GPU takes one piece at a time
    double restUntil = 0; // it ran out of memory, and is avoided until then
    double urge = 0;      // it is started when this reaches one
    double served = 0;    // what the work that it was given would have taken on the CPU

    // By operation: it has just started, or has surprised, so its rates are checked at the next chance.
    std::bitset<kOps.size()> suspect{};
};

// One user's kernel on one target, or on the host.
struct KernelSite {
    std::string key;       // the target's
    DeviceMemory memory{}; // its `startSeconds` are those of compiling
    Readiness code = Readiness::Cold;
    double codeSeconds = 0; // what getting the code is expected to take
    double urge = 0;        // the seconds that it would have saved so far
};

// A list of kinds and ids, as in PYRE_TARGETS.
class TargetFilter {
public:
    static constexpr const char* kValid =
        "cpu, cuda, vulkan, mpi, cpu:1, cpu:all, cuda:N and vulkan:N, separated by commas";

    // Nothing if the list makes no sense.
    static std::optional<TargetFilter> parse(std::string_view list);

    bool allows(std::string_view id) const { return entries.empty() || names(id); }
    bool allowsSome(Kind kind) const;

    // Whether it is asked for, by its kind or its id, and not merely let through by an empty list.
    bool names(std::string_view id) const;

    const std::vector<std::string>& listed() const { return entries; }

    // For a rank that serves, to which "mpi" means nothing.
    void dropCluster() { std::erase(entries, nameOf(Kind::Mpi)); }

private:
    std::vector<std::string> entries;
};

std::string_view kindOfId(std::string_view id);

} // namespace pyre
