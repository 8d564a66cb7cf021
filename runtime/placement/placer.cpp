#include "runtime/placement/placer.h"

#include <cmath>

namespace pyre {

using namespace tuning;

namespace {

// How much heavy work it takes to look again at what the profile says is no use.
double secondLookAfter(double costSeconds) {
    return std::max(1.0, 50 * costSeconds);
}

bool oneThreadWins(const Estimate& one, const Estimate& all, const Work& work) {
    if (one.trusted() && all.trusted())
        return one.seconds <= 1.03 * all.seconds + 1e-6; // a tie leaves the other cores free
    if (one.known() && all.known() && (one.high < all.low || all.high < one.low))
        return one.high < all.low;
    if (one.trusted() || all.trusted())
        return (one.trusted() ? one : all).seconds < kThreadedSeconds;
    return work.units() < kThreadedUnits;
}

} // namespace

const Candidate* bestCpuCandidate(std::span<const Candidate> candidates, const Work& work) {
    if (candidates.empty() || candidates[0].remote)
        return nullptr;
    if (candidates.size() == 1 || candidates[1].target != kAllThreads)
        return &candidates[0];
    return &candidates[oneThreadWins(candidates[0].estimate, candidates[1].estimate, work) ? 0 : 1];
}

const Candidate* bestCandidate(std::span<const Candidate> candidates, const Work& work) {
    const Candidate* best = bestCpuCandidate(candidates, work);
    for (const Candidate& candidate : candidates) {
        if (!candidate.remote)
            continue;
        if (!best ||
            (best->estimate.known() ? candidate.estimate.known() && candidate.seconds() < best->seconds()
                                    : candidate.estimate.trusted()))
            best = &candidate;
    }
    return best;
}

std::optional<size_t> Placer::pick(const Work& work) const {
    std::vector<Candidate> candidates;
    for (size_t index = 0; index < targets.size(); ++index) {
        if (targets[index].readiness == Readiness::Ready && targets[index].runs(work.op) &&
            (candidates.empty() || !tooFar(index, candidates.back().estimate)))
            candidates.push_back(
                {index, targets[index].isRemote(), targets[index].learned.rates.estimate(work)});
    }
    const Candidate* best = bestCandidate(candidates, work);
    return best ? std::optional(best->target) : std::nullopt;
}

bool Placer::tooFar(size_t target, const Estimate& home) const {
    return targets[target].kind == Kind::Mpi && home.modest() < kShortestClusterCall;
}

bool Placer::sameHardware(size_t a, size_t b) const {
    const auto hardware = [&](size_t index) { return targets[index].software ? 0 : targets[index].card; };
    return hardware(a) == hardware(b);
}

bool Placer::hasBetterApi(size_t target, const Work& work, const KernelState* kernel) const {
    const Estimate own = ratesOf(target, kernel).estimate(work);
    for (size_t other = 0; other < targets.size(); ++other) {
        if (other == target || targets[other].card != targets[target].card ||
            targets[other].readiness == Readiness::Out || (kernel && kernel->code(other) == Readiness::Out))
            continue;
        const Estimate twin = ratesOf(other, kernel).estimate(work);
        if (own.known() && twin.known() && own.seconds != twin.seconds ? twin.seconds < own.seconds
                                                                       : other < target)
            return true;
    }
    return false;
}

// How far this work goes towards starting the target, where 1 is all the way.
double Placer::demandFor(size_t target, const Estimate& estimate, double seconds, double spent,
                         double heavy) const {
    const Learned& learned = targets[target].learned;
    const double start = learned.startSeconds + searchSeconds;

    // A start runs in the background, so a small gain is worth one. But a program that ends has to wait
    // for it, so each start that was in vain asks for four times the gain.
    const double patience =
        std::ldexp(std::max(start, kHeavySeconds), 2 * std::min<int>(learned.idleStarts, 5) - 7);
    if (estimate.known() && estimate.cautious() < 0.9 * seconds)
        return spent * (1 - estimate.cautious() / seconds) / patience;
    const bool couldShare = sharing && !targets[target].software && seconds > kHeavySeconds;
    if (estimate.known() && couldShare && estimate.cautious() < 8 * seconds)
        return spent * seconds / (seconds + estimate.cautious()) / std::max(kHeavySeconds, patience);
    // A card that repaid its last start, and now seems to lose, may only have been hot.
    if (learned.idleStarts == 0 || (!estimate.trusted() && estimate.low < 0.9 * seconds))
        return heavy / std::max(kHeavySeconds, patience);
    return heavy / secondLookAfter(start);
}

void Placer::want(Target& target) {
    target.readiness = Readiness::Wanted;
    if (search == Search::NotYet)
        search = Search::Wanted;
}

void Placer::noteDemand(const Work& work, double seconds, double spent, const KernelState* kernel) {
    if (!work.operation().runsOnGpus || seconds < kSmallSeconds ||
        (work.units() < kSmallUnits && work.op != Op::Kernel))
        return;
    const double heavy = seconds >= kShortCallSeconds ? spent : spent * kShortCallWeight;
    if (search == Search::NotYet) {
        searchDemand += heavy / (searchSeconds > 0 ? secondLookAfter(searchSeconds) : kHeavySeconds);
        if (searchDemand >= 1)
            search = Search::Wanted;
    }
    for (size_t index = 0; index < targets.size(); ++index) {
        Target& target = targets[index];
        if (target.readiness != Readiness::Cold)
            continue;
        target.demand += hasBetterApi(index, work, kernel)
                             ? heavy / secondLookAfter(target.learned.startSeconds + searchSeconds)
                             : demandFor(index, ratesOf(index, kernel).estimate(work), seconds, spent, heavy);
        if (target.demand >= 1)
            want(target);
    }
}

bool Placer::demandAny(const Work& work, TargetSet barred) {
    std::vector<Candidate> cold;
    for (size_t index = 0; index < targets.size(); ++index) {
        const Target& target = targets[index];
        if (index == kHost || barred[index] || !target.runs(work.op) || target.readiness == Readiness::Out)
            continue;
        if (target.readiness != Readiness::Cold)
            return true;
        cold.push_back({index, target.isRemote(), target.learned.rates.estimate(work)});
    }
    if (!work.operation().runsOnGpus)
        return false;
    if (const Candidate* best = bestCandidate(cold, work))
        want(targets[best->target]);
    else if (search == Search::NotYet)
        search = Search::Wanted;
    return !cold.empty() || search != Search::Done;
}

size_t Placer::countBeforeGpus() const {
    return std::ranges::find_if(targets, &Target::isGpu) - targets.begin();
}

void Placer::found(std::vector<Target> gpus) {
    const bool heavy =
        searchDemand >= 1 ||
        std::any_of(targets.begin(), targets.end(), [](const Target& target) { return target.demand >= 1; });
    const size_t first = countBeforeGpus();
    TargetSet unforeseen;
    for (size_t index = 0; index < gpus.size(); ++index) {
        Target& gpu = gpus[index];
        const auto presumed = std::find_if(targets.begin(), targets.end(),
                                           [&](const Target& target) { return target.key == gpu.key; });
        if (gpu.readiness == Readiness::Out)
            continue;
        if (presumed == targets.end()) {
            unforeseen.set(first + index);
            continue;
        }
        gpu.demand = presumed->demand;
        if (presumed->readiness == Readiness::Wanted)
            gpu.readiness = Readiness::Wanted;
    }
    targets.resize(first);
    targets.insert(targets.end(), std::make_move_iterator(gpus.begin()), std::make_move_iterator(gpus.end()));
    search = Search::Done;
    for (size_t index = 0; heavy && index < targets.size(); ++index) {
        if (unforeseen[index] && !hasBetterApi(index, Work::typical(Op::Matmul, 1 << 30))) {
            targets[index].demand = 1;
            want(targets[index]);
        }
    }
}

void Placer::started(size_t index, double seconds) {
    Target& target = targets[index];
    target.readiness = Readiness::Ready;
    target.learned.startSeconds = seconds;
    target.suspect.set();
    if (target.demand >= 1)
        ++target.learned.idleStarts; // until it has repaid this one
}

void Placer::noteService(size_t index, double cpuSeconds) {
    Target& target = targets[index];
    target.served += cpuSeconds;
    if (target.served > target.learned.startSeconds + searchSeconds)
        target.learned.idleStarts = 0;
}

bool Placer::cardBusy(size_t target) const {
    return targets[target].isRemote() && std::ranges::any_of(targets, [&](const Target& other) {
               return other.busy && other.card == targets[target].card;
           });
}

bool Placer::remotePossible() const {
    return search != Search::Done || std::ranges::any_of(targets, [](const Target& target) {
               return target.isRemote() && target.readiness != Readiness::Out;
           });
}

bool Placer::cpuAllowed() const {
    return targets[kOneThread].readiness != Readiness::Out ||
           targets[kAllThreads].readiness != Readiness::Out;
}

bool Placer::chance(double probability) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return static_cast<double>(seed >> 11) * 0x1p-53 < probability;
}

} // namespace pyre
