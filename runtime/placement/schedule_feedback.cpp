// What finished pieces teach: the rest of their call at once, and the rates at its end.
#include "runtime/placement/schedule.h"

#include <utility>

namespace pyre {

using namespace tuning;

void Schedule::abandoned(size_t target) noexcept {
    if (std::exchange(workers[target].running, false)) {
        placer.targets[target].busy = false;
        --running;
    }
}

void Schedule::finished(size_t target, double seconds, double executed, std::span<const Region> leftovers,
                        uint64_t handedOver) {
    Worker& worker = workers[target];
    abandoned(target);
    uint64_t tried = worker.region.rows;
    for (const Region& leftover : leftovers) {
        tried -= leftover.need == Region::Need::HandedOver ? 0 : leftover.rows;
        backlog.giveBack(leftover);
    }
    const uint64_t done = tried - handedOver;
    worker.contributed |= !worker.rehearsal && done > 0;
    usedTargets[target] = worker.contributed;
    if (!(seconds > 0) || worker.region.need == Region::Need::HandedOver)
        return;
    worker.took = seconds;
    // A kernel's trial is sized to run beside the leader for nothing.
    const bool free =
        kernel && leader && !placer.sameHardware(target, *leader) && !(idle() && backlog.empty());
    if (worker.trial && !free)
        placer.spend(std::max(0.0, seconds - worker.bestSeconds));
    const double items = worker.region.items();
    const bool typical = isFunction() ? tried == worker.region.rows && worker.region.need == Region::Need::Any
                                      : !(worker.trial || worker.rehearsal) || items >= whole.items() / 2;
    if (typical) {
        worker.fedBack = false;
        worker.items += items;
        // A kernel's time counts against what it finished, so its rate tells whether it gains on the host.
        worker.seconds +=
            seconds / std::max(1 - static_cast<double>(handedOver) / items, kLeastFinishedShare);
        worker.executedItems += items * executed;
    }
    if (isFunction())
        learnFromSamples(target, seconds, done, tried);
    else if (whole.part(worker.region) != whole)
        learnFromGrid(target, seconds, executed);
}

void Schedule::learnFromGrid(size_t index, double seconds, double executed) {
    Target& target = placer.targets[index];
    Rates& rates = ratesOf(index);
    Worker& worker = workers[index];
    const double items = worker.region.items();
    const bool measuring = worker.trial || worker.rehearsal;
    if (index == kOneThread && !measuring && seconds > 10 * kSteadySeconds)
        workers[kAllThreads].deservesRetrial = true;
    if (worker.uploads && worker.pieces == 1) {
        worker.secondsPerItem = seconds / items; // followUp() will tell the rest
        return;
    }

    // What the rest of the call needs to know is learned at once.
    const Estimate before = rates.estimate(whole);
    if (items < whole.items() / 2 && (measuring || (worker.expected.samples == 0 && worker.pieces == 1))) {
        rates.learn(whole.part(worker.region), seconds, executed);
        worker.fedBack |= worker.items == items;
    }
    if (worker.expected.samples > 0 && before.trusted())
        worker.pace = seconds / worker.expected.seconds * before.seconds / rates.estimate(whole).seconds;
    // One slow piece may be chance, and must not cost the target the rest of a long call.
    const double former = worker.steady ? worker.secondsPerItem * items : worker.expected.seconds;
    worker.deservesRetrial =
        !measuring && former > 0 && seconds > 2 * former && (worker.steady || worker.pieces == 1);
    const bool telling = !worker.setUp && seconds >= std::clamp(8 * rates.latency(whole.op), kSteadySeconds,
                                                                4 * kSteadySeconds);
    if (telling || !worker.steady || seconds < former)
        worker.secondsPerItem = seconds / items;
    worker.steady |= telling;

    // Far faster than its rates say: it has cooled down. A tile that merely keeps up is that too.
    if (target.isRemote() && before.trusted() && (target.served > 0 || target.learned.idleStarts < 2) &&
        worker.secondsPerItem * whole.items() < before.seconds / (worker.setUp ? 0.8 : 1.3)) {
        target.suspect.set();
        worker.deservesLargerTrial = worker.trial && worker.pieces == 0 && !worker.steady;
    }
}

// Any piece of a function says more than its stored rates, which may have come from other data.
void Schedule::learnFromSamples(size_t target, double seconds, uint64_t done, uint64_t tried) {
    Worker& worker = workers[target];
    const Worker& host = workers[kHost];
    const uint64_t rows = worker.region.rows;
    const double perItem = seconds / static_cast<double>(std::max<uint64_t>(done, 1));
    const bool first = !std::exchange(worker.steady, true);
    if (target == kHost) {
        const uint64_t most = std::min(std::max(worker.mostRows, kGrowth * rows), kMostChunkSamples);
        worker.mostRows =
            static_cast<uint64_t>(std::clamp(kChunkSeconds / perItem, 1.0, static_cast<double>(most)));
        hostSpell -= hostSpell > 0 ? seconds : 0;
        // One slow chunk may be chance.
        worker.secondsPerItem = first ? perItem : std::min(perItem, lastChunkRate);
        lastChunkRate = perItem;
        bestChunkRate = std::min(bestChunkRate, perItem);
    } else {
        worker.deservesLargerTrial = tried == rows && (first || 1.5 * perItem < worker.secondsPerItem);
        // One short piece that is far slower than the one before has probably lost its core for a while.
        worker.excused = !first && !worker.excused && !placer.targets[target].isRemote() &&
                         seconds < kLongSlice && perItem > kGrowth * worker.secondsPerItem;
        if (!worker.excused && (first || perItem < worker.secondsPerItem || seconds >= kTellingSeconds ||
                                rows >= worker.measuredOn / 2)) {
            worker.secondsPerItem = perItem;
            worker.measuredOn = rows;
        }
        // A device that leaves most of a piece gets smaller ones, and the host goes on if it would do better.
        if (tried < rows / 2)
            worker.mostRows = std::max(2 * tried, kLeastSamplesAfterFailures);
        else if (rows >= worker.mostRows / 2 && worker.mostRows < UINT64_MAX / 4)
            worker.mostRows *= 2;
        if (tried < std::min(rows, kMostChunkSamples) && target == leader && host.steady &&
            host.secondsPerItem * static_cast<double>(done) < seconds)
            hostSpell = kHostSpellFactor * seconds;
    }
    if (kernel && seconds >= kTellingSeconds && done == rows && !backlog.empty()) {
        if (const Estimate stored = ratesOf(target).estimate(whole); stored.trusted())
            dataPace = worker.secondsPerItem * whole.items() / stored.seconds;
    }
}

void Schedule::enlargePieces(size_t target) {
    // One thread is only ever tried briefly, while there are others.
    if (target != kOneThread || readinessOf(kAllThreads) == Readiness::Out)
        workers[target].leastRows = std::min(kGrowth * workers[target].region.rows, whole.rows);
}

void Schedule::cancelled(size_t target, double seconds) {
    Worker& worker = workers[target];
    abandoned(target);
    usedTargets[target] = worker.contributed;
    worker.took = seconds;
    worker.steady = true;
    worker.deservesLargerTrial = false;
    worker.secondsPerItem = std::max(worker.secondsPerItem, 2 * seconds / worker.region.items());
    if (worker.trial)
        placer.spend(seconds);
    else
        workers[kHost].mostRows = 1; // these samples may be dear for the host too
    backlog.giveBack(worker.region);
}

void Schedule::failed(size_t target, uint64_t finishedRows) {
    Worker& worker = workers[target];
    abandoned(target);
    barred.set(target);
    Region left = worker.region;
    finishedRows = std::min(finishedRows, left.rows);
    left.row += finishedRows;
    left.rows -= finishedRows;
    usedTargets[target] = worker.contributed || finishedRows > 0;
    if (!worker.rehearsal)
        backlog.giveBack(left);
    explain(Reason::Redone);
}

void Schedule::close(double seconds) {
    workers.resize(placer.targets.size());
    if (terms.history)
        updateHistory();
    if (isFunction() && !kernel)
        return;
    placer.earn(seconds);
    if (leftKernel)
        kernel->secondsUnused += workers[kHost].seconds;
    for (size_t index = 0; index < workers.size(); ++index) {
        const Worker& worker = workers[index];
        // Code that was cancelled on the CPU has shown how slow it is.
        const bool lost = leftKernel && worker.steady && !placer.targets[index].isRemote();
        if (worker.items == 0 && !lost)
            continue;
        // Where it can, a target speaks for the whole call, which is the size that will come again.
        Rates& rates = ratesOf(index);
        const double fraction = std::min(worker.items / whole.items(), 1.0);
        const double executed = worker.items > 0 ? worker.executedItems / worker.items : 1;
        const bool telling =
            !kernel || lost || (worker.seconds >= 4 * kTellingSeconds && !worker.deservesLargerTrial);
        if (fraction >= 0.5)
            rates.learn(whole, worker.seconds / fraction, executed);
        else if (worker.steady && telling)
            rates.learn(whole, worker.seconds + worker.secondsPerItem * (whole.items() - worker.items),
                        executed);
        else if (const Work part = partOf(whole, fraction); !worker.fedBack)
            rates.learn(part, worker.seconds * part.items() / worker.items, executed);
        if (placer.targets[index].isRemote() && worker.pieces > 0)
            placer.noteService(index,
                               fraction * std::max(ratesOf(kAllThreads).estimate(whole).seconds, seconds));
    }
    if (leader)
        requestCode(*leader, true);
}

Decision Schedule::decision() const {
    if (!leader || placer.targets[*leader].isRemote() || why > Reason::WhileStarting || rivalInDoubt)
        return {};
    const Cell* cell = ratesOf(*leader).find(whole);
    if (!cell || cell->seconds > kShortCallSeconds)
        return {};
    const double uses =
        std::min({static_cast<double>(cell->agreeing - 1), kReuseSeconds / cell->seconds, kMostReuses});
    return {*leader, static_cast<uint32_t>(uses), cell->seconds / cell->shape.units(),
            why <= Reason::Guess ? why : Reason::Repeated};
}

} // namespace pyre
