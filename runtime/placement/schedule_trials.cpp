// Which targets get a piece although they are not the best.
#include "runtime/placement/schedule.h"

#include <utility>

namespace pyre {

namespace {

// Nothing could beat one thread on a call this short.
constexpr double kTinySeconds = 2e-6;

// The share of compute time that goes to checking again on each target that is known to lose.
constexpr double kRetrialShare = 0.002;

// More for a GPU that has won before, and whose piece runs beside the best target's.
constexpr double kWatchedShare = 0.01;

constexpr double kLongestThreadRetrial = 0.02;
constexpr unsigned kMostTrialsInACall = 8;

} // namespace

// `retrialSeconds` is the compute time that this chance of checking on a known loser stands for.
std::optional<Trial> Schedule::trialFor(const Offer& offer, TrialTerms terms, double retrialSeconds) {
    const Target& target = placer.targets[offer.target];
    const Rates& rates = target.memory.rates;
    Lane& lane = lanes[offer.target];
    terms.seen = lane.trials > 0;
    // One thread has no latency to hide a better rate behind, so its small samples are to be believed.
    const bool outclassed =
        offer.target == kCpuOne && rates.confirmed(whole.op) && offer.seconds() > 2 * terms.bestSeconds;
    if (lane.pieces == 0 && !outclassed) {
        if (const auto trial = learningTrial(rates, offer.estimate, terms))
            return trial;
    }
    // A trial that beat the rates, but was too small to say by how much, is followed by a larger one.
    if (std::exchange(lane.deservesLargerTrial, false)) {
        const double items = 4 * lane.region.items();
        const Trial larger{items / rest.items(), items * lane.secondsPerItem};
        if (larger.fraction < 0.25 && larger.risk <= terms.credit)
            return larger;
    }
    // Threads that were slow a moment ago are given what they could afford even at that speed.
    if (offer.target == kCpuAll && lane.steady && std::exchange(lane.deservesRetrial, false)) {
        const double seconds = std::min({terms.credit / 2, terms.bestSeconds / 8, kLongestThreadRetrial});
        return seconds > kShortCallSeconds ? std::optional(Trial{seconds / offer.seconds(), seconds})
                                           : std::nullopt;
    }
    const bool due = std::exchange(lane.deservesRetrial, false) ||
                     (target.suspect[static_cast<size_t>(whole.op)] && lane.trials == 0 &&
                      terms.bestSeconds > kShortCallSeconds);
    if (!due && retrialSeconds == 0)
        return std::nullopt;
    const auto trial =
        repeatTrial(rates, lane.secondsPerItem > 0 ? rates.estimate(rest) : offer.estimate, terms);
    if (!trial || due)
        return trial;
    // By chance, at odds that make the expected loss a fixed share, so no size class starves another.
    const double cost = std::max(trial->risk, 0.05 * terms.bestSeconds * trial->fraction);
    const bool watched = target.served > 0 && trial->fraction < 1;
    return placer.chance((watched ? kWatchedShare : kRetrialShare) * retrialSeconds / cost) ? trial
                                                                                            : std::nullopt;
}

std::optional<Assignment> Schedule::explore(const Offer& best, double now) {
    const double seconds = best.seconds();
    if (!best.estimate.known() || (best.target == kCpuOne && seconds < kTinySeconds))
        return std::nullopt;
    const double modest = best.estimate.modest();
    const TrialTerms terms{rest, seconds, placer.credit() + Placer::kExploringShare * (now - began + modest)};
    const Offer* cpu = bestCpuOffer(offers, rest);
    const double retrialSeconds = std::exchange(retrialsDrawn, true) ? 0 : modest * calls;
    // GPUs first: they have the most to gain from the credit.
    for (auto offer = offers.rbegin(); offer != offers.rend(); ++offer) {
        Lane& lane = lanes[offer->target];
        const bool gpu = offer->target >= kFirstGpu;
        const bool spareCpu =
            !gpu && &*offer != cpu && (&best != cpu || rivalInDoubt || helpMayCome(seconds));
        if (&*offer == &best || spareCpu)
            continue;
        rivalInDoubt |= gpu && promising(placer.targets[offer->target].memory.rates, offer->estimate, terms);
        if (!hardwareFree(offer->target) || lane.trials >= kMostTrialsInACall)
            continue;
        const std::optional<Trial> trial = trialFor(*offer, terms, retrialSeconds);
        // Where items are few, the smallest piece may still be far more than was meant.
        if (!trial || (seconds > kShortCallSeconds && trial->fraction * rest.items() < 0.25))
            continue;
        const double left = backlog.items();
        const Assignment assignment = assign(*offer, trial->fraction, now, true);
        lane.trial = true;
        lane.bestSeconds = assignment.rehearsal ? 0 : seconds * assignment.region.items() / left;
        ++lane.trials;
        if (!assignment.rehearsal)
            explain(Reason::Trial);
        return assignment;
    }
    return std::nullopt;
}

// A GPU that has just paid for B shows its real rate only with a second piece, even if it now seems to lose.
std::optional<Assignment> Schedule::followUp(double now) {
    for (const Offer& offer : offers) {
        Lane& lane = lanes[offer.target];
        if (lane.sendsB && lane.pieces == 1 && hardwareFree(offer.target) &&
            backlog.items() > 8 * lane.region.items()) {
            ++lane.pieces;
            return assign(offer, lane.region.items() / backlog.items(), now);
        }
    }
    return std::nullopt;
}

} // namespace pyre
