// Which targets get a piece although they are not the best.
#include "runtime/placement/schedule.h"

#include <utility>

namespace pyre {

using namespace tuning;

// `retrialSeconds` is the compute time that this chance of checking on a known loser stands for.
std::optional<Trial> Schedule::trialFor(const Candidate& candidate, TrialTerms trialTerms,
                                        double retrialSeconds) {
    const Target& target = placer.targets[candidate.target];
    const Rates& rates = target.learned.rates;
    Worker& worker = workers[candidate.target];
    trialTerms.seen = worker.trials > 0;
    // One thread has no latency to hide a better rate behind, so its small samples are to be believed.
    const bool outclassed = candidate.target == kOneThread && rates.confirmed(whole.op) &&
                            candidate.seconds() > 2 * trialTerms.bestSeconds;
    if (worker.pieces == 0 && !outclassed) {
        if (const auto trial = learningTrial(rates, candidate.estimate, trialTerms))
            return trial;
    }
    // A trial that beat the rates, but was too small to say by how much, is followed by a larger one.
    if (std::exchange(worker.deservesLargerTrial, false)) {
        const double items = 4 * worker.region.items();
        const Trial larger{items / rest.items(), items * worker.secondsPerItem};
        if (larger.fraction < 0.25 && larger.risk <= trialTerms.credit)
            return larger;
    }
    // Threads that were slow a moment ago are given what they could afford even at that speed.
    if (candidate.target == kAllThreads && worker.steady && std::exchange(worker.deservesRetrial, false)) {
        const double seconds =
            std::min({trialTerms.credit / 2, trialTerms.bestSeconds / 8, kLongestThreadRetrial});
        return seconds > kShortCallSeconds ? std::optional(Trial{seconds / candidate.seconds(), seconds})
                                           : std::nullopt;
    }
    const bool due = std::exchange(worker.deservesRetrial, false) ||
                     (target.suspect[static_cast<size_t>(whole.op)] && worker.trials == 0 &&
                      trialTerms.bestSeconds > kShortCallSeconds);
    if (!due && retrialSeconds == 0)
        return std::nullopt;
    const auto trial =
        repeatTrial(rates, worker.secondsPerItem > 0 ? rates.estimate(rest) : candidate.estimate, trialTerms);
    if (!trial || due)
        return trial;
    // By chance, at odds that make the expected loss a fixed share, so no size class starves another.
    const double cost = std::max(trial->risk, 0.05 * trialTerms.bestSeconds * trial->fraction);
    const bool watched = target.served > 0 && trial->fraction < 1;
    return placer.chance((watched ? kWatchedShare : kRetrialShare) * retrialSeconds / cost) ? trial
                                                                                            : std::nullopt;
}

// A kernel's stored rates say little, but its trials can be cancelled. So they start small, and grow for as
// long as the rate improves.
std::optional<Trial> Schedule::kernelTrialFor(const Candidate& candidate, const Candidate& best,
                                              double credit, double now) {
    const Worker& worker = workers[candidate.target];
    const Estimate& own = candidate.estimate;
    const double seconds = best.seconds(), left = rest.items();
    if (seconds < 4 * kShortSlice) {
        // Too short to cut, so the whole call is the trial.
        const double risk = own.trusted() ? own.seconds : std::max(own.seconds, kShortSlice);
        if (risk > credit || seconds < kSmallSeconds || left < whole.items())
            return std::nullopt;
        const bool due =
            own.trusted() ? placer.chance(kRetrialShare * seconds / own.seconds) : own.low < seconds;
        return due ? std::optional(Trial{1, risk}) : std::nullopt;
    }
    // Beside the leader it costs nothing, unless it holds up the end or takes the leader's cores.
    const bool beside = !placer.sameHardware(candidate.target, best.target);
    if (beside && placer.sharing && own.known() && candidate.seconds() < kRivalRange * seconds)
        return std::nullopt; // it gets a share
    const double risk = beside ? seconds / 2 : credit;
    const bool grows = worker.deservesLargerTrial && kGrowth * worker.took < risk;
    const bool again = now - worker.began > std::max(kWatchedGpuPiece, worker.took / kRetrialShare);
    if (!workers[best.target].steady || credit <= 0 ||
        !(worker.pieces + worker.trials == 0 || grows || again))
        return std::nullopt;
    const double fraction = grows ? kGrowth * worker.region.items() / left
                                  : std::min(kShortSlice / 2, seconds / 256) / std::max(seconds, own.seconds);
    return std::max(fraction, kLeastSamples / left) <= 0.25 ? std::optional(Trial{fraction, risk})
                                                            : std::nullopt;
}

std::optional<Assignment> Schedule::explore(const Candidate& best, double now) {
    const double seconds = best.seconds();
    if (!best.estimate.known() || (best.target == kOneThread && seconds < kTinySeconds))
        return std::nullopt;
    const double modest = best.estimate.modest();
    const TrialTerms trialTerms{rest, seconds, placer.credit() + kExploringShare * (now - began + modest)};
    const Candidate* cpu = bestCpuCandidate(candidates, rest);
    const double retrialSeconds = std::exchange(retrialsDrawn, true) ? 0 : modest * terms.calls;
    // GPUs first: they have the most to gain from the credit.
    for (auto candidate = candidates.rbegin(); candidate != candidates.rend(); ++candidate) {
        Worker& worker = workers[candidate->target];
        const bool gpu = candidate->remote;
        const bool spareCpu =
            !gpu && &*candidate != cpu && (&best != cpu || rivalInDoubt || helpMayCome(seconds));
        if (&*candidate == &best || spareCpu)
            continue;
        rivalInDoubt |=
            gpu && !kernel && promising(ratesOf(candidate->target), candidate->estimate, trialTerms);
        if (!hardwareFree(candidate->target) || (!kernel && worker.trials >= kMostTrialsInACall))
            continue;
        const std::optional<Trial> trial = kernel ? kernelTrialFor(*candidate, best, trialTerms.credit, now)
                                                  : trialFor(*candidate, trialTerms, retrialSeconds);
        // Where items are few, the smallest piece may still be far more than was meant.
        if (!trial || (!kernel && seconds > kShortCallSeconds && trial->fraction * rest.items() < 0.25) ||
            (trial->fraction < 1 && !whole.operation().divisible))
            continue;
        const double left = backlog.items();
        Assignment assignment = assign(*candidate, trial->fraction, now, true);
        worker.trial = assignment.trial = true;
        if (kernel)
            assignment.deadline = std::max(kLongSlice, trial->risk);
        worker.bestSeconds = assignment.rehearsal ? 0 : seconds * assignment.region.items() / left;
        ++worker.trials;
        if (!assignment.rehearsal)
            explain(Reason::Trial);
        return assignment;
    }
    return std::nullopt;
}

// Pieces that go to a target whether or not it is the best.
std::optional<Assignment> Schedule::followUp(double now) {
    // What was too long for a GPU goes to the CPU, however slow that is.
    if (const Candidate& cpu = candidates[0];
        backlog.front().need == Region::Need::Cpu && hardwareFree(cpu.target)) {
        explain(Reason::Shared);
        ++workers[cpu.target].pieces;
        return assign(cpu, backlog.front().items() / backlog.items(), now);
    }
    // A device that has just paid for an upload shows its real rate only with a second piece.
    for (const Candidate& candidate : candidates) {
        Worker& worker = workers[candidate.target];
        if (worker.uploads && worker.pieces == 1 && hardwareFree(candidate.target) &&
            backlog.items() > 8 * worker.region.items()) {
            ++worker.pieces;
            return assign(candidate, worker.region.items() / backlog.items(), now);
        }
    }
    return std::nullopt;
}

} // namespace pyre
