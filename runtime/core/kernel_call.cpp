#include "runtime/core/kernel_call.h"

#include "runtime/backend/processors.h"
#include "runtime/backend/result_builder.h"
#include "runtime/core/failure.h"
#include "runtime/core/host.h"
#include "runtime/exercise/kernel_exercise.h"
#include "runtime/support/text.h"

#include <unistd.h>
#include <utility>

namespace pyre {

namespace {

ir::Arguments argumentsOf(const pyre_kernel_call& call) {
    return {call.data,
            call.data_words,
            call.input,
            call.input_width,
            call.tally ? nullptr : call.output,
            call.output_width,
            call.seed,
            call.repeats,
            call.threshold};
}

SampleRange rangeOf(const Leftover& leftover, size_t target, SampleRange::Need before) {
    using Need = SampleRange::Need;
    const Need need = leftover.cause == Leftover::Cause::Abandoned                        ? before
                      : leftover.cause == Leftover::Cause::TooLong && target >= kFirstGpu ? Need::Cpu
                                                                                          : Need::Host;
    return {leftover.first, leftover.count, need};
}

} // namespace

class KernelCall::PieceWatcher final : public TracingWatcher {
public:
    PieceWatcher(KernelCall& call, const KernelAssignment& assignment, bool onCaller)
        : TracingWatcher(call.trace, call.fleet.placer.targets[assignment.worker]), call(call),
          share(static_cast<double>(assignment.samples.count) / call.work.items()),
          due(clockSeconds() + assignment.patience), trial(assignment.trial), onCaller(onCaller) {}

    bool keepGoing(double fraction) override {
        count(fraction);
        if (onCaller)
            call.reportProgress();
        calledOff = calledOff || call.stopping || ((trial || call.heldUp) && clockSeconds() > due);
        return !calledOff;
    }

    void count(double fraction) { call.shareDone += share * (fraction - std::exchange(counted, fraction)); }

