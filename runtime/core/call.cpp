#include "runtime/core/call.h"

#include "runtime/backend/processors.h"
#include "runtime/core/failure.h"
#include "runtime/core/host.h"
#include "runtime/exercise/exercise.h"
#include "runtime/support/text.h"

#include <cstdio>
#include <utility>

namespace pyre {

namespace {

constexpr double kProgressSeconds = 0.05;

thread_local bool insideProgress = false;

Piece partOf(const Piece& whole, const Region& region) {
    if (const auto* product = std::get_if<MatmulPiece>(&whole)) {
        return MatmulPiece{region.rows,
                           product->k,
                           region.columns,
                           product->a.from(region.row, 0),
                           product->b.from(0, region.column),
                           product->c.from(region.row, region.column)};
    }
    if (const auto* chaos = std::get_if<ChaosPiece>(&whole))
        return ChaosPiece{chaos->input + region.row, chaos->output + region.row, region.rows,
                          chaos->iterations};
    MonteCarloPiece samples = *std::get_if<MonteCarloPiece>(&whole);
    samples.first += region.row;
    samples.count = region.rows;
    return samples;
}

} // namespace

uint64_t newCallId() {
    static std::atomic<uint64_t> latest = 0;
    return ++latest;
}

bool ProgressReporter::active() {
    return insideProgress;
}

bool ProgressReporter::report(double fraction) noexcept {
    if (cancelled || !wanted() || clockSeconds() - reported < kProgressSeconds)
        return !cancelled;
    highest = std::clamp(fraction, highest, 1.0); // a piece that is redone takes nothing back
    insideProgress = true;
    try {
        cancelled = options->progress(options->user, highest) != 0;
    } catch (...) {
        cancelled = true;
    }
    insideProgress = false;
    reported = clockSeconds();
    return !cancelled;
}

class Call::PieceWatcher final : public TracingWatcher {
public:
    PieceWatcher(Call& call, size_t target, double items, bool onCaller)
        : TracingWatcher(call.trace, call.fleet.placer.targets[target]), call(call), items(items),
          onCaller(onCaller) {}

    bool keepGoing(double fraction) override {
        count(fraction);
        if (onCaller)
            call.reportProgress();
        return !call.cancelled;
    }

