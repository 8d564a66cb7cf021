#include "runtime/placement/placer.h"

#include <cmath>

namespace pyre {

namespace {

// Until both are measured, threads are taken to pay from here on.
constexpr double kThreadedSeconds = 40e-6;
constexpr double kThreadedUnits = 1 << 19;

// A small call is over before a GPU could answer, and never makes the case for one.
constexpr double kSmallSeconds = 50e-6;
constexpr double kSmallUnits = 1 << 16;

// Work is heavy after so long in long calls. Shorter ones have less to gain, and count for less.
constexpr double kHeavySeconds = 0.02;
constexpr double kLongCallSeconds = 1e-3;
constexpr double kShortCallWeight = 1.0 / 16;

// A rank that has been idle may take so long just to notice a piece.
constexpr double kShortestClusterCall = 4e-3;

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

const Offer* bestCpuOffer(std::span<const Offer> offers, const Work& work) {
    if (offers.empty() || offers[0].target >= kFirstGpu)
        return nullptr;
    if (offers.size() == 1 || offers[1].target != kCpuAll)
        return &offers[0];
    return &offers[oneThreadWins(offers[0].estimate, offers[1].estimate, work) ? 0 : 1];
}

const Offer* bestOffer(std::span<const Offer> offers, const Work& work) {
    const Offer* best = bestCpuOffer(offers, work);
    for (const Offer& offer : offers) {
        if (offer.target < kFirstGpu)
            continue;
        if (!best || (best->estimate.known() ? offer.estimate.known() && offer.seconds() < best->seconds()
                                             : offer.estimate.trusted()))
            best = &offer;
    }
    return best;
}

std::optional<size_t> Placer::pick(const Work& work) const {
    std::vector<Offer> offers;
    for (size_t index = 0; index < targets.size(); ++index) {
        if (targets[index].readiness == Readiness::Ready &&
            (offers.empty() || !tooFar(index, offers.back().estimate)))
            offers.push_back({index, targets[index].memory.rates.estimate(work)});
    }
    const Offer* best = bestOffer(offers, work);
    return best ? std::optional(best->target) : std::nullopt;
}

Estimate Placer::estimateOn(size_t target, const Work& work, std::span<const KernelSite> sites) const {
    return (target < sites.size() ? sites[target].memory : targets[target].memory).rates.estimate(work);
}

bool Placer::tooFar(size_t target, const Estimate& home) const {
    return targets[target].kind == Kind::Mpi && home.modest() < kShortestClusterCall;
}

bool Placer::sameHardware(size_t a, size_t b) const {
    const auto hardware = [&](size_t index) { return targets[index].software ? 0 : targets[index].card; };
    return hardware(a) == hardware(b);
}

bool Placer::outshone(size_t target, const Work& work, std::span<const KernelSite> sites) const {
    const Estimate own = estimateOn(target, work, sites);
    for (size_t other = kFirstGpu; other < targets.size(); ++other) {
        if (other == target || targets[other].card != targets[target].card ||
            targets[other].readiness == Readiness::Out ||
            (other < sites.size() && sites[other].code == Readiness::Out))
            continue;
        const Estimate twin = estimateOn(other, work, sites);
        if (own.known() && twin.known() && own.seconds != twin.seconds ? twin.seconds < own.seconds
                                                                       : other < target)
            return true;
    }
    return false;
}

// `second` says that the target is outshone.
double Placer::urgeFor(size_t target, const Estimate& estimate, bool second, double seconds, double spent,
                       double heavy) const {
    const DeviceMemory& memory = targets[target].memory;
    const double start = memory.startSeconds + searchSeconds;
    if (second)
        return heavy / secondLookAfter(start);

    // A start runs in the background, so a small gain is worth one. But a program that ends has to wait
    // for it, so each start that was in vain asks for four times the gain.
    const double patience =
        std::ldexp(std::max(start, kHeavySeconds), 2 * std::min<int>(memory.idleStarts, 5) - 7);
    if (estimate.known() && estimate.cautious() < 0.9 * seconds)
        return spent * (1 - estimate.cautious() / seconds) / patience;
    const bool couldShare = sharing && !targets[target].software && seconds > kHeavySeconds;
    if (estimate.known() && couldShare && estimate.cautious() < 8 * seconds)
        return spent * seconds / (seconds + estimate.cautious()) / std::max(kHeavySeconds, patience);
    // A card that repaid its last start, and now seems to lose, may only have been hot.
    if (memory.idleStarts == 0 || (!estimate.trusted() && estimate.low < 0.9 * seconds))
        return heavy / std::max(kHeavySeconds, patience);
    return heavy / secondLookAfter(start);
}

void Placer::want(Target& target) {
    target.readiness = Readiness::Wanted;
    if (search == Search::NotYet)
        search = Search::Wanted;
}

void Placer::noteDemand(const Work& work, double seconds, double spent, std::span<const KernelSite> sites) {
    if (seconds < kSmallSeconds || (work.units() < kSmallUnits && work.op != Op::Kernel))
        return;
    const double heavy = seconds >= kLongCallSeconds ? spent : spent * kShortCallWeight;
    if (search == Search::NotYet) {
        searchUrge += heavy / (searchSeconds > 0 ? secondLookAfter(searchSeconds) : kHeavySeconds);
        if (searchUrge >= 1)
            search = Search::Wanted;
    }
    for (size_t index = kFirstGpu; index < targets.size(); ++index) {
        Target& target = targets[index];
        if (target.readiness != Readiness::Cold)
            continue;
        target.urge += urgeFor(index, estimateOn(index, work, sites), outshone(index, work, sites), seconds,
                               spent, heavy);
        if (target.urge >= 1)
            want(target);
    }
}

bool Placer::demandAny(const Work& work, TargetSet barred) {
    std::vector<Offer> cold;
    for (size_t index = 0; index < targets.size(); ++index) {
        const Target& target = targets[index];
        if (barred[index] || target.readiness == Readiness::Out)
            continue;
        if (target.readiness != Readiness::Cold)
            return true;
        cold.push_back({index, target.memory.rates.estimate(work)});
    }
    if (const Offer* best = bestOffer(cold, work))
        want(targets[best->target]);
    else if (search == Search::NotYet)
        search = Search::Wanted;
    return !cold.empty() || search != Search::Done;
}

void Placer::found(std::vector<Target> gpus) {
    const bool heavy = searchUrge >= 1 || std::any_of(targets.begin(), targets.end(),
                                                      [](const Target& target) { return target.urge >= 1; });
    const size_t first = firstFound();
    TargetSet unforeseen;
    for (size_t index = 0; index < gpus.size(); ++index) {
        Target& gpu = gpus[index];
        const auto presumed = std::find_if(targets.begin() + kFirstGpu, targets.end(),
                                           [&](const Target& target) { return target.key == gpu.key; });
        if (gpu.readiness == Readiness::Out)
            continue;
        if (presumed == targets.end()) {
            unforeseen.set(first + index);
            continue;
        }
        gpu.urge = presumed->urge;
        if (presumed->readiness == Readiness::Wanted)
            gpu.readiness = Readiness::Wanted;
    }
    targets.resize(first);
    targets.insert(targets.end(), std::make_move_iterator(gpus.begin()), std::make_move_iterator(gpus.end()));
    search = Search::Done;
    for (size_t index = kFirstGpu; heavy && index < targets.size(); ++index) {
        if (unforeseen[index] && !outshone(index, Work::typical(Op::Matmul, 1 << 30))) {
            targets[index].urge = 1;
            want(targets[index]);
        }
    }
}

void Placer::started(size_t index, double seconds) {
    Target& target = targets[index];
    target.readiness = Readiness::Ready;
    target.memory.startSeconds = seconds;
    target.suspect.set();
    if (target.urge >= 1)
        ++target.memory.idleStarts; // until it has repaid this one
}

void Placer::noteService(size_t index, double cpuSeconds) {
    Target& target = targets[index];
    target.served += cpuSeconds;
    if (target.served > target.memory.startSeconds + searchSeconds)
        target.memory.idleStarts = 0;
}

bool Placer::cardBusy(size_t target) const {
    return target >= kFirstGpu &&
           std::any_of(targets.begin() + kFirstGpu, targets.end(),
                       [&](const Target& other) { return other.busy && other.card == targets[target].card; });
}

bool Placer::gpuPossible() const {
    return search != Search::Done ||
           std::any_of(targets.begin() + kFirstGpu, targets.end(),
                       [](const Target& target) { return target.readiness != Readiness::Out; });
}

bool Placer::cpuAllowed() const {
    return targets[kCpuOne].readiness != Readiness::Out || targets[kCpuAll].readiness != Readiness::Out;
}

bool Placer::chance(double probability) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return static_cast<double>(seed >> 11) * 0x1p-53 < probability;
}

} // namespace pyre