    bool calledOff = false;

private:
    KernelCall& call;
    double share, due;
    bool trial, onCaller;
    double counted = 0;
};

KernelCall::KernelCall(Fleet& fleet, KernelShelf& shelf, KernelCompiler& compiler,
                       std::shared_ptr<ShelvedKernel> shelved, const pyre_kernel_call& call,
                       const pyre_options* options, bool insists)
    : fleet(fleet), shelf(shelf), compiler(compiler), kernel(std::move(shelved)),
      arguments(argumentsOf(call)), request(call), work(Work::kernel(call.count - call.done, call.repeats)),
      insists(insists), hasHost(call.run_on_host != nullptr), end(call.count), id(newCallId()),
      windowEnd(call.open_window ? call.done : call.count), began(clockSeconds()), progress(options, began),
      schedule(fleet.placer, kernel->state, work, call.done, {insists, fleet.threadsFor(kCpuAll)}),
      host(call), tree(hasHost ? startTree(call) : OutcomeTree::ofPart(call.threshold)) {
    if (call.open_window)
        schedule.withholdAll();
    fleet.enrol(*this);
}

KernelCall::~KernelCall() {
    fleet.leave(*this);
}

void KernelCall::stopFor(std::exception_ptr cause) noexcept {
    error = error ? error : std::move(cause);
    stopping = true;
}

void KernelCall::reportProgress() noexcept {
    if (!progress.report(shareDone))
        stopping = true;
}

void KernelCall::advance() noexcept {
    if (stopping)
        return;
    try {
        shelf.update(*kernel);
        assignments.resize(fleet.placer.targets.size());
        for (bool alone = schedule.idle(); const auto assignment = schedule.next(clockSeconds());
             alone = false) {
            const size_t worker = assignment->worker;
            if (worker != kHost)
                assignments[worker] = *assignment;
            if (worker == kHost || worker < kFirstGpu || (alone && schedule.allAssigned() && !openMpPins())) {
                callers = assignment;
            } else {
                posted.set(worker);
                poster = getpid();
                fleet.post(worker, *this);
            }
        }
        heldUp = schedule.heldUp();
        compiler.grantWishes(kernel);
        fleet.grantWishes();
    } catch (const std::bad_alloc&) {
        stopFor(std::current_exception());
    }
}

void KernelCall::runOnHost(Lock& lock, const SampleRange& samples) noexcept {
    try {
        // Whoever insists on a GPU is told that there is none. One that is lost on the way loses no call.
        if (insists && schedule.used().none() && failures.empty() && !fleet.placer.cpuAllowed() &&
            !fleet.placer.gpuPossible())
            throw Failure(PYRE_NO_TARGET, noTargetMessage(fleet));
        if (!hasHost) {
            if (samples.need == SampleRange::Need::Any)
                throw Failure(PYRE_NO_TARGET, failures.empty() ? kernelReason() : failures);
            handedBack = samples;
            stopping = true;
            return schedule.dropped(kHost);
        }
        lock.unlock();
        const double chunkBegan = clockSeconds();
        const std::span<const double> outcomes = host.run(samples.first, samples.count);
        const double seconds = clockSeconds() - chunkBegan;
        if (trace)
            trace->notePiece({"host", chunkBegan, seconds, static_cast<double>(samples.count), nullptr});
        shareDone += static_cast<double>(samples.count) / work.items();
        lock.lock();
        schedule.finished(kHost, seconds);
        tree.add(samples.first, outcomes);
    } catch (...) {
        if (!lock)
            lock.lock();
        stopFor(std::current_exception());
        schedule.dropped(kHost);
    }
}

void KernelCall::runPiece(Lock& lock, size_t target, bool onCaller) noexcept {
    const KernelAssignment assignment = assignments[target];
    Device& device = fleet.device(target);
    const KernelPiece piece{kernel->code[KernelState::codeOwner(target)].loaded.get(), arguments,
                            assignment.samples.first, assignment.samples.count};
    PieceWatcher watcher(*this, assignment, onCaller);
    const RunContext context{id, fleet.threadsFor(target), &watcher};
    lock.unlock();
    KernelResult result{PieceStatus::Cancelled, {}, {}};
    std::string failure;
    const double pieceBegan = clockSeconds();
    try {
        if (!stopping)
            result = device.runKernel(piece, context);
        if (result.status == PieceStatus::Done)
            failure = malformation(piece, result, kernel->kernel.mode);
        else if (result.status != PieceStatus::Cancelled)
            failure = device.failure();
        if (result.status == PieceStatus::Done
                ? !failure.empty()
                : result.status == PieceStatus::Cancelled && !watcher.calledOff && !stopping)
            result.status = PieceStatus::DeviceLost;
    } catch (const std::bad_alloc&) {
        result.status = PieceStatus::OutOfMemory;
    }
    const double seconds = clockSeconds() - pieceBegan;
    watcher.notePiece(pieceBegan, seconds, static_cast<double>(piece.count),
                      assignment.trial ? "trial" : nullptr, result.status);
    uint64_t done = result.status == PieceStatus::Done ? piece.count : 0;
    for (size_t index = 0; done > 0 && index < result.leftovers.size(); ++index)
        done -= result.leftovers[index].count;
    watcher.count(static_cast<double>(done) / static_cast<double>(piece.count));
    lock.lock();
    notePiece(target, result, seconds, failure);
}

void KernelCall::openWindow(Lock& lock) noexcept try {
    pyre_window window{windowEnd, 0, nullptr, 0};
    lock.unlock();
    const int refused = request.open_window(request.user, &window);
    lock.lock();
    if (refused != 0)
        throw Failure(PYRE_SAMPLE_RAISED, text("there is no window for sample {}", windowEnd));
    if (window.count == 0 || !window.output)
        throw Failure(PYRE_INVALID_ARGUMENT, "open_window gave no room");
    const uint64_t count = std::min(window.count, end - windowEnd);
    arguments.output = ir::rowsFromZero(window.output, windowEnd, window.output_width);
    arguments.outputWidth = window.output_width;
    id = newCallId();
    schedule.release({windowEnd, count});
    windowEnd += count;
} catch (...) {
    stopFor(std::current_exception());
}

// An ordinary call may have forked. The child lacks the threads that have the GPUs' pieces.
void KernelCall::reclaimAfterFork() noexcept {
    for (size_t target = kFirstGpu; posted.any() && getpid() != poster; ++target) {
        if (posted[target])
            notePiece(target, {PieceStatus::DeviceLost, {}, {}}, 0, "a fork");
        posted.reset(target);
    }
}

void KernelCall::notePiece(size_t target, const KernelResult& result, double seconds,
                           const std::string& failure) noexcept try {
    if (result.status == PieceStatus::Cancelled)
        return stopping ? schedule.dropped(target) : schedule.calledOff(target, seconds);
    if (result.status != PieceStatus::Done) {
        schedule.failed(target);
        failures += text("{}{}", failures.empty() ? "" : "; ",
                         fleet.noteFailure(target, result.status, failure, seconds));
        return;
    }
    std::vector<SampleRange> leftovers;
    leftovers.reserve(result.leftovers.size());
    for (const Leftover& leftover : result.leftovers)
        leftovers.push_back(rangeOf(leftover, target, assignments[target].samples.need));
    schedule.finished(target, seconds, leftovers);
    for (const TreeNode& node : result.nodes)
        tree.add(node);
} catch (const std::bad_alloc&) {
    stopFor(std::current_exception());
    schedule.dropped(target);
}

CallRecord KernelCall::run(Lock& lock) {
    advance();
    const auto isDrained = [&] { return schedule.idle() && schedule.allAssigned(); };
    while (!schedule.idle() || !((schedule.allAssigned() && windowEnd == end) || stopping)) {
        const std::optional<KernelAssignment> own = std::exchange(callers, std::nullopt);
        if (isDrained()) {
            openWindow(lock);
        } else if (!own) {
            fleet.changed.wait_for(lock, kLongestWait);
        } else if (own->worker == kHost) {
            runOnHost(lock, own->samples);
            reclaimAfterFork();
        } else {
            runPiece(lock, own->worker, true);
            if (own->worker >= kFirstGpu)
                fleet.announce();
        }
        advance();
        if (progress.wanted() && !(isDrained() && windowEnd == end)) {
            lock.unlock();
            reportProgress();
            lock.lock();
        }
    }

    const double ended = clockSeconds();
    shelf.update(*kernel);
    schedule.close(ended - began);
    kernel->unsaved = true;
    if (error)
        std::rethrow_exception(error);
    if (stopping && !handedBack)
        throw Failure(PYRE_CANCELLED, kCancelled);
    fleet.grantWishes();
    const bool compiled = schedule.used().any();
    return {work,
            compiled ? kindsIn(fleet.placer, schedule.used()) : kindBit(Kind::Cpu),
            schedule.reason(),
            ended - began,
            schedule.predicted(),
            ended,
            kernel->hash(),
            hasHost && schedule.usedHost(),
            compiled};
}

KernelResult KernelCall::part() const {
    ResultBuilder builder(arguments.threshold);
    builder.result.nodes = tree.nodesBefore(handedBack ? handedBack->first : end);
    if (handedBack) {
        const bool failed = handedBack->need == SampleRange::Need::Host;
        builder.addLeftover({handedBack->first, handedBack->count,
                             failed ? Leftover::Cause::Failed : Leftover::Cause::TooLong});
        builder.addLeftover({handedBack->end(), end - handedBack->end(), Leftover::Cause::Abandoned});
    }
    return std::move(builder.result);
}

std::string KernelCall::kernelReason() const {
    std::string reason;
    bool underWay = false, ready = false;
    for (size_t target = 0; target < kernel->code.size(); ++target) {
        const ShelvedKernel::Code& code = kernel->code[target];
        const Target& where = fleet.placer.targets[target];
        underWay |= kernel->state.sites[target].code == Readiness::Starting ||
                    (where.readiness == Readiness::Starting && !fleet.placer.cpuAllowed());
        ready |= code.loaded != nullptr;
        if (!code.loaded && code.failure.empty())
            continue;
        reason += reason.empty() ? "" : "; ";
        reason += !code.loaded ? "no code for " : code.fromCache ? "from the cache for " : "compiled for ";
        reason += target < kFirstGpu ? "cpu" : where.id;
        reason += code.loaded ? "" : ": " + code.failure;
    }
    if (schedule.used().any())
        return reason;
    const char* why = underWay            ? "the call ended before the code was ready"
                      : !failures.empty() ? "its device failed"
                      : ready             ? "the samples needed the host, or were faster there"
                      : reason.empty()    ? "too little work so far to pay for compiling"
                                          : "";
    return text("{}{}{}", why, *why && !reason.empty() ? "; " : "", reason);
}

} // namespace pyre