    void count(double fraction) { call.itemsDone += items * (fraction - std::exchange(counted, fraction)); }

private:
    Call& call;
    double items;
    bool onCaller;
    double counted = 0;
};

Call::Call(Fleet& fleet, const Piece& piece, const Work& work, const pyre_options* options, uint32_t calls)
    : fleet(fleet), piece(piece), work(work), id(newCallId()), began(clockSeconds()),
      progress(options, began), schedule(fleet.placer, work, calls) {
    fleet.enrol(*this);
}

Call::~Call() {
    fleet.leave(*this);
}

void Call::reportProgress() noexcept {
    if (!progress.report(itemsDone / work.items()))
        cancelled = true;
}

void Call::advance() noexcept {
    if (cancelled || outOfMemory)
        return;
    try {
        assignments.resize(fleet.placer.targets.size());
        for (bool alone = schedule.idle(); const auto assignment = schedule.next(clockSeconds());
             alone = false) {
            assignments[assignment->target] = *assignment;
            if (assignment->target < kFirstGpu || (alone && schedule.allAssigned() && !openMpPins()))
                callersTarget = assignment->target;
            else
                fleet.post(assignment->target, *this);
        }
        fleet.grantWishes();
    } catch (const std::bad_alloc&) {
        outOfMemory = true;
    }
}

void Call::runPiece(Lock& lock, size_t target, bool onCaller) noexcept {
    const auto [index, region, rehearsal] = assignments[target];
    Device& device = fleet.device(target);
    PieceWatcher watcher(*this, target, rehearsal ? 0 : region.items(), onCaller);
    const bool watched = progress.wanted() || (trace && target >= kFirstGpu);
    const RunContext context{id, fleet.threadsFor(target), watched ? &watcher : nullptr};
    lock.unlock();
    PieceResult result;
    std::string failure;
    const double pieceBegan = clockSeconds();
    try {
        Piece part = partOf(piece, region);
        std::vector<double> scratch(rehearsal ? region.rows * region.columns : 0);
        if (auto* product = std::get_if<MatmulPiece>(&part); product && rehearsal)
            product->c = {.base = scratch.data(), .stride = region.columns};
        result = device.run(part, context);
        if (result.status != PieceStatus::Done)
            failure = device.failure();
    } catch (const std::bad_alloc&) {
        result.status = PieceStatus::OutOfMemory;
    }
    const double seconds = clockSeconds() - pieceBegan;
    watcher.notePiece(pieceBegan, seconds, region.items(), rehearsal ? "rehearsal" : nullptr, result.status);
    watcher.count(result.status == PieceStatus::Done ? 1
                                                     : static_cast<double>(result.finished) / region.items());
    lock.lock();
    try {
        notePiece(target, result, seconds, failure);
    } catch (const std::bad_alloc&) {
        outOfMemory = true;
    }
}

void Call::notePiece(size_t target, const PieceResult& result, double seconds, const std::string& failure) {
    if (result.status == PieceStatus::Done) {
        riskySamples += result.risky;
        written = true;
        schedule.finished(target, seconds, executedShare(assignments[target].region.of(work), result));
        return;
    }
    const uint64_t finished = work.op == Op::Chaos ? result.finished : 0;
    written |= finished > 0;
    schedule.failed(target, finished);
    if (cancelled && result.status == PieceStatus::Cancelled)
        return;
    failures += text("{}{}", failures.empty() ? "" : "; ",
                     fleet.noteFailure(target, result.status, failure, seconds));
    deviceLost |= result.status != PieceStatus::OutOfMemory;
}

// An error now would leave the caller with data that is neither the input nor the result.
void Call::finishInPlace(Lock& lock) {
    const RunContext context{id, fleet.threadsFor(kCpuAll), nullptr};
    std::vector<Region> left;
    while (!schedule.allAssigned())
        left.push_back(schedule.unassigned().take(work.items()));
    const std::string notice =
        text("pyre: {}; the CPU finishes this call, whose data is half overwritten\n", failures);
    lock.unlock();
    std::fputs(notice.c_str(), stderr);
    for (const Region& region : left)
        fleet.device(kCpuAll).run(partOf(piece, region), context);
    lock.lock();
}

CallRecord Call::run(Lock& lock) {
    advance();
    while (!schedule.idle() || !(schedule.allAssigned() || schedule.stranded() || cancelled || outOfMemory)) {
        if (callersTarget) {
            const size_t target = *callersTarget;
            callersTarget.reset();
            runPiece(lock, target, true);
            if (target >= kFirstGpu)
                fleet.announce();
        } else {
            fleet.changed.wait_for(lock, kLongestWait);
        }
        advance();
        if (progress.wanted() && !(schedule.idle() && schedule.allAssigned())) {
            lock.unlock();
            reportProgress();
            lock.lock();
        }
    }

    uint8_t kinds = kindsIn(fleet.placer, schedule.used());
    if (cancelled)
        throw Failure(PYRE_CANCELLED, kCancelled);
    if (outOfMemory)
        throw std::bad_alloc();
    if (!schedule.allAssigned()) {
        const auto* chaos = std::get_if<ChaosPiece>(&piece);
        if (!failures.empty() && !deviceLost && !(chaos && chaos->input == chaos->output && written))
            throw Failure(PYRE_OUT_OF_MEMORY, failures);
        if (!chaos || chaos->input != chaos->output || !written)
            throw Failure(PYRE_NO_TARGET, noTargetMessage(fleet));
        finishInPlace(lock);
        kinds |= kindBit(Kind::Cpu);
    }
    const double ended = clockSeconds();
    schedule.close(ended - began);
    return {work, kinds, schedule.reason(), ended - began, schedule.predicted(), ended};
}

std::string noTargetMessage(const Fleet& fleet) {
    std::vector<std::string> reasons;
    for (const DeviceReport& device : fleet.report()) {
        if (device.reason != kLeftOut)
            reasons.push_back(
                text("{}: {}", device.id, device.usable ? "failed in this call" : device.reason));
    }
    return text("no target that PYRE_TARGETS allows is usable ({})", join(reasons, "; "));
}

} // namespace pyre
