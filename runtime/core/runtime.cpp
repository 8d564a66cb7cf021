#include "runtime/core/runtime.h"

#include "runtime/core/call.h"
#include "runtime/core/failure.h"
#include "runtime/core/host.h"
#include "runtime/core/inner_calls.h"
#include "runtime/core/kernel_call.h"
#include "runtime/exercise/exercise.h"

#include <cstring>

namespace pyre {

namespace {

// Plain data, so that it can still be used from an exit handler.
constinit thread_local CallRecord latest;
constinit thread_local char latestDetail[200] = {};
constinit thread_local char kernelReason[sizeof pyre_call::kernel_reason] = {};

template <size_t Size>
void keep(char (&into)[Size], std::string_view from) {
    into[from.copy(into, Size - 1)] = '\0';
}

void requireOutsideProgress() {
    if (ProgressReporter::active())
        throw Failure(PYRE_INVALID_ARGUMENT, "a progress function cannot make a compute call");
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

void Runtime::requireTarget(Lock& held) {
    const auto usable = [](const Target& target) { return target.readiness != Readiness::Out; };
    std::vector<Target>& targets = fleet.placer.targets;
    if (!usable(targets[kCpuOne]) && !usable(targets[kCpuAll]))
        fleet.search(held);
    if (std::none_of(targets.begin(), targets.end(), usable))
        throw Failure(PYRE_NO_TARGET, noTargetMessage(fleet));
}

template <typename Run>
auto Runtime::traced(const Work& work, Run run) {
    requireSoundSettings();
    CallTrace trace(requireTrace(settings.tracePath), work);
    try {
        auto result = run(&trace);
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

uint64_t Runtime::execute(const Request& request) {
    requireOutsideProgress();
    if (settings.tracePath.empty()) [[likely]]
        return place(request, nullptr);
    return traced(request.work, [&](CallTrace* trace) { return place(request, trace); });
}

Tally Runtime::execute(const pyre_kernel_call& call, const pyre_options* options) {
    requireOutsideProgress();
    if (settings.tracePath.empty())
        return place(call, options);
    return traced(Work::kernel(call.count, call.repeats), [&](CallTrace*) { return place(call, options); });
}

uint64_t Runtime::place(const Request& request, CallTrace* trace) {
    static constinit thread_local Habits habits;
    Habit& habit = habits.of(request.work);
    if (habit.holds(fleet.generation()) && !request.settled) {
        if (const auto risky = followHabit(request, habit, trace))
            return *risky;
    }
    return decideAndRun(request, habit);
}

// The road of short calls. It never waits for the lock: a sample is dropped instead.
std::optional<uint64_t> Runtime::followHabit(const Request& request, Habit& habit, CallTrace* trace) {
    const RunContext context{0, fleet.threadsFor(habit.target()), nullptr};
    const double began = clockSeconds();
    const PieceResult result = fleet.device(habit.target()).run(request.piece, context);
    const double ended = clockSeconds();
    if (result.status != PieceStatus::Done)
        return std::nullopt;
    habit.follow();
    latest = {request.work,  kindBit(Kind::Cpu),          habit.reason(),
              ended - began, habit.predict(request.work), ended};
    if (Lock held(mutex, std::try_to_lock); held) {
        if (trace)
            trace->predict(fleet.placer);
        habit.feedBack(fleet.placer, request.work, ended - began, executedShare(request.work, result));
        remember(latest, held);
    }
    if (trace)
        trace->finish(latest, habit.target() == kCpuOne ? "cpu:1" : "cpu:all", describe(latest.reason));
    return result.risky;
}

uint64_t Runtime::decideAndRun(const Request& request, Habit& habit) {
    requireSoundSettings();
    Lock held(mutex);
    startSaver();
    if (request.settled || settings.trace)
        requireTarget(held);
    const std::string predictions = settings.trace ? predictionsText(fleet.placer, request.work) : "";
    if (CallTrace* trace = CallTrace::current())
        trace->predict(fleet.placer);
    uint64_t risky = 0;
    TargetSet used;
    if (request.settled) {
        used.set(kCpuOne);
        latest = {request.work, kindBit(Kind::Cpu), Reason::NoWork, 0, 0, clockSeconds()};
    } else {
        Call call(fleet, request.piece, request.work, request.options, habit.lapse(fleet.generation()));
        latest = call.run(held);
        risky = call.risky();
        used = call.outcome().used();
        keep(latestDetail, call.mishaps());
        if (!settings.trace)
            habit.form(call.outcome().standingOrder());
    }
    conclude(held, predictions, used);
    return risky;
}

// Gives what `take` gets from the finished KernelCall, and releases the lock.
template <typename Take>
auto Runtime::runKernel(Lock& held, const std::shared_ptr<ShelvedKernel>& kernel,
                        const pyre_kernel_call& call, const pyre_options* options, Take take) {
    requireTarget(held);
    shelf.update(*kernel);
    const Work work = Work::kernel(call.count - call.done, call.repeats);
    const std::string predictions = settings.trace ? predictionsText(fleet.placer, kernel->state, work) : "";
    if (CallTrace* trace = CallTrace::current()) {
        trace->nameCallee(kernelName(kernel->hash()));
        trace->predict(fleet.placer, kernel->state, work);
        compiler.trace.meet(*activeTrace, *kernel);
    }
    decltype(take(std::declval<KernelCall&>())) result;
    TargetSet used;
    {
        const InnerCalls inner;
        KernelCall running(fleet, shelf, compiler, kernel, call, options,
                           settings.kernels != PYRE_KERNELS_AUTO || !call.run_on_host);
        latest = running.run(held);
        if (call.run_on_host)
            latest.work.rows = call.count;
        result = take(running);
        used = running.used();
        keep(latestDetail, running.mishaps());
        keep(kernelReason, running.kernelReason());
    }
    conclude(held, predictions, used);
    return result;
}

Tally Runtime::place(const pyre_kernel_call& call, const pyre_options* options) {
    requireSoundSettings();
    if (settings.kernels == PYRE_KERNELS_OFF)
        return runFunction(call, options, "PYRE_KERNELS is off");
    if (!call.ir)
        return runFunction(call, options, call.reason ? call.reason : "the call came without kernel IR");
    if (call.done == call.count)
        return runFunction(call, options, "no sample was left to run");

    Lock held(mutex);
    startSaver();
    const std::shared_ptr<ShelvedKernel> kernel =
        shelf.find(held, {static_cast<const char*>(call.ir), call.ir_bytes});
    if (!kernel) {
        held.unlock();
        return runFunction(call, options, "its kernel IR is not of a version that this library reads");
    }
    if ((kernel->kernel.mode == ir::Mode::Risk) != (call.tally != nullptr))
        throw Failure(PYRE_INVALID_ARGUMENT,
                      "tally must be set for a risk model, and NULL for any other kernel");
    return runKernel(held, kernel, call, options, std::mem_fn(&KernelCall::tally));
}

std::shared_ptr<ShelvedKernel> Runtime::requireKernel(Lock& held, std::string_view blob) {
    requireSoundSettings();
    std::shared_ptr<ShelvedKernel> kernel = shelf.find(held, blob);
    if (!kernel)
        throw Failure(PYRE_INVALID_ARGUMENT, "it cannot read the kernel's IR");
    return kernel;
}

// A rank that may only use GPUs gets their code with its first piece.
void Runtime::prepare(std::string_view blob) {
    Lock held(mutex);
    const std::shared_ptr<ShelvedKernel> kernel = requireKernel(held, blob);
    requireTarget(held);
    if (!fleet.placer.cpuAllowed())
        return;
    const auto code = [&]() -> Readiness& { return kernel->state.codeSite(kCpuOne).code; };
    code() = code() == Readiness::Cold ? Readiness::Wanted : code();
    compiler.grantWishes(kernel);
    fleet.changed.wait(held, [&] { return code() != Readiness::Starting; });
    if (code() == Readiness::Out && !fleet.placer.gpuPossible())
        throw Failure(PYRE_NO_TARGET, kernel->code[kCpuOne].failure);
}

KernelResult Runtime::executeWithoutHost(const pyre_kernel_call& call, const pyre_options* options) {
    const auto run = [&](CallTrace*) {
        Lock held(mutex);
        startSaver();
        return runKernel(held, requireKernel(held, {static_cast<const char*>(call.ir), call.ir_bytes}), call,
                         options, std::mem_fn(&KernelCall::part));
    };
    return settings.tracePath.empty() ? run(nullptr)
                                      : traced(Work::kernel(call.count - call.done, call.repeats), run);
}

Tally Runtime::runFunction(const pyre_kernel_call& call, const pyre_options* options,
                           const std::string& why) {
    if (CallTrace* trace = CallTrace::current())
        trace->nameCallee("");
    const double began = clockSeconds();
    const Tally tally = [&] {
        const InnerCalls inner;
        return runAsOrdinaryCalls(call, options);
    }();
    const double ended = clockSeconds();
    latest = {.work = Work::kernel(call.count, call.repeats),
              .kinds = kindBit(Kind::Cpu),
              .reason = Reason::OrdinaryCalls,
              .seconds = ended - began,
              .ended = ended,
              .onHost = true,
              .compiled = false};
    keep(kernelReason, why);
    Lock held(mutex);
    conclude(held, "nothing", {});
    return tally;
}

// Tells of the latest call, and releases the lock.
void Runtime::conclude(Lock& held, const std::string& predictions, TargetSet used) {
    std::string line;
    if (settings.trace && !InnerCalls::absorb(latest.seconds)) {
        line = traceLine(latest, predictions, fleet.placer, used, latestCallDetail());
        if (latest.work.op == Op::Kernel)
            line += "; " + latestKernelReason();
    }
    CallTrace* trace = CallTrace::current();
    const std::string targets = trace ? targetsText(latest, fleet.placer, used) : "";
    remember(latest, held);
    if (trace)
        trace->finish(latest, targets, reasonText(latest, latestCallDetail()), latestKernelReason());
    if (!line.empty())
        printTraceLine(line);
}

Plan Runtime::plan(const Work& work) {
    requireSoundSettings();
    Lock held(mutex);
    requireTarget(held);
    Plan planned;
    planned.kinds =
        work.rows == 0 ? kindBit(Kind::Cpu) : kindsIn(fleet.placer, planTargets(fleet.placer, work));
    for (const Target& target : fleet.placer.targets) {
        if (target.readiness != Readiness::Out)
            planned.predictions.emplace_back(target.id,
                                             work.rows == 0 ? 0 : target.memory.rates.estimate(work).seconds);
    }
    return planned;
}

} // namespace pyre
