#include "runtime/placement/schedule.h"

namespace pyre {

const char* describe(Reason reason) {
    switch (reason) {
    case Reason::NoWork: return "the answer needed no work";
    case Reason::OrdinaryCalls: return "ordinary calls run on the host";
    case Reason::OnlyTarget: return "the only candidate";
    case Reason::Guess: return "the default for this size, of which little is learned yet";
    case Reason::Fastest: return "predicted to be the fastest";
    case Reason::WhileStarting: return "the fastest that was ready, while a GPU was starting or busy";
    case Reason::Trial: return "a target that is not the predicted best was tried, to learn its rate";
    case Reason::Switched: return "moved to a target that proved faster during the call";
    case Reason::CodeJoined: return "compiled code joined the running call";
    case Reason::Shared: return "shared, which was predicted to end sooner";
    case Reason::Joined: return "a GPU became ready and joined the running call";
    case Reason::Redone: return "a device failed, and its work was redone";
    }
    return "";
}

Schedule::Schedule(Placer& placer, const Work& whole, uint32_t calls)
    : placer(placer), whole(whole), calls(calls), backlog(whole), rest(whole) {}

bool Schedule::hardwareFree(size_t target) const {
    for (size_t other = 0; other < lanes.size(); ++other) {
        if (lanes[other].running && placer.sameHardware(target, other))
            return false;
    }
    return true;
}

Estimate Schedule::estimateRest(size_t target, double items) const {
    const Lane& lane = lanes[target];
    const double measured = lane.secondsPerItem * items;
    if (lane.steady)
        return {measured, measured, measured, kEnoughSamples};
    const Estimate estimate =
        placer.targets[target].memory.rates.estimate(rest).scaled(lane.pace * items / rest.items());
    const bool bounded = measured > 0 && items >= lane.region.items() && estimate.seconds > measured;
    return bounded ? estimate.scaled(measured / estimate.seconds) : estimate;
}

void Schedule::collectOffers(double now) {
    lanes.resize(placer.targets.size());
    const double left = backlog.items();
    rest = left == whole.items() ? whole : partOf(whole, left / whole.items());
    offers.clear();
    for (const bool evenResting : {false, true}) {
        for (size_t index = 0; index < lanes.size(); ++index) {
            const Target& target = placer.targets[index];
            if (target.readiness != Readiness::Ready || barred[index] ||
                (now < target.restUntil && !evenResting) || (placer.cardBusy(index) && hardwareFree(index))) {
                lateTargets[index] = lateTargets[index] || target.readiness != Readiness::Ready;
                continue;
            }
            if (offers.empty() || !placer.tooFar(index, offers.back().estimate.scaled(whole.items() / left)))
                offers.push_back({index, estimateRest(index, left)});
        }
        if (!offers.empty())
            return;
    }
}

// The estimate of an unknown call firms up as its first pieces end.
void Schedule::noteDemand(const Offer& best) {
    const double seconds = best.estimate.modest() * whole.items() / backlog.items();
    if (seconds <= 1.5 * demandNoted)
        return;
    placer.noteDemand(whole, seconds, (seconds - demandNoted) * calls);
    demandNoted = seconds;
}

std::optional<Assignment> Schedule::next(double now) {
    if (backlog.empty())
        return std::nullopt;
    began = began < 0 ? now : began;
    collectOffers(now);
    const Offer* best = bestOffer(offers, rest);
    hopeless = !best && !placer.demandAny(rest, barred);
    if (!best)
        return std::nullopt;
    if (usedTargets.none())
        prediction = best->estimate.seconds;
    noteDemand(*best);

    if (const auto second = followUp(now))
        return second;
    if (const auto trial = explore(*best, now)) {
        if (backlog.empty() && usedTargets.count() == 1)
            prediction = lanes[trial->target].expected.seconds;
        return trial;
    }
    const bool known = best->estimate.known();
    if (placer.sharing && known && offers.back().target >= kFirstGpu && offers.size() > 1) {
        bool sharing = false;
        if (const auto assignment = share(*best, now, sharing); sharing)
            return assignment;
    }
    if (!hardwareFree(best->target))
        return std::nullopt;

    double fraction = 1;
    if (known) {
        const double longest = longestPiece(*best, now);
        fraction = best->seconds() / 2 > longest ? longest / best->seconds() : 1;
    } else if (rest.units() > 4 * kFirstPieceUnits && placer.gpuPossible() &&
               (best->target < kFirstGpu || placer.targets.size() > kFirstGpu + 1)) {
        fraction = kFirstPieceUnits / rest.units();
    }

    if (leader && !placer.sameHardware(*leader, best->target)) {
        explain(lateTargets[best->target] ? Reason::Joined : Reason::Switched);
    } else if (helpMayCome(best->seconds())) {
        explain(Reason::WhileStarting);
    } else if (usedTargets.none()) {
        explain(offers.size() == 1         ? Reason::OnlyTarget
                : best->estimate.trusted() ? Reason::Fastest
                                           : Reason::Guess);
    }
    // What was predicted without this target no longer holds.
    if (lateTargets[best->target] && lanes[best->target].pieces == 0)
        prediction = known ? now - began + best->estimate.seconds : best->estimate.seconds;
    leader = best->target;
    const Assignment assignment = assign(*best, fraction, now, !known || guessing(*best));
    ++lanes[best->target].pieces;
    return assignment;
}

TargetSet planTargets(const Placer& placer, const Work& work) {
    // A dry run on a copy that has nothing to spend on exploring, with the GPUs that would start in time.
    Placer stage = placer;
    stage.spend(kForever / 2);
    stage.search = Search::Done;
    const std::optional<size_t> first = placer.pick(work);
    const double seconds = first ? placer.targets[*first].memory.rates.estimate(work).seconds : kForever;
    TargetSet late;
    for (size_t index = kFirstGpu; index < stage.targets.size(); ++index) {
        Target& target = stage.targets[index];
        target.busy = false;
        if (target.readiness == Readiness::Ready || target.readiness == Readiness::Out)
            continue;
        late.set(index);
        target.readiness =
            seconds > target.memory.startSeconds + placer.searchSeconds ? Readiness::Ready : Readiness::Out;
    }
    Schedule schedule(stage, work);
    TargetSet planned;
    while (const auto assignment = schedule.next(0))
        planned.set(assignment->target);
    if (first && (planned & late).any())
        planned.set(*first);
    return planned;
}

} // namespace pyre
