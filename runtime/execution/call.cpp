#include "runtime/execution/call.h"

#include "runtime/backend/processors.h"
#include "runtime/cluster/cluster.h"
#include "runtime/devices/failure.h"
#include "runtime/placement/tuning.h"
#include "runtime/support/text.h"

#include <chrono>
#include <unistd.h>
#include <utility>

namespace pyre {

namespace {

constexpr double kProgressSeconds = 0.05;

// Between two looks at progress, while the calling thread has nothing to run.
constexpr std::chrono::milliseconds kLongestWait{10};

thread_local bool insideProgress = false;

} // namespace

bool reportingProgress() {
    return insideProgress;
}

// Counts a piece's progress, cancels it when it is overdue, and passes its transfers on to the trace.
class Call::PieceWatcher final : public Watcher {
public:
    PieceWatcher(Call& call, const Assignment& assignment, bool onCaller)
        : targetId(call.trace ? call.fleet.placer.targets[assignment.target].id : ""), call(call),
          share(assignment.rehearsal ? 0 : assignment.region.items() / call.work.items()),
          deadline(assignment.deadline), patience(assignment.patience), onCaller(onCaller) {}

    bool keepGoing(double fraction) override {
        count(fraction);
        const double now = clockSeconds();
        if (onCaller)
            call.reportProgress(now);
        const double allowed = call.heldUp ? std::min(deadline, patience) : deadline;
        overdue = overdue || now - began > allowed;
        return !overdue && !call.stopping;
    }

    void noteTransfer(Direction direction, uint64_t bytes, double start) noexcept override {
        if (call.trace)
            call.trace->noteTransfer(targetId, direction, bytes, start);
    }

    void count(double fraction) { call.shareDone += share * (fraction - std::exchange(counted, fraction)); }

