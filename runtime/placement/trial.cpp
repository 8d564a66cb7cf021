#include "runtime/placement/trial.h"

#include "runtime/placement/backlog.h"

namespace pyre {

namespace {

// Only a call that the target can finish within this time is handed over whole.
constexpr double kLongestWholeTrial = 0.01;

// What a first piece is feared to lose, with threads to wake or a kernel to load.
constexpr double kFirstTrialRisk = 200e-6;

// One sample may have been slow by chance; three are believed.
constexpr uint64_t kEnoughSamples = 3;

} // namespace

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
    for (double fraction = whole ? 1 : 0.25; fraction * terms.work.items() >= 1; fraction /= 4) {
        const Estimate part = fraction == 1 ? estimate : rates.estimate(partOf(terms.work, fraction));
        const double risk = part.cautious() - fraction * terms.bestSeconds;
        if (risk <= terms.credit && (fraction == 1 || part.cautious() <= terms.bestSeconds / 2))
            return part.samples < (fraction == 1 ? kEnoughSamples : 1) ? std::optional(Trial{fraction, risk})
                                                                       : std::nullopt;
        if (part.samples > 0 || fraction < 1e-6)
            break; // a still smaller piece would teach nothing
    }
    return std::nullopt;
}

std::optional<Trial> repeatTrial(const Rates& rates, const Estimate& estimate, const TrialTerms& terms) {
    if (!estimate.known())
        return std::nullopt;
    Trial trial{1, estimate.cautious() - terms.bestSeconds};
    if (estimate.cautious() > kLongestWholeTrial) {
        const double seconds =
            std::max(std::clamp(terms.bestSeconds / 64, 0.002, 0.02), 4 * rates.latency(terms.work.op));
        trial.fraction = std::min(seconds / estimate.cautious(), 0.25);
        const Work part = partOf(terms.work, trial.fraction);
        trial.risk = rates.estimate(part).cautious();
        if (part == terms.work)
            return std::nullopt; // too few items to cut
    }
    return trial.risk <= terms.credit ? std::optional(trial) : std::nullopt;
}

} // namespace pyre
