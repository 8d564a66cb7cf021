// What placement knows between calls: the targets, which of them should be started, and how much
// exploring it can afford. It only wishes; whoever drives it searches for devices and starts them.
#pragma once

#include "runtime/placement/target.h"

#include <span>

namespace pyre {

// Looking for GPUs means opening their plugins and drivers.
enum class Search { NotYet, Wanted, Running, Done };

// A target that could take some work, and what that work would cost there.
struct Offer {
    size_t target = 0;
    Estimate estimate;

    // The CPU is the fallback, so it is taken at its word; a GPU has to be sure.
    double seconds() const { return target < kFirstGpu ? estimate.seconds : estimate.cautious(); }
};

// Null if there are no offers.
const Offer* bestOffer(std::span<const Offer> offers, const Work& work);
const Offer* bestCpuOffer(std::span<const Offer> offers, const Work& work);

class Placer {
public:
    // Of compute time. The promise is 2%, which leaves room for trials that take longer than expected.
    static constexpr double kExploringShare = 0.0125;

    std::vector<Target> targets;
    Search search = Search::NotYet;
    double searchSeconds = 0; // what it took last time on this machine; zero if it was never done
    bool sharing = true;

    // Where the work would run among the ready targets, exploring and sharing aside.
    std::optional<size_t> pick(const Work& work) const;

    // The work takes `seconds` on the best ready target, and `spent` were used on calls like it. Once such
    // work is heavy enough, the search or some targets become Wanted. A kernel's rates are in `sites`.
    void noteDemand(const Work& work, double seconds, double spent, std::span<const KernelSite> sites = {});

    // Whether the same card is better reached through its other API.
    bool outshone(size_t target, const Work& work, std::span<const KernelSite> sites = {}) const;

    // Where the GPUs begin that a search finds. The cluster is there from the start.
    size_t firstFound() const {
        return kFirstGpu + (targets.size() > kFirstGpu && targets[kFirstGpu].kind == Kind::Mpi ? 1 : 0);
    }

    // Whether a call is too short to try on this target, by `home`, the estimate for all of it on the CPU.
    bool tooFar(size_t target, const Estimate& home) const;

    // Whether two targets would only get in each other's way.
    bool sameHardware(size_t a, size_t b) const;

    // With no target ready for the work, wants one. False if none can ever be.
    bool demandAny(const Work& work, TargetSet barred);

    // Ends the search: these replace the GPUs that were presumed from the profile.
    void found(std::vector<Target> gpus);

    // A Starting target is ready.
    void started(size_t target, double seconds);

    // It did work that would have taken so long on the CPU.
    void noteService(size_t target, double cpuSeconds);

    // Whether heavy work was the reason for a search, and not just a question about the devices.
    bool searchedForWork() const { return searchUrge >= 1; }

    bool cardBusy(size_t target) const;
    bool gpuPossible() const;
    bool cpuAllowed() const;

    // Seconds that exploring may still lose.
    double credit() const { return exploringCredit; }
    void earn(double computeSeconds) {
        exploringCredit = std::min(exploringCredit + kExploringShare * computeSeconds, kMostCredit);
    }
    void spend(double seconds) { exploringCredit -= seconds; }

    // True with this probability, from a sequence that only the seed decides.
    bool chance(double probability);
    uint64_t seed = 0;

private:
    static constexpr double kMostCredit = 0.25;

    Estimate estimateOn(size_t target, const Work& work, std::span<const KernelSite> sites) const;
    double urgeFor(size_t target, const Estimate& estimate, bool second, double seconds, double spent,
                   double heavy) const;
    void want(Target& target);

    double exploringCredit = 0;
    double searchUrge = 0;
};

} // namespace pyre