    const std::string targetId;
    double began = 0;
    bool overdue = false;

private:
    Call& call;
    double share, deadline, patience;
    bool onCaller;
    double counted = 0;
};

Call::Call(Fleet& fleet, const Work& work, const CallTerms& terms, const pyre_options* options)
    : fleet(fleet), work(work), began(clockSeconds()), schedule(fleet.placer, work, terms),
      progress(options && options->progress ? options : nullptr), reportedAt(began) {
    renewId();
}

void Call::renewId() {
    static std::atomic<uint64_t> latest = 0;
    id = ++latest;
}

bool Call::progressDue(double now) const {
    return progress && !cancelled && now - reportedAt >= kProgressSeconds;
}

void Call::stopFor(std::exception_ptr cause) noexcept {
    error = error ? error : std::move(cause);
    stopping = true;
}

void Call::reportProgress(double now) noexcept {
    if (!progressDue(now))
        return;
    reportedShare =
        std::clamp<double>(shareDone, reportedShare, 1); // a piece that is redone takes nothing back
    insideProgress = true;
    try {
        cancelled = progress->progress(progress->user, reportedShare) != 0;
    } catch (...) {
        cancelled = true;
    }
    insideProgress = false;
    reportedAt = clockSeconds();
    if (cancelled)
        stopping = true;
}

void Call::advanceAt(double now) noexcept try {
    if (stopping || makingWay)
        return;
    updateTargets();
    assignments.resize(fleet.placer.targets.size());
    for (bool alone = schedule.idle(); const auto assignment = schedule.next(now); alone = false) {
        const size_t target = assignment->target;
        assignments[target] = *assignment;
        // A pinned thread drives no GPU, whose helper threads would inherit its one core.
        if (!fleet.placer.targets[target].isRemote() || (alone && schedule.allAssigned() && !openMpPins())) {
            callersTarget = target;
        } else {
            posted.set(target);
            poster = getpid();
            fleet.post(target, *this);
        }
    }
    heldUp = schedule.heldUp();
    startRequestedCode();
    fleet.startRequested();
} catch (const std::bad_alloc&) {
    stopFor(std::current_exception());
}

void Call::serve(Lock& lock, size_t target) noexcept {
    runPiece(lock, target, false);
    posted.reset(target);
}

void Call::runPiece(Lock& lock, size_t target, bool onCaller) noexcept try {
    const Assignment assignment = assignments[target];
    PieceWatcher watcher(*this, assignment, onCaller);
    const bool watched =
        progress || work.op == Op::Kernel || (trace && fleet.placer.targets[target].isRemote());
    Run run{assignment, fleet.device(target), {id, fleet.threadsFor(target), watched ? &watcher : nullptr}};
    if (stopping || !begin(run)) {
        stopping = true;
        return schedule.abandoned(target);
    }
    Cluster* cluster = fleet.placer.targets[target].kind == Kind::Mpi ? fleet.cluster() : nullptr;
    lock.unlock();
    if (cluster)
        cluster->workFor(origin ? &origin->names : nullptr, trace ? trace->number() : 0);
    watcher.began = clockSeconds();
    PieceStatus& status = run.result.status;
    try {
        compute(run);
        if (status == PieceStatus::Cancelled && !watcher.overdue && !stopping)
            status = PieceStatus::DeviceLost;
        if (status != PieceStatus::Done && run.failure.empty())
            run.failure = run.device.failure();
    } catch (const std::bad_alloc&) {
        if (target == kHost)
            throw;
        status = PieceStatus::OutOfMemory;
    }
    const double seconds = clockSeconds() - watcher.began;
    const char* role = assignment.rehearsal                        ? "rehearsal"
                       : assignment.trial && work.op == Op::Kernel ? "trial"
                                                                   : nullptr;
    if (trace)
        trace->notePiece({watcher.targetId, watcher.began, seconds, assignment.region.items(), role, status});
    uint64_t rows = status == PieceStatus::Done ? assignment.region.rows : run.result.finished;
    for (const Region& leftover : run.leftovers)
        rows -= leftover.rows;
    watcher.count(static_cast<double>(rows) / static_cast<double>(assignment.region.rows));
    lock.lock();
    if (onCaller)
        callersTime = watcher.began + seconds;
    notePiece(run, seconds);
} catch (...) {
    if (!lock)
        lock.lock();
    stopFor(std::current_exception());
    schedule.abandoned(target);
}

void Call::notePiece(Run& run, double seconds) {
    const size_t target = run.assignment.target;
    const PieceResult& result = run.result;
    seconds *= run.tellingShare;
    if (run.tellingShare < 1)
        schedule.enlargePieces(target);
    if (result.status == PieceStatus::Done) {
        seconds += static_cast<double>(run.forHost.size()) * tuning::kHandOverSeconds;
        // A matrix that was refused half-way says nothing about speed.
        schedule.finished(target, result.verdict.kind == Verdict::Kind::Done ? std::max(seconds, 1e-9) : 0,
                          work.part(run.assignment.region).executedShare(result), run.leftovers,
                          run.handedOver);
        accept(run);
    } else if (result.status == PieceStatus::Cancelled) {
        stopping ? schedule.abandoned(target) : schedule.cancelled(target, seconds);
    } else {
        schedule.failed(target, work.operation().resumable ? result.finished : 0);
        failures += text("{}{}", failures.empty() ? "" : "; ",
                         fleet.noteFailure(target, result.status, run.failure, seconds));
        deviceLost |= result.status == PieceStatus::DeviceLost;
    }
}

// An ordinary call may have forked. The child lacks the threads that have the remote targets' pieces.
void Call::reclaimAfterFork() {
    for (size_t target = 0; posted.any() && getpid() != poster; ++target) {
        if (!posted[target])
            continue;
        posted.reset(target);
        Run lost{.assignment = assignments[target],
                 .device = fleet.cpuDevice(),
                 .context = {},
                 .result = {PieceStatus::DeviceLost},
                 .failure = "a fork"};
        notePiece(lost, 0);
    }
}

void Call::strand(Lock&) {
    if (!failures.empty() && !deviceLost)
        throw Failure(PYRE_OUT_OF_MEMORY, failures);
    throw Failure(PYRE_NO_TARGET, fleet.noTargetMessage());
}

// Does the calling thread's next job, or waits. False once the call is over.
bool Call::step(Lock& lock) try {
    if (const std::optional<size_t> target = std::exchange(callersTarget, std::nullopt)) {
        runPiece(lock, *target, true);
        reclaimAfterFork();
        if (fleet.placer.targets[*target].isRemote())
            fleet.announce();
        return true;
    }
    if (schedule.idle()) {
        if (stopping || schedule.stranded())
            return false;
        makingWay = true;
        const bool changed = makeWay(lock);
        makingWay = false;
        if (changed) {
            callersTime = clockSeconds();
            return true;
        }
        if (schedule.allAssigned())
            return false;
    }
    fleet.changed.wait_for(lock, kLongestWait);
    callersTime = clockSeconds();
    return true;
} catch (...) {
    if (!lock)
        lock.lock();
    stopFor(std::current_exception());
    return true;
}

CallRecord Call::run(Lock& lock, double now) {
    callersTime = now;
    fleet.addClient(*this);
    for (advanceAt(callersTime); step(lock);) {
        advanceAt(callersTime);
        if (progressDue(callersTime) && !(schedule.idle() && schedule.allAssigned())) {
            lock.unlock();
            reportProgress(callersTime);
            lock.lock();
        }
    }
    fleet.removeClient(*this);

    TargetSet used = schedule.used();
    if (!stopping && !schedule.allAssigned()) {
        strand(lock);
        callersTime = clockSeconds();
        used.set(kAllThreads);
    }
    const double ended = callersTime;
    updateTargets();
    schedule.close(ended - began);
    if (error)
        std::rethrow_exception(error);
    if (cancelled)
        throw Failure(PYRE_CANCELLED, "the call was cancelled");
    fleet.startRequested();
    const uint8_t kinds = kindsIn(fleet.placer, used);
    return {work,
            kinds == 0 ? kindBit(Kind::Cpu) : kinds,
            schedule.reason(),
            ended - began,
            schedule.predicted(),
            ended,
            used,
            origin};
}

} // namespace pyre
