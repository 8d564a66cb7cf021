// A place where work can run, as placement sees it.
#pragma once

#include "runtime/placement/rates.h"

#include <bitset>

namespace pyre {

// The host is the calling thread as it makes ordinary calls of a user's function. Mpi is all the other ranks
// of a job together.
enum class Kind : uint8_t { Cpu, Cuda, Vulkan, Mpi, Host };

constexpr std::array<Kind, 2> kGpuKinds{Kind::Cuda, Kind::Vulkan};
constexpr size_t kMostDevicesOfAKind = 16;

const char* nameOf(Kind kind);

// The indices of the three targets that every process has.
constexpr size_t kHost = 0;
constexpr size_t kOneThread = 1;
constexpr size_t kAllThreads = 2;

constexpr size_t kMostTargets = 3 + kGpuKinds.size() * kMostDevicesOfAKind;

using TargetSet = std::bitset<kMostTargets>;

// What is kept about a device from one process to the next.
struct Learned {
    Rates rates;
    double startSeconds = 0; // zero if it was never started
    unsigned idleStarts = 0; // starts in a row that did not repay their time
};

// Of a device, or of a kernel's code for one. Placement only makes a Cold one Wanted; its driver does the
// rest.
enum class Readiness { Cold, Wanted, Starting, Ready, Out };

constexpr bool isUnderWay(Readiness readiness) {
    return readiness == Readiness::Wanted || readiness == Readiness::Starting;
}

struct Target {
    std::string id;
    std::string key; // names its entry in the profile
    Kind kind = Kind::Cpu;
    size_t card = 0;       // equal for one card seen through two APIs; zero for the CPU
    bool software = false; // competes with the CPU for its cores
    Readiness readiness = Readiness::Cold;
    Learned learned{};

    bool busy = false;    // with a piece of any call
    double restUntil = 0; // it ran out of memory, and is avoided until then
    double demand = 0;    // it is started when this reaches one
    double served = 0;    // what the work that it was given would have taken on the CPU

    // By operation: it has just started, or has surprised, so its rates are checked at the next chance.
    std::bitset<kAllOps.size()> suspect{};

    bool isGpu() const { return kind == Kind::Cuda || kind == Kind::Vulkan; }

    // It has memory of its own, and a thread that drives it. It takes one piece at a time.
    bool isRemote() const { return isGpu() || kind == Kind::Mpi; }

    bool runs(Op op) const {
        return kind == Kind::Host  ? op == Op::Kernel
               : kind == Kind::Mpi ? operationOf(op).divisible
                                   : kind == Kind::Cpu || operationOf(op).runsOnGpus;
    }

    // The most demanding samples that it can finish.
    Region::Need meets() const {
        return kind == Kind::Host ? Region::Need::Host : isRemote() ? Region::Need::Any : Region::Need::Cpu;
    }
};

// One user's kernel on one target.
struct KernelOnTarget {
    std::string key;   // the target's
    Learned learned{}; // its `startSeconds` are those of compiling
    Readiness code = Readiness::Cold;
    double codeSeconds = 0; // what getting the code is expected to take
    double demand = 0;      // the seconds that the code would have saved so far
};

// What is known of one kernel between calls.
struct KernelState {
    std::vector<KernelOnTarget> on; // by target

    // Of ordinary calls that ran although there was code: in all, and when the code was last tried.
    double secondsUnused = 0, secondsAtRetry = 0;

    // The two CPU targets share their code, and the host needs none.
    static size_t codeOwner(size_t target) { return target == kAllThreads ? kOneThread : target; }
    KernelOnTarget& ownerOfCode(size_t target) { return on[codeOwner(target)]; }
    Readiness code(size_t target) const {
        return target == kHost ? Readiness::Ready : on[codeOwner(target)].code;
    }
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
