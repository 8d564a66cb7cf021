// Deciding takes about a microsecond, which a short call cannot afford. So a decision that is beyond doubt
// stands for the next few calls of its size class, which are still timed and learned from.
#pragma once

#include "runtime/placement/schedule.h"

namespace pyre {

class CachedDecision {
public:
    // `generation` changes whenever a target comes or goes.
    bool holds(uint32_t generation) const { return reuses < decision.uses && generation == madeIn; }

    size_t target() const { return decision.target; }
    Reason reason() const { return decision.reason; }
    double predict(const Work& work) const { return decision.secondsPerUnit * work.units(); }

    void noteReuse() { ++reuses; }

    void feedBack(Placer& placer, const Work& work, double seconds, double executed) {
        placer.earn(seconds);
        const double expected = placer.targets[target()].learned.rates.learn(work, seconds, executed);
        if (expected > 2 * predict(work))
            decision.uses = 0;
        else if (expected > 0)
            decision.secondsPerUnit = expected / work.units();
    }

    // Before a fresh decision. Returns the number of calls that this decision stands for.
    uint32_t expire(uint32_t generation) {
        const uint32_t calls = reuses + 1;
        reuses = decision.uses = 0;
        madeIn = generation;
        return calls;
    }

    void store(const Decision& given) { decision = given; }

private:
    friend class DecisionCache;

    uint64_t key = 0;
    uint32_t madeIn = 0;
    uint32_t reuses = 0;
    Decision decision;
};

// A small cache, for one thread.
class DecisionCache {
public:
    CachedDecision& of(const Work& work) {
        const uint64_t key = uint64_t{work.sizeClass()} << 8 | static_cast<uint8_t>(work.op);
        auto& set = sets[key * 0x9E3779B97F4A7C15U >> (64 - kSetBits)];
        for (CachedDecision& cached : set) {
            if (cached.key == key)
                return cached;
        }
        std::copy_backward(set.begin(), set.end() - 1, set.end());
        set[0] = {};
        set[0].key = key;
        return set[0];
    }

private:
    static constexpr unsigned kSetBits = 5;
    std::array<std::array<CachedDecision, 4>, 1 << kSetBits> sets;
};

} // namespace pyre
