#include "runtime/placement/schedule.h"

#include <cmath>
#include <limits>

namespace pyre {

namespace {

constexpr double kForever = std::numeric_limits<double>::max();

// Nothing could beat one thread on a call this short.
constexpr double kTinySeconds = 2e-6;

// The share of compute time that goes to checking again on each target that is known to lose.
constexpr double kRetrialShare = 0.002;
constexpr unsigned kMostTrialsInACall = 8;

// Sharing must gain this much, after the cost of waking threads and of further pieces.
constexpr double kSharingGain = 0.93;
constexpr double kSharingSeconds = 300e-6;

// A target within this factor of the best could share the work, or overtake if the best slows down.
constexpr double kRivalRange = 8;

constexpr double kLongestHabitCall = 1e-3;
constexpr double kHabitSeconds = 8e-3;
constexpr double kMostHabitUses = 1024;

// A guess can be far too high, and would then buy exploring and start devices for nothing.
double modestSeconds(const Estimate& estimate) {
    return estimate.known() ? std::min(estimate.seconds, 4 * estimate.low) : 0;
}

} // namespace

const char* describe(Reason reason) {
    switch (reason) {
    case Reason::NoWork: return "the answer needed no work";
    case Reason::OnlyTarget: return "the only candidate";
    case Reason::Guess: return "the default for this size, of which little is learned yet";
    case Reason::Fastest: return "predicted to be the fastest";
    case Reason::WhileStarting: return "the fastest that was ready, while a GPU was starting or busy";
    case Reason::Trial: return "trying a target to learn its rate";
    case Reason::Switched: return "moved to a target that proved faster during the call";
    case Reason::Shared: return "shared, which was predicted to end sooner";
    case Reason::Joined: return "a GPU became ready and joined the running call";
    case Reason::Redone: return "a device failed, and its work was redone";
    }
    return "";
}

Schedule::Schedule(Placer& placer, const Work& whole, uint32_t calls)
    : placer(placer), whole(whole), calls(calls), backlog(whole), rest(whole) {}

// Whether two targets would only get in each other's way.
bool Schedule::sameHardware(size_t a, size_t b) const {
    const auto hardware = [&](size_t index) {
        return placer.targets[index].software ? 0 : placer.targets[index].card;
    };
    return hardware(a) == hardware(b);
}

bool Schedule::hardwareFree(size_t target) const {
    for (size_t other = 0; other < lanes.size(); ++other) {
        if (lanes[other].running && sameHardware(target, other))
            return false;
    }
    return true;
}

void Schedule::collectOffers(double now) {
    lanes.resize(placer.targets.size());
    const double left = backlog.items();
    rest = left == whole.items() ? whole : partOf(whole, left / whole.items());
    offers.clear();
    for (const bool evenResting : {false, true}) {
        for (size_t index = 0; index < lanes.size(); ++index) {
            const Target& target = placer.targets[index];
            const Lane& lane = lanes[index];
            if (target.readiness != Readiness::Ready || barred[index] ||
                (now < target.restUntil && !evenResting) || (placer.cardBusy(index) && hardwareFree(index))) {
                lateTargets[index] = lateTargets[index] || target.readiness != Readiness::Ready;
                continue;
            }
            Estimate estimate = target.memory.rates.estimate(rest).scaled(lane.pace * left / rest.items());
            if (lane.ceiling > 0 && estimate.known() && estimate.seconds > lane.ceiling * left)
                estimate = estimate.scaled(lane.ceiling * left / estimate.seconds);
            offers.push_back({index, estimate});
        }
        if (!offers.empty())
            return;
    }
}

// The estimate of an unknown call firms up as its first pieces end.
void Schedule::noteDemand(const Offer& best) {
    const double seconds = modestSeconds(best.estimate) * whole.items() / backlog.items();
    if (seconds <= 1.5 * demandNoted)
        return;
    placer.noteDemand(whole, seconds, (seconds - demandNoted) * calls);
    demandNoted = seconds;
}

bool Schedule::helpMayCome(double seconds) const {
    if (placer.search == Search::Wanted || placer.search == Search::Running)
        return true;
    for (size_t index = kFirstGpu; index < lanes.size(); ++index) {
        const Target& target = placer.targets[index];
        const bool coming =
            target.readiness == Readiness::Wanted || target.readiness == Readiness::Starting ||
            (target.readiness == Readiness::Ready && placer.cardBusy(index) && hardwareFree(index));
        if (coming && !barred[index] && target.memory.rates.estimate(rest).low < kRivalRange * seconds)
            return true;
    }
    return false;
}

// In seconds: how long the target may go before the choice is looked at again.
double Schedule::longestPiece(const Offer& offer, double now) const {
    const double seconds = offer.seconds();
    const Lane& own = lanes[offer.target];
    double longest = kForever;
    if (helpMayCome(seconds))
        longest = std::clamp(seconds / 128, 0.002, 0.02);
    // A guess must firm up before it can say whether a GPU is wanted.
    if (!offer.estimate.trusted() && own.seconds == 0 && placer.gpuPossible() && offer.target < kFirstGpu)
        longest = std::min(longest, 0.002);
    for (const Offer& other : offers) {
        if (sameHardware(other.target, offer.target))
            continue;
        const Lane& lane = lanes[other.target];
        if (lane.running && lane.trial)
            longest = std::min(longest, std::clamp(std::abs(lane.due - now), 0.0005, 0.02));
        else if (other.estimate.known() && other.seconds() / lane.pace < kRivalRange * seconds)
            longest = std::min(longest, std::clamp(seconds / 8, 0.01, 0.1) * (own.pieces == 0 ? 1 : 8));
    }
    return longest;
}

Assignment Schedule::assign(const Offer& offer, double fraction, double now) {
    Target& target = placer.targets[offer.target];
    Lane& lane = lanes[offer.target];
    lane.region = backlog.take(fraction * backlog.items());
    const Work piece = lane.region.of(whole);
    const bool unscaled = piece == whole && lane.pace == 1 && lane.ceiling < 0;
    lane.expected = unscaled ? offer.estimate : target.memory.rates.estimate(piece);
    lane.due = now + std::max(0.0, lane.expected.seconds) * lane.pace;
    lane.running = true;
    lane.trial = false;
    target.busy = offer.target >= kFirstGpu;
    ++running;
    usedTargets.set(offer.target);
    return {offer.target, lane.region};
}

std::optional<Assignment> Schedule::explore(const Offer& best, double now) {
    const double seconds = best.seconds();
    if (!best.estimate.known() || (best.target == kCpuOne && seconds < kTinySeconds))
        return std::nullopt;
    const double modest = modestSeconds(best.estimate);
    const TrialTerms terms{rest, seconds, placer.credit() + Placer::kExploringShare * modest};
    const Offer* cpu = bestCpuOffer(offers, rest);
    const bool drawing = !retrialsDrawn;
    retrialsDrawn = true;
    for (const Offer& offer : offers) {
        Lane& lane = lanes[offer.target];
        const bool spareCpu = offer.target < kFirstGpu && &offer != cpu && &best != cpu;
        if (&offer == &best || spareCpu || !hardwareFree(offer.target) || lane.trials >= kMostTrialsInACall)
            continue;
        const Rates& rates = placer.targets[offer.target].memory.rates;
        rivalInDoubt |= offer.target >= kFirstGpu && promising(rates, offer.estimate, terms);
        std::optional<Trial> trial =
            lane.pieces == 0 ? learningTrial(rates, offer.estimate, terms) : std::nullopt;
        if (!trial && (drawing || lane.deservesRetrial)) {
            trial = repeatTrial(rates, offer.estimate.scaled(1 / lane.pace), terms);
            if (trial && !lane.deservesRetrial &&
                !placer.chance(kRetrialShare * modest * calls /
                               std::max(trial->risk, 0.05 * seconds * trial->fraction)))
                trial.reset();
            lane.deservesRetrial = false;
        }
        // Where items are few, the smallest piece may still be far more than was meant.
        if (!trial || (seconds > kLongestHabitCall && trial->fraction * rest.items() < 0.25))
            continue;
        const double left = backlog.items();
        const Assignment assignment = assign(offer, trial->fraction, now);
        lane.trial = true;
        lane.bestSeconds = seconds * assignment.region.items() / left;
        ++lane.trials;
        explain(Reason::Trial);
        return assignment;
    }
    return std::nullopt;
}

// Finds the moment at which a team would end together, and gives a free member its part, or half of that
// while there is time to correct the shares.
std::optional<Assignment> Schedule::share(const Offer& best, double now, bool& sharing) {
    struct Member {
        const Offer* offer;
        double latency; // of a piece
        double delay;   // until it gets anything done
        double speed;   // share of the backlog in a second
    };
    const auto memberFor = [&](const Offer& offer) {
        const Lane& lane = lanes[offer.target];
        const double latency =
            std::min(placer.targets[offer.target].memory.rates.latency(whole.op), offer.seconds() / 2);
        const double wait = lane.running ? std::abs(lane.due - now) : 0;
        return Member{&offer, latency, wait + latency, 1 / (offer.seconds() - latency)};
    };
    std::vector<Member> team{memberFor(best)};
    const Offer* cpu = bestCpuOffer(offers, rest);
    std::vector<const Offer*> others;
    for (const Offer& offer : offers) {
        if (&offer != &best && offer.estimate.known() && (offer.target >= kFirstGpu || &offer == cpu))
            others.push_back(&offer);
    }
    std::sort(others.begin(), others.end(),
              [](const Offer* a, const Offer* b) { return a->seconds() < b->seconds(); });

    double speed = team[0].speed;
    double end = team[0].delay + 1 / speed;
    for (const Offer* offer : others) {
        const Member member = memberFor(*offer);
        const double together = (end * speed + member.delay * member.speed) / (speed + member.speed);
        const bool clashes = std::any_of(team.begin(), team.end(), [&](const Member& other) {
            return sameHardware(other.offer->target, offer->target);
        });
        if (clashes || together + kSharingSeconds > kSharingGain * end)
            continue;
        team.push_back(member);
        speed += member.speed;
        end = together;
    }
    sharing = team.size() > 1;
    if (!sharing)
        return std::nullopt;
    if (usedTargets.none())
        prediction = end;
    for (const Member& member : team) {
        double seconds = end - member.delay;
        if (!hardwareFree(member.offer->target) || seconds <= 0)
            continue;
        if (seconds > 0.004 + 16 * member.latency)
            seconds /= 2;
        seconds = std::min(seconds, longestPiece(*member.offer, now));
        ++lanes[member.offer->target].pieces;
        explain(lateTargets[member.offer->target] && usedTargets.any() ? Reason::Joined : Reason::Shared);
        return assign(*member.offer, seconds * member.speed, now);
    }
    return std::nullopt;
}

std::optional<Assignment> Schedule::next(double now) {
    if (backlog.empty())
        return std::nullopt;
    collectOffers(now);
    const Offer* best = bestOffer(offers, rest);
    hopeless = !best && !placer.demandAny(rest, barred);
    if (!best)
        return std::nullopt;
    if (usedTargets.none())
        prediction = best->estimate.seconds;
    noteDemand(*best);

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

    if (leader && !sameHardware(*leader, best->target))
        explain(lateTargets[best->target] ? Reason::Joined : Reason::Switched);
    else if (helpMayCome(best->seconds()))
        explain(Reason::WhileStarting);
    else if (usedTargets.none())
        explain(offers.size() == 1         ? Reason::OnlyTarget
                : best->estimate.trusted() ? Reason::Fastest
                                           : Reason::Guess);
    leader = best->target;
    ++lanes[best->target].pieces;
    return assign(*best, fraction, now);
}

void Schedule::finished(size_t index, double seconds, double executed) {
    Target& target = placer.targets[index];
    Lane& lane = lanes[index];
    lane.running = target.busy = false;
    --running;
    const double items = lane.region.items();
    if (!(seconds > 0))
        return;

    if (lane.trial) {
        placer.spend(std::max(0.0, seconds - lane.bestSeconds));
        lane.ceiling = seconds / items;
    } else {
        lane.ceiling = -1;
    }
    if (lane.expected.trusted() && (!lane.trial || lane.pieces > 0)) {
        // One slow piece may be chance, and must not cost the target the rest of a long call.
        const double pace = seconds / lane.expected.seconds;
        lane.deservesRetrial = !lane.trial && pace > 2 * lane.pace;
        lane.pace = pace;
    }
    if ((lane.trial || !lane.expected.trusted()) && items < whole.items() / 2) {
        target.memory.rates.learn(lane.region.of(whole), seconds, executed);
        return;
    }
    lane.items += items;
    lane.seconds += seconds;
    lane.executedItems += items * executed;
}

void Schedule::failed(size_t index, uint64_t finishedRows) {
    Lane& lane = lanes[index];
    lane.running = placer.targets[index].busy = false;
    --running;
    barred.set(index);
    Region left = lane.region;
    finishedRows = std::min(finishedRows, left.rows);
    left.row += finishedRows;
    left.rows -= finishedRows;
    usedTargets[index] = finishedRows > 0 || lane.pieces + lane.trials > 1;
    backlog.giveBack(left);
    explain(Reason::Redone);
}

void Schedule::close(double seconds) {
    placer.earn(seconds);
    for (size_t index = 0; index < lanes.size(); ++index) {
        const Lane& lane = lanes[index];
        if (lane.items == 0)
            continue;
        // A target that did most of the call speaks for all of it, which is the size that will come again.
        const double fraction = lane.items / whole.items();
        const Work sample = fraction >= 0.5 ? whole : partOf(whole, fraction);
        placer.targets[index].memory.rates.learn(sample, lane.seconds * sample.items() / lane.items,
                                                 lane.executedItems / lane.items);
        if (index >= kFirstGpu && lane.pieces > 0) {
            const double onCpu =
                std::max(placer.targets[kCpuAll].memory.rates.estimate(whole).seconds, seconds);
            placer.noteService(index, fraction * onCpu);
        }
    }
}

StandingOrder Schedule::standingOrder() const {
    if (!leader || *leader >= kFirstGpu || why > Reason::WhileStarting || rivalInDoubt)
        return {};
    const Cell* cell = placer.targets[*leader].memory.rates.find(whole);
    if (!cell || cell->seconds > kLongestHabitCall)
        return {};
    const double uses =
        std::min({static_cast<double>(cell->samples - 1), kHabitSeconds / cell->seconds, kMostHabitUses});
    return {*leader, static_cast<uint32_t>(uses), cell->seconds / cell->shape.units(), why};
}

TargetSet planTargets(const Placer& placer, const Work& work) {
    // A rehearsal on a copy that has nothing to spend on exploring, with the GPUs that would start in time.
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
    while (schedule.next(0)) {
    }
    TargetSet planned = schedule.used();
    if (first && (planned & late).any())
        planned.set(*first);
    return planned;
}

} // namespace pyre
