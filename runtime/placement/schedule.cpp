// Which target leads a call.
#include "runtime/placement/schedule.h"

namespace pyre {

using namespace tuning;

// It only words a reason.
constexpr double kNearlyFastest = 1.1;

const char* describe(Reason reason) {
    switch (reason) {
    case Reason::NoWork: return "the answer needed no work";
    case Reason::OrdinaryCalls: return "ordinary calls run on the host";
    case Reason::OnlyTarget: return "the only candidate";
    case Reason::Guess: return "the default for this size, of which little is learned yet";
    case Reason::Fastest: return "predicted to be the fastest";
    case Reason::Close: return "predicted to be nearly the fastest, and a pick does not change for so little";
    case Reason::Doubt:
        return "another target was predicted to be faster, but was not ready or not measured enough";
    case Reason::Repeated: return "the pick of an earlier call of this size, reused";
    case Reason::WhileStarting: return "the best that was ready, while another target was starting or busy";
    case Reason::Trial: return "a target that is not the predicted best was tried, to learn its rate";
    case Reason::Switched: return "moved to a target that proved faster during the call";
    case Reason::CodeJoined: return "compiled code joined the running call";
    case Reason::LeftKernel: return "went back to ordinary calls, which proved faster than compiled code";
    case Reason::Shared: return "shared, which was predicted to end sooner";
    case Reason::GpuJoined: return "a GPU became ready and joined the running call";
    case Reason::RanksJoined: return "the other ranks became ready and joined the running call";
    case Reason::Redone: return "a device failed, and its work was redone";
    }
    return "";
}

Schedule::Schedule(Placer& placer, const Work& whole, const CallTerms& terms)
    : placer(placer), whole(whole), terms(terms),
      backlog(Region{terms.firstRow, whole.rows, 0, whole.columns}), workers(placer.targets.size()),
      rest(whole), mayTranslate(terms.history != nullptr) {
    workers[kHost].mostRows = 1;
}

Reason Schedule::reason() const {
    if (why == Reason::Redone || !isFunction())
        return why;
    return leftKernel ? Reason::LeftKernel : usedDevice() ? why : Reason::OrdinaryCalls;
}

// For this call, so a kernel's code counts too.
Readiness Schedule::readinessOf(size_t index) const {
    const Target& target = placer.targets[index];
    if (barred[index] || !target.runs(whole.op) || (isFunction() && !kernel && index != kHost) ||
        (cpuOnly && target.isRemote()))
        return Readiness::Out;
    // What only the CPU can do runs there, whatever PYRE_TARGETS says.
    if (index == kAllThreads && !whole.operation().runsOnGpus && !placer.cpuAllowed())
        return Readiness::Ready;
    if (kernel && (target.readiness == Readiness::Ready || kernel->code(index) == Readiness::Out))
        return kernel->code(index);
    return target.readiness;
}

bool Schedule::hardwareFree(size_t target) const {
    for (size_t other = 0; other < workers.size(); ++other) {
        if (workers[other].running && placer.sameHardware(target, other))
            return false;
    }
    return true;
}

bool Schedule::heldUp() const {
    return workers[kHost].running ||
           (!backlog.empty() && std::ranges::none_of(workers, [&](const Worker& worker) {
               return worker.running && worker.region.row < backlog.front().row;
           }));
}

void Schedule::skipTo(uint64_t row) {
    if (!backlog.empty() && row > backlog.front().row)
        backlog.takeRows(backlog.front(), row - backlog.front().row);
}

void Schedule::withholdAll() {
    withheld = backlog.empty() ? 0 : backlog.takeRows(backlog.front(), UINT64_MAX).rows;
}

void Schedule::release(const Region& rows) {
    withheld -= rows.rows;
    backlog.giveBack(rows);
}

Estimate Schedule::estimateRest(size_t target, double items) const {
    const Worker& worker = workers[target];
    const double measured = worker.secondsPerItem * items;
    if (worker.steady)
        return {measured, measured, measured, kEnoughSamples};
    const double pace = target == kHost ? 1 : worker.pace * dataPace;
    const Estimate estimate = ratesOf(target).estimate(rest).scaled(pace * items / rest.items());
    const bool bounded = measured > 0 && items >= worker.region.items() && estimate.seconds > measured;
    return bounded ? estimate.scaled(measured / estimate.seconds) : estimate;
}

void Schedule::collectCandidates(double now) {
    workers.resize(placer.targets.size());
    const double left = backlog.items();
    rest = left == whole.items() ? whole : partOf(whole, left / whole.items());
    candidates.clear();
    for (const bool evenResting : {false, true}) {
        for (size_t index = kHost + 1; index < workers.size(); ++index) {
            const Target& target = placer.targets[index];
            if (readinessOf(index) != Readiness::Ready) {
                lateTargets.set(index);
                continue;
            }
            if ((now < target.restUntil && !evenResting) || (placer.cardBusy(index) && hardwareFree(index)) ||
                !backlog.openTo(target.meets()))
                continue;
            if (candidates.empty() ||
                !placer.tooFar(index, candidates.back().estimate.scaled(whole.items() / left)))
                candidates.push_back({index, target.isRemote(), estimateRest(index, left)});
            if (kernel && index == kAllThreads && candidates.size() == 2)
                keepOneCpuCandidate(now);
        }
        if (!candidates.empty())
            return;
    }
}

// Threads that have to start, or to wait for a core, can make a short piece slower than ordinary calls. That
// says nothing of the code, so one thread runs it until the threads are tried again.
bool Schedule::threadsSeemHeldUp(double now) const {
    const Candidate& one = candidates[0];
    const Candidate& all = candidates[1];
    const double perItem = hostSecondsPerItem(all);
    const double hostSeconds = perItem * rest.items();
    if (perItem == 0 || !all.estimate.known() || hostSeconds >= kHostGain * all.seconds() ||
        perItem * std::min<double>(rest.items(), kLeastSamples) > kLongestOneThreadProbe)
        return false;
    const Worker& threads = workers[kAllThreads];
    return threads.steady ? !retryIsDue(threads, hostSeconds, now)
                          : !one.estimate.known() || one.seconds() < kLongSlice;
}

// A kernel's least piece may take any time, so one thread is not otherwise tried on part of a long call.
void Schedule::keepOneCpuCandidate(double now) {
    // Its units mean nothing, and with nothing known it is safer to wake the threads.
    const Candidate* cpu = bestCpuCandidate(candidates, Work::kernel(UINT32_MAX, 1));
    bool threaded = cpu->target == kAllThreads;
    const bool seemHeldUp = threadsSeemHeldUp(now);
    triesThreads = false;
    if (seemHeldUp)
        threaded = !usedDevice() && idle() && placer.chance(kThreadRetrialChance);
    else if (cpu->seconds() >= kAlwaysThreadedSeconds)
        threaded = true;
    else if (!usedDevice() && idle() && cpu->seconds() > kAlwaysThreadedSeconds / 64)
        triesThreads = placer.chance(kThreadRetrialChance);
    threaded ^= triesThreads;
    // The one that is chosen may never have run.
    const Estimate known = candidates[candidates[0].estimate.known() ? 0 : 1].estimate;
    candidates.erase(candidates.begin() + (threaded ? 0 : 1));
    if (!candidates[0].estimate.known() && !seemHeldUp)
        candidates[0].estimate = known;
}

// The estimate of an unknown call firms up as its first pieces end.
void Schedule::noteDemand(const Candidate& best) {
    const double seconds = best.estimate.modest() * whole.items() / backlog.items();
    if (seconds <= 1.5 * demandNoted)
        return;
    placer.noteDemand(whole, seconds, (seconds - demandNoted) * terms.calls);
    demandNoted = seconds;
}

// The backlog will take `restSeconds`, which is negative if that is unknown.
void Schedule::predictFrom(double now, double restSeconds) {
    prediction = restSeconds < 0
                     ? restSeconds
                     : now - began + restSeconds * (1 + static_cast<double>(withheld) / backlog.items());
}

std::optional<Assignment> Schedule::next(double now) {
    if (backlog.empty() || workers[kHost].running || translationBudget())
        return std::nullopt;
    began = began < 0 ? now : began;
    const bool handedOverFirst = backlog.front().need == Region::Need::HandedOver;
    if (handedOverFirst && heldUp() && hardwareFree(kHost))
        return assignHandedOver();
    if (kernel || !isFunction())
        collectCandidates(now);
    const Candidate* best = bestCandidate(candidates, rest);
    if (handedOverFirst && !best)
        return std::nullopt;
    if (isFunction()) {
        requestCode(best ? best->target : kHost, false);
        if (hostsTurn(best, now)) {
            if (!heldUp() || !hardwareFree(kHost))
                return std::nullopt;
            const Candidate host{kHost, false, kernel ? estimateRest(kHost, rest.items()) : Estimate()};
            if (usedTargets.none())
                predictFrom(now, host.estimate.seconds);
            leader = kHost;
            ++workers[kHost].pieces;
            return assign(host, 1, now);
        }
    } else if (best) {
        noteDemand(*best);
    } else {
        hopeless = !placer.demandAny(rest, barred);
    }
    if (!best)
        return std::nullopt;
    hopeless = false;
    if (usedTargets.none())
        predictFrom(now, best->estimate.seconds);

    if (const auto second = followUp(now))
        return second;
    if (const auto trial = explore(*best, now)) {
        if (backlog.empty() && usedTargets.count() == 1)
            prediction = workers[trial->target].expected.seconds;
        return trial;
    }
    if (placer.sharing && best->estimate.known() && candidates.back().remote && candidates.size() > 1) {
        bool sharing = false;
        if (const auto assignment = share(*best, now, sharing); sharing)
            return assignment;
    }
    return hardwareFree(best->target) ? std::optional(lead(*best, now)) : std::nullopt;
}

// By the predictions that a trace shows beside it.
Reason Schedule::groundsFor(const Candidate& best) const {
    if (triesThreads && !best.remote)
        return Reason::Trial;
    const double own = ratesOf(best.target).estimate(whole).seconds;
    double least = own;
    size_t rivals = 0;
    placer.predict(whole, kernel, [&](const Target& target, double seconds, bool ready) {
        if (&target == &placer.targets[best.target] || (target.kind == Kind::Host && !hostMayCompete()))
            return;
        rivals += ready ? 1 : 0;
        least = seconds >= 0 ? std::min(least, seconds) : least;
    });
    if (rivals == 0 && least == own)
        return Reason::OnlyTarget;
    if (!best.estimate.trusted() || own < 0)
        return Reason::Guess;
    return least == own                           ? Reason::Fastest
           : own <= kNearlyFastest * least + 1e-6 ? Reason::Close
                                                  : Reason::Doubt;
}

Reason Schedule::joining(size_t target) const {
    const Target& joiner = placer.targets[target];
    return joiner.isGpu() ? Reason::GpuJoined : joiner.isRemote() ? Reason::RanksJoined : Reason::CodeJoined;
}

// A piece for the best target, which works alone.
Assignment Schedule::lead(const Candidate& best, double now) {
    const bool known = best.estimate.known();
    double fraction = 1;
    if (known) {
        const double longest = longestPiece(best, now);
        fraction = best.seconds() / 2 > longest ? longest / best.seconds() : 1;
    } else if (kernel && hasAlternative(best.target)) {
        fraction = (best.remote ? kFirstGpuSamples : 1) / rest.items();
    } else if (!kernel && rest.units() > 4 * kFirstPieceUnits && placer.remotePossible() &&
               (!best.remote || std::ranges::count_if(placer.targets, &Target::isRemote) > 1)) {
        fraction = kFirstPieceUnits / rest.units();
    }

    const bool joins = lateTargets[best.target] && workers[best.target].pieces == 0;
    if (leader == kHost && joins) {
        explain(joining(best.target));
    } else if (leader && leader != kHost && !placer.sameHardware(*leader, best.target)) {
        explain(lateTargets[best.target] ? joining(best.target) : Reason::Switched);
    } else if (helpMayCome(best.seconds())) {
        explain(Reason::WhileStarting);
    } else if (!usedDevice()) {
        explain(groundsFor(best));
    }
    // What was predicted without this target no longer holds.
    if (joins)
        predictFrom(now, best.estimate.seconds);
    leader = best.target;
    const Assignment assignment = assign(best, fraction, now, !known || guessing(best));
    ++workers[best.target].pieces;
    return assignment;
}

TargetSet planTargets(const Placer& placer, const Work& work) {
    // A dry run on a copy that has nothing to spend on exploring, with the GPUs that would start in time.
    Placer copy = placer;
    copy.spend(kForever / 2);
    copy.search = Search::Done;
    const std::optional<size_t> first = placer.pick(work);
    const double seconds = first ? placer.targets[*first].learned.rates.estimate(work).seconds : kForever;
    TargetSet late;
    for (size_t index = 0; index < copy.targets.size(); ++index) {
        Target& target = copy.targets[index];
        target.busy = false;
        if (target.readiness == Readiness::Ready || target.readiness == Readiness::Out)
            continue;
        late.set(index);
        target.readiness =
            seconds > target.learned.startSeconds + placer.searchSeconds ? Readiness::Ready : Readiness::Out;
    }
    Schedule schedule(copy, work);
    TargetSet planned;
    while (const auto assignment = schedule.next(0))
        planned.set(assignment->target);
    if (first && (planned & late).any())
        planned.set(*first);
    return planned;
}

} // namespace pyre
