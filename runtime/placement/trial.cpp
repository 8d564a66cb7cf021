#include "runtime/placement/trial.h"

#include "runtime/placement/backlog.h"

namespace pyre {

using namespace tuning;

bool promising(const Rates& rates, const Estimate& estimate, const TrialTerms& terms) {
    if (!rates.confirmed(terms.work.op))
        return true;
    const double hope = estimate.samples == 1 ? 0.5 : estimate.samples == 2 ? 0.8 : 1;
    return estimate.samples < kEnoughSamples && estimate.low * hope < 0.95 * terms.bestSeconds;
}

std::optional<Trial> learningTrial(const Rates& rates, const Estimate& estimate, const TrialTerms& terms) {
    if (!promising(rates, estimate, terms))
        return std::nullopt;
    if (!rates.confirmed(terms.work.op)) {
        const double units = terms.work.units();
        const bool small = units <= kFirstPieceUnits && terms.bestSeconds < kLongestWholeTrial / 16;
        if (terms.credit < kFirstTrialRisk)
            return std::nullopt;
        // The first piece says little if it is all latency, but it is the one that cannot be bounded.
        return Trial{small ? 1 : std::min(kFirstPieceUnits / 4 / units, 1.0 / 16), kFirstTrialRisk};
    }
    const bool whole = estimate.cautious() <= kLongestWholeTrial;
    // Rates go stale, so even a trial that seems to risk nothing is short, until one has shown the speed.
    const double longest = std::min(terms.bestSeconds / 2,
                                    std::max(kLongestWholeTrial, terms.bestSeconds / (terms.seen ? 8 : 64)));
    for (double fraction = whole ? 1 : 0.25; fraction * terms.work.items() >= 1; fraction /= 4) {
        const Estimate part = fraction == 1 ? estimate : rates.estimate(partOf(terms.work, fraction));
        const double risk = part.cautious() - fraction * terms.bestSeconds;
        if (risk <= terms.credit && (fraction == 1 || part.seconds <= longest))
            return part.samples < (fraction == 1 ? kEnoughSamples : 1) ? std::optional(Trial{fraction, risk})
                                                                       : std::nullopt;
        if ((part.samples > 0 && risk > terms.credit) || fraction < 1e-6)
            break; // a still smaller piece would teach nothing
    }
    return std::nullopt;
}

std::optional<Trial> repeatTrial(const Rates& rates, const Estimate& estimate, const TrialTerms& terms) {
    if (!estimate.known())
        return std::nullopt;
    if (estimate.cautious() <= kLongestWholeTrial) {
        const Trial whole{1, estimate.cautious() - terms.bestSeconds};
        return whole.risk <= terms.credit ? std::optional(whole) : std::nullopt;
    }
    const double seconds =
        std::clamp(std::max(terms.bestSeconds / 100, 4 * rates.latency(terms.work.op)), 0.002, 0.02);
    // A part of a product takes more than its share of the time, so it may have to shrink.
    double fraction = std::min(seconds / estimate.cautious(), 0.25);
    for (int attempt = 0; attempt < 3 && fraction * terms.work.items() >= 1; ++attempt, fraction /= 4) {
        const double risk = rates.estimate(partOf(terms.work, fraction)).seconds;
        if (risk <= terms.credit)
            return Trial{fraction, risk};
    }
    return std::nullopt;
}

} // namespace pyre
