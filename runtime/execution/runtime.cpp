#include "runtime/execution/runtime.h"

#include "runtime/devices/failure.h"
#include "runtime/devices/host.h"
#include "runtime/execution/inner_calls.h"
#include "runtime/execution/operation_call.h"

#include <chrono>
#include <cstring>
#include <utility>

namespace pyre {

namespace {

constexpr std::chrono::milliseconds kLookWhilePreparing{20};

// For pyre_last(), which tells only of calls that have a choice of devices. Plain data, so that it can still
// be used from an exit handler.
constinit thread_local CallRecord latest;
constinit thread_local char latestDetail[200] = {};
constinit thread_local char kernelReason[sizeof pyre_call::kernel_reason] = {};

template <size_t Size>
void keep(char (&into)[Size], std::string_view from) {
    into[from.copy(into, Size - 1)] = '\0';
}

} // namespace

const CallRecord* latestCall() {
    return latest.kinds ? &latest : nullptr;
}

std::string latestCallDetail() {
    return latest.reason == Reason::Redone ? latestDetail : "";
}

std::string latestKernelReason() {
    return latest.work.op == Op::Kernel ? kernelReason : "";
}

void Runtime::requireSoundSettings() const {
    if (!settings.problem.empty())
        throw Failure(PYRE_BAD_ENVIRONMENT, settings.problem);
}

template <typename Run>
auto Runtime::traced(const Work& work, Run run) {
    const Caller caller = std::exchange(nextCaller, {});
    if (reportingProgress())
        throw Failure(PYRE_INVALID_ARGUMENT, "a progress function cannot make a compute call");
    if (settings.tracePath.empty()) [[likely]]
        return run(caller.origin, nullptr);
    requireSoundSettings();
    CallTrace trace(requireTrace(settings.tracePath), work, caller);
    try {
        auto result = run(caller.origin, &trace);
        if (const uint32_t generation = fleet.generation(); generation != tracedGeneration) {
            tracedGeneration = generation;
            traceDevices();
        }
        return result;
    } catch (const std::exception& error) {
        trace.abandon(error);
        throw;
    }
}

const KnownOrigin* Runtime::originOf(const Origin& names) {
    Trace* trace = settings.tracePath.empty() ? nullptr : &requireTrace(settings.tracePath);
    const Lock held(mutex);
    return origins.find(names, trace);
}

void Runtime::traceDevices() {
    Lock held(mutex);
    const std::vector<DeviceReport> devices = fleet.report();
    held.unlock();
    for (const DeviceReport& device : devices) {
        if (!device.name.empty() && !(device.name == "none" && device.reason.empty()))
            activeTrace.load()->write(TraceLine("device")
                                          .string("id", device.id)
                                          .string("name", device.name)
                                          .remark("note", device.reason));
    }
}

PieceResult Runtime::execute(const Request& request) {
    const Work work = Work::of(request.piece);
    return traced(work, [&](const KnownOrigin* origin, CallTrace* trace) {
        return place(request, work, origin, trace);
    });
}

// The path of short calls. It never waits for the lock: a sample is dropped instead.
std::optional<PieceResult> Runtime::reuseDecision(const Request& request, const Work& work,
                                                  CachedDecision& decision, const KnownOrigin* origin,
                                                  CallTrace* trace) {
    const RunContext context{0, fleet.threadsFor(decision.target()), nullptr};
    const double began = clockSeconds();
    const PieceResult result = fleet.cpuDevice().run(request.piece, context);
    const double ended = clockSeconds();
    if (result.status != PieceStatus::Done)
        return std::nullopt;
    decision.noteReuse();
    const CallRecord record{work,
                            kindBit(Kind::Cpu),
                            decision.reason(),
                            ended - began,
                            decision.predict(work),
                            ended,
                            TargetSet().set(decision.target()),
                            origin};
    if (work.operation().runsOnGpus)
        latest = record;
    if (Lock held(mutex, std::try_to_lock); held) {
        if (trace)
            trace->predict(fleet.placer, work);
        if (result.verdict.kind == Verdict::Kind::Done)
            decision.feedBack(fleet.placer, work, ended - began, work.executedShare(result));
        remember(record, held);
    }
    if (trace)
        trace->finish(record, decision.target() == kOneThread ? "cpu:1" : "cpu:all", describe(record.reason));
    return result;
}

PieceResult Runtime::place(const Request& request, const Work& work, const KnownOrigin* origin,
                           CallTrace* trace) {
    static constinit thread_local DecisionCache decisions;
    CachedDecision& decision = decisions.of(work);
    if (decision.holds(fleet.generation()) && !request.settled) {
        if (const auto result = reuseDecision(request, work, decision, origin, trace))
            return *result;
    }
    requireSoundSettings();
    Lock held(mutex);
    startSaver();
    if (request.settled || (settings.trace && work.operation().runsOnGpus))
        fleet.requireTarget(held);
    const std::string predictions = settings.trace ? predictionsText(fleet.placer, work) : "";
    if (trace)
        trace->predict(fleet.placer, work);
    if (request.settled) {
        conclude(held,
                 {work, kindBit(Kind::Cpu), Reason::NoWork, 0, 0, clockSeconds(), TargetSet().set(kOneThread),
                  origin},
                 predictions, {});
        return {};
    }
    OperationCall call(fleet, request.piece, request.options, decision.expire(fleet.generation()));
    call.origin = origin;
    if (trace)
        trace->begin();
    const CallRecord record = call.execute(held);
    if (!settings.trace)
        decision.store(call.outcome().decision());
    conclude(held, record, predictions, call.deviceFailures());
    return call.result;
}

template <typename Result>
Result Runtime::runFunction(const KernelRequest& whole, const pyre_options* options,
                            Result (FunctionCall::*take)()) {
    const pyre_kernel_call& request = whole.call;
    const uint64_t count = request.run_on_host ? request.count : request.count - request.done;
    return traced(Work::kernel(count, request.repeats), [&](const KnownOrigin* origin, CallTrace* trace) {
        requireSoundSettings();
        // The caller's room is only words, so the history is copied out and back.
        static_assert(sizeof(FunctionHistory) <= sizeof(pyre_function));
        FunctionHistory history;
        const bool decides = request.translate && !request.ir && settings.kernels == PYRE_KERNELS_AUTO;
        if (decides && request.function)
            std::memcpy(static_cast<void*>(&history), request.function, sizeof history);
        Lock held(mutex);
        startSaver();
        FunctionCall call(fleet, kernels, compiler, whole, options, settings, decides ? &history : nullptr);
        call.origin = origin;
        if (trace)
            trace->begin();
        const CallRecord record = [&] {
            const InnerCalls inner;
            return call.execute(held);
        }();
        if (decides && request.function)
            std::memcpy(request.function, &history, sizeof history);
        Result result = (call.*take)();
        conclude(held, record, call.predictions, call.deviceFailures(), call.kernelReason());
        return result;
    });
}

Tally Runtime::execute(const KernelRequest& request, const pyre_options* options) {
    return runFunction(request, options, &FunctionCall::tally);
}

KernelResult Runtime::executeWithoutHost(const KernelRequest& request, const pyre_options* options) {
    return runFunction(request, options, &FunctionCall::part);
}

// A rank that may only use GPUs gets their code with its first piece.
void Runtime::prepare(std::string_view blob, const pyre_options& options) {
    requireSoundSettings();
    Lock held(mutex);
    const std::shared_ptr<CachedKernel> kernel = kernels.find(held, blob);
    if (!kernel)
        throw Failure(PYRE_INVALID_ARGUMENT, "it cannot read the kernel's IR");
    fleet.requireTarget(held);
    if (!fleet.placer.cpuAllowed())
        return;
    const auto code = [&]() -> Readiness& { return kernel->state.ownerOfCode(kOneThread).code; };
    code() = code() == Readiness::Cold ? Readiness::Wanted : code();
    compiler.startRequested(kernel);
    while (
        !fleet.changed.wait_for(held, kLookWhilePreparing, [&] { return code() != Readiness::Starting; })) {
        held.unlock();
        if (options.progress(options.user, 0) != 0)
            throw Failure(PYRE_CANCELLED, "the call was cancelled");
        held.lock();
    }
    if (code() == Readiness::Out && !fleet.placer.remotePossible())
        throw Failure(PYRE_NO_TARGET, kernel->code[kOneThread].failure);
}

// Tells of a finished call, and releases the lock.
void Runtime::conclude(Lock& held, const CallRecord& record, const std::string& predictions,
                       const std::string& failures, const std::string& whyKernel) {
    if (record.work.operation().runsOnGpus) {
        latest = record;
        keep(latestDetail, failures);
        keep(kernelReason, whyKernel);
    }
    std::string line;
    if (settings.trace && !InnerCalls::absorb(record.seconds))
        line = traceLine(record, predictions, fleet.placer, failures) + (whyKernel.empty() ? "" : "; ") +
               whyKernel;
    CallTrace* trace = CallTrace::current();
    const std::string targets = trace ? targetsText(fleet.placer, record.used) : "";
    remember(record, held, whyKernel);
    if (trace)
        trace->finish(record, targets, reasonText(record, failures), whyKernel);
    if (!line.empty())
        printTraceLine(line);
}

Plan Runtime::plan(const Work& work) {
    requireSoundSettings();
    Lock held(mutex);
    fleet.requireTarget(held);
    Plan planned;
    planned.kinds =
        work.rows == 0 ? kindBit(Kind::Cpu) : kindsIn(fleet.placer, planTargets(fleet.placer, work));
    fleet.placer.predict(work, nullptr, [&](const Target& target, double seconds, bool) {
        planned.predictions.emplace_back(target.id, seconds);
    });
    return planned;
}

} // namespace pyre
