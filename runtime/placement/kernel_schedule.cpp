#include "runtime/placement/kernel_schedule.h"

#include <utility>

namespace pyre {

namespace {

using Need = SampleRange::Need;

// A piece this long shows what a sample costs, and not just the time to begin.
constexpr double kTellingSeconds = 0.5e-3;

// From here on all threads are used, whatever the rates say: they may have come from other data.
constexpr double kAlwaysThreadedSeconds = 1e-3;

// How often a short call goes to the CPU target that is thought to be slower.
constexpr double kRetrialChance = 1.0 / 128;

// After a piece that finished few samples, which the host would have done sooner, the host goes on for so
// many times as long.
constexpr double kHostSpellFactor = 16;

constexpr uint64_t kLeastPieceAfterFailures = 64;

} // namespace

KernelSchedule::KernelSchedule(Placer& placer, KernelState& state, const Work& whole, uint64_t first,
                               KernelTerms terms)
    : placer(placer), state(state), whole(whole), terms(terms), backlog({first, whole.rows}) {}

void KernelSchedule::withholdAll() {
    withheld = backlog.take(backlog.front(), UINT64_MAX).count;
}

void KernelSchedule::release(const SampleRange& samples) {
    withheld -= samples.count;
    backlog.giveBack(samples);
}

Estimate KernelSchedule::estimate(size_t worker, uint64_t samples) {
    const double measured = laneOf(worker).secondsPerSample * static_cast<double>(samples);
    if (measured > 0)
        return {measured, measured, measured, kEnoughSamples};
    return ratesOf(worker).estimate(Work::kernel(samples, whole.depth)).scaled(pace);
}

bool KernelSchedule::hardwareFree(size_t target) const {
    for (size_t other = 0; other < lanes.size(); ++other) {
        if (lanes[other].running && placer.sameHardware(target, other))
            return false;
    }
    return true;
}

// By the offers so far, which are the CPU's. Only one of them may have been measured.
bool KernelSchedule::tooFar(size_t target) {
    if (offers.empty() || placer.targets[target].kind != Kind::Mpi)
        return false;
    const Offer& home = offers.back().estimate.known() ? offers.back() : offers.front();
    return placer.tooFar(target, estimate(home.target, whole.rows));
}

bool KernelSchedule::heldUp() const {
    return host.running || (!backlog.empty() && std::ranges::none_of(lanes, [&](const Lane& lane) {
               return lane.running && lane.piece.first < backlog.front().first;
           }));
}

void KernelSchedule::collectOffers(double now) {
    lanes.resize(placer.targets.size());
    offers.clear();
    for (size_t index = 0; index < lanes.size(); ++index) {
        const Target& target = placer.targets[index];
        if (!mayHaveCode(index) || state.codeSite(index).code != Readiness::Ready)
            lanes[index].late = true;
        else if ((now >= target.restUntil || offers.empty()) &&
                 !(placer.cardBusy(index) && hardwareFree(index)) && !tooFar(index))
            offers.push_back({index, estimate(index, backlog.samples())});
    }
    if (offers.size() < 2 || offers[1].target != kCpuAll)
        return;
    // Units mean nothing here, and with nothing known it is safer to wake the threads.
    const Offer* cpu = bestCpuOffer(offers, Work::kernel(UINT32_MAX, 1));
    bool threaded = cpu->target == kCpuAll;
    if (cpu->seconds() >= kAlwaysThreadedSeconds)
        threaded = true;
    else if (usedTargets.none() && idle() && cpu->seconds() > kAlwaysThreadedSeconds / 64)
        threaded ^= placer.chance(kRetrialChance);
    // The one that is chosen may never have run.
    const Estimate known = offers[offers[0].estimate.known() ? 0 : 1].estimate;
    offers.erase(offers.begin() + (threaded ? 0 : 1));
    if (!offers[0].estimate.known())
        offers[0].estimate = known;
}

bool KernelSchedule::hostsTurn(const Offer* best) {
    if (backlog.front().need == Need::Host || hostSpell > 0)
        return true;
    if (!best)
        return !awaitCode();
    if (offers[0].target < kFirstGpu)
        return false;
    if (backlog.front().need == Need::Cpu)
        return true;
    // Without code for the CPU, ordinary calls stand in for it.
    if (terms.insists || !placer.cpuAllowed())
        return false;
    const Estimate own = estimate(kHost, backlog.samples());
    return own.seconds < (best->estimate.known() ? best->seconds() : kAlwaysThreadedSeconds);
}

KernelAssignment KernelSchedule::assign(size_t worker, const SampleRange& samples, double now) {
    constexpr double kLeastPatience = 0.25;
    Lane& lane = laneOf(worker);
    lane.running = true;
    lane.trial = false;
    lane.piece = samples;
    lane.began = now;
    lane.seconds = lane.secondsPerSample * static_cast<double>(samples.count);
    ++lane.pieces;
    ++running;
    if (worker != kHost)
        placer.targets[worker].busy = worker >= kFirstGpu;
    return {worker, samples, std::max(kLeastPatience, 4 * lane.seconds)};
}

std::optional<KernelAssignment> KernelSchedule::assignHost(double now) {
    if (!heldUp() || !hardwareFree(kCpuOne))
        return std::nullopt;
    if (host.pieces == 0 && usedTargets.none())
        prediction = estimate(kHost, whole.rows).seconds;
    return assign(kHost, backlog.take(backlog.front(), chunks.next()), now);
}

std::optional<KernelAssignment> KernelSchedule::next(double now) {
    if (backlog.empty() || host.running)
        return std::nullopt;
    began = began < 0 ? now : began;
    collectOffers(now);
    const Offer* best = bestOffer(offers, rest());
    leader = best ? best->target : kHost;
    // The first ordinary calls are cold, and say little of the others.
    const Lane& leading = laneOf(leader);
    const bool measured =
        best ? leading.secondsPerSample > 0 : host.pieces > 1 && host.secondsSpent > kTellingSeconds / 2;
    noteDemand(leader,
               leading.secondsSpent + (measured ? estimate(leader, backlog.samples() + withheld).seconds : 0),
               false);
    if (hostsTurn(best))
        return assignHost(now);
    return best ? share(*best, now) : std::nullopt;
}

void KernelSchedule::dropped(size_t worker) {
    if (!std::exchange(laneOf(worker).running, false))
        return;
    --running;
    if (worker != kHost)
        placer.targets[worker].busy = false;
}

void KernelSchedule::finished(size_t worker, double seconds, std::span<const SampleRange> leftovers) {
    Lane& lane = laneOf(worker);
    dropped(worker);
    lane.seconds = seconds = std::max(seconds, 1e-9);
    uint64_t done = lane.piece.count;
    for (const SampleRange& leftover : leftovers) {
        done -= leftover.count;
        backlog.giveBack(leftover);
    }
    const double perSample = seconds / static_cast<double>(std::max<uint64_t>(done, 1));
    if (leftovers.empty() && lane.piece.need == Need::Any) {
        lane.samplesDone += done;
        lane.secondsSpent += seconds;
    }

    if (worker == kHost) {
        chunks.note(done, seconds);
        hostSpell -= hostSpell > 0 ? seconds : 0;
        // One slow chunk may be chance.
        lane.secondsPerSample = lane.pieces > 1 ? std::min(perSample, lastHostSample) : perSample;
        lastHostSample = perSample;
    } else {
        usedTargets[worker] = usedTargets[worker] || done > 0;
        if (lane.trial && !placer.sameHardware(worker, leader))
            placer.spend(idle() && backlog.empty() ? std::max(0.0, seconds - lane.bestSeconds) : 0);
        else if (lane.trial)
            placer.spend(std::max(0.0, seconds - lane.bestSeconds));
        const bool faster = lane.secondsPerSample == 0 || perSample < lane.secondsPerSample;
        lane.improving =
            leftovers.empty() && (lane.secondsPerSample == 0 || 1.5 * perSample < lane.secondsPerSample);
        if (faster || seconds >= kTellingSeconds || lane.piece.count >= lane.measuredOn / 2) {
            lane.secondsPerSample = perSample;
            lane.measuredOn = lane.piece.count;
        }
        if (done < lane.piece.count / 2)
            lane.mostSamples = std::max(2 * done, kLeastPieceAfterFailures);
        else if (lane.piece.count >= lane.mostSamples / 2 && lane.mostSamples < UINT64_MAX / 4)
            lane.mostSamples *= 2;
        if (!leftovers.empty() && done < HostChunks::kMostSamples && worker == leader &&
            host.secondsPerSample > 0 && host.secondsPerSample * static_cast<double>(done) < seconds)
            hostSpell = kHostSpellFactor * seconds;
    }
    if (seconds >= kTellingSeconds && leftovers.empty() && !backlog.empty()) {
        if (const Estimate stored = ratesOf(worker).estimate(whole); stored.trusted())
            pace = lane.secondsPerSample * whole.items() / stored.seconds;
    }
}

void KernelSchedule::calledOff(size_t worker, double seconds) {
    Lane& lane = laneOf(worker);
    dropped(worker);
    lane.improving = false;
    lane.seconds = seconds;
    if (lane.trial)
        placer.spend(seconds);
    lane.secondsPerSample =
        std::max(lane.secondsPerSample, 2 * seconds / static_cast<double>(lane.piece.count));
    backlog.giveBack(lane.piece);
}

void KernelSchedule::failed(size_t worker) {
    calledOff(worker, 0);
    barred.set(worker);
    explain(Reason::Redone);
}

void KernelSchedule::close(double seconds) {
    placer.earn(seconds);
    const auto feedBack = [&](size_t worker) {
        const Lane& lane = laneOf(worker);
        if (lane.samplesDone == 0)
            return;
        // Where it can, a worker speaks for the whole call, which is the size that will come again.
        const double share = static_cast<double>(lane.samplesDone) / whole.items();
        if (share >= 0.5)
            ratesOf(worker).learn(whole, lane.secondsSpent / share);
        else if (lane.secondsSpent >= 4 * kTellingSeconds && !lane.improving)
            ratesOf(worker).learn(whole, lane.secondsPerSample * whole.items());
        else
            ratesOf(worker).learn(Work::kernel(lane.samplesDone, whole.depth), lane.secondsSpent);
        if (worker >= kFirstGpu && worker != kHost && !lane.trial)
            placer.noteService(worker, share * std::max(ratesOf(kCpuAll).estimate(whole).seconds, seconds));
    };
    feedBack(kHost);
    for (size_t index = 0; index < lanes.size(); ++index)
        feedBack(index);
    if (began >= 0)
        noteDemand(leader, laneOf(leader).secondsSpent, true);
}

} // namespace pyre
