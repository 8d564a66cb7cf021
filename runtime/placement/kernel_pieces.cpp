// Which targets with code get a piece of a kernel's call, and how large it is.
#include "runtime/placement/kernel_schedule.h"

#include <utility>

namespace pyre {

namespace {

// In seconds: a piece by stored rates alone, one while help may come, and one beside a rival.
constexpr double kProbe = 0.002;
constexpr double kSlice = 0.02;
constexpr double kWatchedPiece = 0.25;

// One thread gets no more than this, so that dearer data cannot keep the other cores idle for long.
constexpr double kOneThreadPiece = 100e-6;

// A GPU gets a call this short in one piece, and is not worth asking about one that is shorter still.
constexpr double kLongestUncheckedCall = 0.025;
constexpr double kShortestGpuCall = 50e-6;

// Enough to fill the vectors of a thread many times, and to tell something of a GPU.
constexpr uint64_t kLeastSamplesForAThread = 256;
constexpr uint64_t kLeastGpuPiece = 256;
constexpr uint64_t kFirstGpuPiece = 4096;

// A target that is more than so many times slower than the best would gain under 7% by sharing.
constexpr double kHelperRange = 14;

// The share of compute time that goes to checking again on a target that is known to lose.
constexpr double kRetrialShare = 0.002;

constexpr double kTrialGrowth = 8;

} // namespace

// In seconds: how long the target may go before the choice is looked at again.
double KernelSchedule::longestPiece(const Offer& offer, double now) {
    if (offer.target == kCpuOne && mayHaveCode(kCpuAll))
        return kOneThreadPiece;
    bool others = placer.search != Search::Done;
    bool coming = placer.search == Search::Wanted || placer.search == Search::Running;
    const auto underWay = [](Readiness state) {
        return state == Readiness::Wanted || state == Readiness::Starting;
    };
    for (size_t index = 0; index < lanes.size(); ++index) {
        if (!mayHaveCode(index) || KernelState::codeOwner(index) == KernelState::codeOwner(offer.target))
            continue;
        others = true;
        coming |= underWay(placer.targets[index].readiness) || underWay(state.codeSite(index).code) ||
                  (lanes[index].running && lanes[index].trial);
    }
    if (!others)
        return kForever;
    if (lanes[offer.target].secondsPerSample == 0)
        return offer.target < kFirstGpu ? kProbe : kLongestUncheckedCall / 2;
    if (placer.targets[offer.target].kind == Kind::Mpi)
        return pieceBesideCluster(now - began);
    if (coming)
        return kSlice;
    return offers.size() > 1 ? kWatchedPiece : std::max(kSlice, now - began);
}

std::optional<KernelAssignment> KernelSchedule::cut(size_t target, double samples, double now) {
    const SampleRange* range = backlog.openTo(target >= kFirstGpu);
    if (!range)
        return std::nullopt;
    const uint64_t least = target >= kFirstGpu
                               ? kLeastGpuPiece
                               : kLeastSamplesForAThread * (target == kCpuAll ? terms.threads : 1);
    uint64_t count = static_cast<uint64_t>(std::clamp(samples, static_cast<double>(least), 0x1p62));
    // Stored rates may have come from far cheaper data, which one thread should find out soon.
    if (target == kCpuOne && mayHaveCode(kCpuAll) && lanes[target].pieces == 0 && count > least)
        count = std::max(count / 16, least / 4);
    count = std::min(count, lanes[target].mostSamples);
    count = count + count / 2 >= range->count ? range->count : roundedToNodes(range->first, count);
    return assign(target, backlog.take(*range, count), now);
}

// A piece for a target that is no help, as far as is known.
std::optional<KernelAssignment> KernelSchedule::tryTarget(const Offer& offer, const Offer& best, double now) {
    Lane& lane = lanes[offer.target];
    const double left = rest().items();
    const double seconds = best.seconds();
    const double credit = placer.credit() + Placer::kExploringShare * (now - began + seconds);
    double samples = left;
    if (seconds < 4 * kProbe) {
        // Too short to cut, so the whole call is the trial.
        const Estimate& own = offer.estimate;
        const double risk = own.trusted() ? own.seconds : std::max(own.seconds, kProbe);
        const bool due =
            own.trusted() ? placer.chance(kRetrialShare * seconds / own.seconds) : own.low < seconds;
        if (!due || risk > credit || seconds < kShortestGpuCall || left < whole.items())
            return std::nullopt;
    } else {
        // Beside the leader it costs nothing, unless it holds up the end or takes the leader's cores.
        const bool beside = !placer.sameHardware(offer.target, best.target);
        const double budget = beside ? seconds / 2 : credit;
        const bool grows = lane.improving && kTrialGrowth * lane.seconds < budget;
        const bool again = now - lane.began > std::max(2 * kWatchedPiece, lane.seconds / kRetrialShare);
        if (lanes[best.target].secondsPerSample == 0 || credit <= 0 || !(lane.pieces == 0 || grows || again))
            return std::nullopt;
        const double fraction =
            std::min(kProbe / 2, seconds / 256) / std::max(seconds, offer.estimate.seconds);
        samples = grows ? kTrialGrowth * static_cast<double>(lane.piece.count) : fraction * left;
        if (std::max(samples, static_cast<double>(kLeastGpuPiece)) > left / 4)
            return std::nullopt;
    }
    std::optional<KernelAssignment> assignment = cut(offer.target, samples, now);
    if (assignment) {
        lane.trial = assignment->trial = true;
        lane.bestSeconds = seconds * static_cast<double>(assignment->samples.count) / left;
        assignment->patience =
            std::max(kSlice, placer.sameHardware(offer.target, best.target) ? credit : seconds / 2);
        explain(Reason::Trial);
    }
    return assignment;
}

// Finds the moment at which a team would end together, and gives a free member its part, or half of that
// while there is time to correct the shares.
std::optional<KernelAssignment> KernelSchedule::share(const Offer& best, double now) {
    const double left = rest().items();
    double outlook = best.estimate.seconds; // for what is left
    const auto take = [&](const Offer& offer, double samples, Reason reason) {
        const bool first = usedTargets.none() && idle() && !usedHost();
        const bool joins = std::exchange(lanes[offer.target].late, false) && !first;
        const std::optional<KernelAssignment> assignment = cut(offer.target, samples, now);
        if (assignment)
            explain(!joins ? reason : offer.target < kFirstGpu ? Reason::CodeJoined : Reason::Joined);
        // What was predicted without this target no longer holds.
        if (first || (joins && assignment))
            prediction =
                outlook < 0 ? outlook : now - began + outlook * (1 + static_cast<double>(withheld) / left);
        return assignment;
    };
    // What was too long for a GPU goes to the CPU, however slow that is.
    if (backlog.front().need == SampleRange::Need::Cpu && hardwareFree(offers[0].target))
        return take(offers[0], static_cast<double>(backlog.front().count), Reason::Shared);
    const Reason alone = !best.estimate.trusted() && usedTargets.none() ? Reason::Guess : Reason::Fastest;
    if (!best.estimate.known()) {
        const double probe = best.target < kFirstGpu ? 0 : kFirstGpuPiece;
        return hardwareFree(best.target)
                   ? take(best, longestPiece(best, now) == kForever ? left : probe, alone)
                   : std::nullopt;
    }

    std::vector<const Offer*> team{&best};
    for (const Offer& offer : offers) {
        if (&offer == &best)
            continue;
        const bool helps =
            placer.sharing && offer.estimate.known() && best.seconds() > 2 * kProbe &&
            offer.seconds() < kHelperRange * best.seconds() &&
            std::ranges::none_of(
                team, [&](const Offer* member) { return placer.sameHardware(member->target, offer.target); });
        if (helps) {
            team.push_back(&offer);
        } else if (hardwareFree(offer.target)) {
            if (const std::optional<KernelAssignment> trial = tryTarget(offer, best, now))
                return trial;
        }
    }
    double speed = 0, work = 1; // in shares of the backlog
    for (const Offer* member : team) {
        const Lane& lane = lanes[member->target];
        speed += 1 / member->seconds();
        work += lane.running ? std::max(0.0, lane.began + lane.seconds - now) / member->seconds() : 0;
    }
    outlook = team.size() > 1 ? work / speed : outlook;
    for (const Offer* member : team) {
        if (!hardwareFree(member->target))
            continue;
        double seconds = work / speed;
        if (team.size() > 1 && seconds > 2 * kProbe)
            seconds /= 2;
        const double longest = longestPiece(*member, now);
        const double samples = left * (seconds / 2 > longest ? longest : seconds) / member->seconds();
        if (const auto assignment = take(*member, samples, team.size() > 1 ? Reason::Shared : alone))
            return assignment;
    }
    return std::nullopt;
}

} // namespace pyre
