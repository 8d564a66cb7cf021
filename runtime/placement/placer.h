// What placement knows between calls: the targets, which of them should be started, and how much exploring it
// can afford. It only marks what it wants; whoever drives it searches for devices and starts them.
#pragma once

#include "runtime/placement/target.h"
#include "runtime/placement/tuning.h"

#include <span>

namespace pyre {

// Looking for GPUs means opening their plugins and drivers.
enum class Search { NotYet, Wanted, Running, Done };

// A target that could take some work, and what that work would cost there.
struct Candidate {
    size_t target = 0;
    bool remote = false;
    Estimate estimate;

    // The CPU is the fallback, so it is taken at its word; any other has to be sure.
    double seconds() const { return remote ? estimate.cautious() : estimate.seconds; }
};

// The candidates are in the order of their targets, without the host. Null if there is none.
const Candidate* bestCandidate(std::span<const Candidate> candidates, const Work& work);
const Candidate* bestCpuCandidate(std::span<const Candidate> candidates, const Work& work);

// Where a member takes a KernelState, that is null for a built-in operation.
class Placer {
public:
    std::vector<Target> targets;
    Search search = Search::NotYet;
    double searchSeconds = 0; // what it took last time on this machine; zero if it was never done
    bool sharing = true;

    const Rates& ratesOf(size_t target, const KernelState* kernel) const {
        return (kernel ? kernel->on[target].learned : targets[target].learned).rates;
    }

    // Calls `tell` with each target that may get the work, its seconds (negative if they are unknown), and
    // whether it is ready.
    template <typename Tell>
    void predict(const Work& work, const KernelState* kernel, Tell tell) const {
        for (size_t index = 0; index < targets.size(); ++index) {
            const Target& target = targets[index];
            const Readiness readiness = kernel ? kernel->code(index) : target.readiness;
            if (target.runs(work.op) && target.readiness != Readiness::Out && readiness != Readiness::Out)
                tell(target, work.rows == 0 ? 0 : ratesOf(index, kernel).estimate(work).seconds,
                     readiness == Readiness::Ready);
        }
    }

    // Where the work would run among the ready targets, exploring and sharing aside.
    std::optional<size_t> pick(const Work& work) const;

    // The work takes `seconds` on the best ready target, and `spent` were used on calls like it. Once such
    // work is heavy enough, the search or some targets become Wanted.
    void noteDemand(const Work& work, double seconds, double spent, const KernelState* kernel = nullptr);

    // Whether the same card is better reached through its other API.
    bool hasBetterApi(size_t target, const Work& work, const KernelState* kernel = nullptr) const;

    // Whether a call is too short to try on this target, by `home`, the estimate for all of it on the CPU.
    bool tooFar(size_t target, const Estimate& home) const;

    // Whether two targets would only get in each other's way.
    bool sameHardware(size_t a, size_t b) const;

    // With no device ready for the work, wants one. False if none can ever be.
    bool demandAny(const Work& work, TargetSet barred);

    // The GPUs come last, since a search replaces those that were presumed from the profile.
    size_t countBeforeGpus() const;
    void found(std::vector<Target> gpus);

    // A Starting target is ready.
    void started(size_t target, double seconds);

    // It did work that would have taken so long on the CPU.
    void noteService(size_t target, double cpuSeconds);

    // Whether heavy work was the reason for a search, and not just a question about the devices.
    bool searchedForWork() const { return searchDemand >= 1; }

    bool cardBusy(size_t target) const;
    bool remotePossible() const;
    bool cpuAllowed() const;

    // Seconds that exploring may still lose.
    double credit() const { return exploringCredit; }
    void earn(double computeSeconds) {
        exploringCredit =
            std::min(exploringCredit + tuning::kExploringShare * computeSeconds, tuning::kMostCredit);
    }
    void spend(double seconds) { exploringCredit -= seconds; }

    // True with this probability, from a sequence that only the seed decides.
    bool chance(double probability);
    uint64_t seed = 0;

private:
    double demandFor(size_t target, const Estimate& estimate, double seconds, double spent,
                     double heavy) const;
    void want(Target& target);

    double exploringCredit = 0;
    double searchDemand = 0;
};

} // namespace pyre
