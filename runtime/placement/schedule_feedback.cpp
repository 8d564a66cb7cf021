// What finished pieces teach: the rest of their call at once, and the rates at its end.
#include "runtime/placement/schedule.h"

namespace pyre {

namespace {

// A piece this long shows a rate, and not just the time to wake a thread.
constexpr double kSteadySeconds = 1e-3;

// A standing order ends after so much compute time, or so many calls.
constexpr double kHabitSeconds = 8e-3;
constexpr double kMostHabitUses = 1024;

} // namespace

void Schedule::finished(size_t index, double seconds, double executed) {
    Target& target = placer.targets[index];
    Rates& rates = target.memory.rates;
    Lane& lane = lanes[index];
    lane.running = target.busy = false;
    --running;
    lane.contributed |= !lane.rehearsal;
    if (!(seconds > 0))
        return;
    const double items = lane.region.items();
    const bool measuring = lane.trial || lane.rehearsal;
    const bool minor = items < whole.items() / 2;
    if (lane.trial)
        placer.spend(std::max(0.0, seconds - lane.bestSeconds));
    if (!measuring || !minor) {
        lane.fedBack = false;
        lane.items += items;
        lane.seconds += seconds;
        lane.executedItems += items * executed;
    }
    if (lane.region.of(whole) == whole)
        return;
    if (index == kCpuOne && !measuring && seconds > 10 * kSteadySeconds)
        lanes[kCpuAll].deservesRetrial = true;
    if (lane.sendsB && lane.pieces == 1) {
        lane.secondsPerItem = seconds / items; // followUp() will tell the rest
        return;
    }

    // What the rest of the call needs to know is learned at once.
    const Estimate before = rates.estimate(whole);
    if (minor && (measuring || (lane.expected.samples == 0 && lane.pieces == 1))) {
        rates.learn(lane.region.of(whole), seconds, executed);
        lane.fedBack |= lane.items == items;
    }
    if (lane.expected.samples > 0 && before.trusted())
        lane.pace = seconds / lane.expected.seconds * before.seconds / rates.estimate(whole).seconds;
    // One slow piece may be chance, and must not cost the target the rest of a long call.
    const double former = lane.steady ? lane.secondsPerItem * items : lane.expected.seconds;
    lane.deservesRetrial =
        !measuring && former > 0 && seconds > 2 * former && (lane.steady || lane.pieces == 1);
    const bool telling =
        !lane.setUp && seconds >= std::clamp(8 * rates.latency(whole.op), kSteadySeconds, 4 * kSteadySeconds);
    if (telling || !lane.steady || seconds < former)
        lane.secondsPerItem = seconds / items;
    lane.steady |= telling;

    // Far faster than its rates say: it has cooled down. A tile that merely keeps up is that too.
    if (index >= kFirstGpu && before.trusted() && (target.served > 0 || target.memory.idleStarts < 2) &&
        lane.secondsPerItem * whole.items() < before.seconds / (lane.setUp ? 0.8 : 1.3)) {
        target.suspect.set();
        lane.deservesLargerTrial = lane.trial && lane.pieces == 0 && !lane.steady;
    }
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
    usedTargets[index] = lane.contributed || finishedRows > 0;
    if (!lane.rehearsal)
        backlog.giveBack(left);
    explain(Reason::Redone);
}

void Schedule::close(double seconds) {
    placer.earn(seconds);
    for (size_t index = 0; index < lanes.size(); ++index) {
        const Lane& lane = lanes[index];
        if (lane.items == 0)
            continue;
        // Where it can, a target speaks for the whole call, which is the size that will come again.
        Rates& rates = placer.targets[index].memory.rates;
        const double fraction = std::min(lane.items / whole.items(), 1.0);
        const double executed = lane.executedItems / lane.items;
        if (fraction >= 0.5)
            rates.learn(whole, lane.seconds / fraction, executed);
        else if (lane.steady)
            rates.learn(whole, lane.seconds + lane.secondsPerItem * (whole.items() - lane.items), executed);
        else if (const Work part = partOf(whole, fraction); !lane.fedBack)
            rates.learn(part, lane.seconds * part.items() / lane.items, executed);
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
    if (!cell || cell->seconds > kShortCallSeconds)
        return {};
    const double uses =
        std::min({static_cast<double>(cell->agreeing - 1), kHabitSeconds / cell->seconds, kMostHabitUses});
    return {*leader, static_cast<uint32_t>(uses), cell->seconds / cell->shape.units(), why};
}

} // namespace pyre
