// Deciding takes about a microsecond, which a short call cannot afford. So a decision that is beyond doubt
// stands for the next few calls of its size class, which are still timed and learned from.
#pragma once

#include "runtime/placement/schedule.h"

namespace pyre {

class Habit {
public:
    // `generation` changes whenever a target comes or goes.
    bool holds(uint32_t generation) const { return followed < order.uses && generation == formedIn; }

    size_t target() const { return order.target; }
    Reason reason() const { return order.reason; }
    double predict(const Work& work) const { return order.secondsPerUnit * work.units(); }

    void follow() { ++followed; }

    void feedBack(Placer& placer, const Work& work, double seconds, double executed) {
        placer.earn(seconds);
        const double expected = placer.targets[target()].memory.rates.learn(work, seconds, executed);
        if (expected > 2 * predict(work))
            order.uses = 0;
        else if (expected > 0)
            order.secondsPerUnit = expected / work.units();
    }

    // Before a fresh decision. Returns the number of calls that this decision stands for.
    uint32_t lapse(uint32_t generation) {
        const uint32_t calls = followed + 1;
        followed = order.uses = 0;
        formedIn = generation;
        return calls;
    }

    void form(const StandingOrder& given) { order = given; }

private:
    friend class Habits;

    uint64_t key = 0;
    uint32_t formedIn = 0;
    uint32_t followed = 0;
    StandingOrder order;
};

// A small cache, for one thread.
class Habits {
public:
    Habit& of(const Work& work) {
        const uint64_t key = uint64_t{work.sizeClass()} << 8 | static_cast<uint8_t>(work.op);
        auto& set = sets[key * 0x9E3779B97F4A7C15U >> (64 - kSetBits)];
        for (Habit& habit : set) {
            if (habit.key == key)
                return habit;
        }
        std::copy_backward(set.begin(), set.end() - 1, set.end());
        set[0] = {};
        set[0].key = key;
        return set[0];
    }

private:
    static constexpr unsigned kSetBits = 5;
    std::array<std::array<Habit, 4>, 1 << kSetBits> sets;
};

} // namespace pyre
