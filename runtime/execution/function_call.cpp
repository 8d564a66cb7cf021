#include "runtime/execution/function_call.h"

#include "runtime/backend/result_builder.h"
#include "runtime/devices/failure.h"
#include "runtime/exercise/kernel_exercise.h"
#include "runtime/support/text.h"

#include <utility>

namespace pyre {

namespace {

// Of those that were handed over, between two looks at the caller's progress function.
constexpr uint64_t kSamplesBetweenLooks = 16;

// Ranges of samples in a rank's answer. It abandons the rest of its piece.
constexpr size_t kMostPassedOn = 1 << 16;

bool insistsOnCode(const pyre_kernel_call& request, const Settings& settings) {
    return settings.kernels == PYRE_KERNELS_ALWAYS || settings.kernels == PYRE_KERNELS_REQUIRE ||
           !request.run_on_host;
}

} // namespace

FunctionCall::FunctionCall(Fleet& fleet, KernelCache& kernels, KernelCompiler& compiler,
                           const KernelRequest& whole, const pyre_options* options, const Settings& settings,
                           FunctionHistory* history)
    : Call(fleet, Work::kernel(whole.call.count - whole.call.done, whole.call.repeats),
           {.firstRow = whole.call.done,
            .threads = fleet.threadsFor(kAllThreads),
            .needsCode = insistsOnCode(whole.call, settings),
            .history = history},
           options),
      kernels(kernels), compiler(compiler), settings(settings), request(whole.call),
      needsCode(insistsOnCode(request, settings)), isRisk(whole.reduction.has_value()),
      windowEnd(request.count), tree(whole.reduction.value_or(ir::Reduction{})) {
    if (whole.stages) {
        stages = std::make_unique<Stages>(*whole.stages, request.done, request.count);
        tree.reduction = stages->reduction();
        schedule.withholdAll();
        schedule.release({request.done, stages->end() - request.done});
    }
    if (request.run_on_host && isRisk && request.done > 0)
        tree.add(0, {request.output, request.done * tree.reduction.columns});
}

CallRecord FunctionCall::execute(Lock& lock) {
    if (settings.kernels == PYRE_KERNELS_OFF && request.run_on_host)
        noKernel = "PYRE_KERNELS is off";
    else if (request.ir)
        useKernel(lock);
    else if (request.translate && needsCode)
        translate(lock, kForever);
    if (!kernel && !request.run_on_host)
        throw Failure(PYRE_INVALID_ARGUMENT, "it cannot read the kernel's IR");
    CallRecord record = run(lock, kernel ? clockSeconds() : began);
    record.work.rows = request.run_on_host ? request.count : record.work.rows;
    record.kernel = kernel ? std::optional(kernel->hash()) : std::nullopt;
    record.compiled = schedule.usedDevice() && !left.areMost();
    if (request.host_share)
        *request.host_share = left.share();
    if (trace)
        trace->noteHostShare(left.share(), left.reason(request));
    return record;
}

void FunctionCall::translate(Lock& lock, double budget) {
    request.done = schedule.allAssigned() ? request.count : schedule.unassigned().front().row;
    request.may_read_in_place = fleet.placer.cpuAllowed() ? 1 : 0;
    lock.unlock();
    const double start = clockSeconds();
    const pyre_translation outcome = request.translate(request.user, budget, &request);
    const double seconds = clockSeconds() - start;
    lock.lock();
    if (outcome == PYRE_TRANSLATION_RAISED)
        throw Failure(PYRE_SAMPLE_RAISED, "translating the function raised an error");
    const bool overBudget = outcome == PYRE_TRANSLATION_OVER_BUDGET;
    noKernel = overBudget ? "handing over its data would take longer than the calls" : nullptr;
    if (!overBudget && request.ir)
        useKernel(lock);
    if (!needsCode)
        schedule.translated(kernel       ? Translated::Kernel
                            : overBudget ? Translated::OverBudget
                                         : Translated::Refused,
                            seconds);
}

void FunctionCall::useKernel(Lock& lock) {
    schedule.skipTo(request.done);
    if (schedule.allAssigned()) {
        noKernel = "no sample was left to run";
        return;
    }
    std::shared_ptr<CachedKernel> found =
        kernels.find(lock, {static_cast<const char*>(request.ir), request.ir_bytes});
    if (!found) {
        noKernel = "its kernel IR is not of a version that this library reads";
        return;
    }
    if ((found->kernel.mode == ir::Mode::Risk) != isRisk)
        throw Failure(PYRE_INVALID_ARGUMENT,
                      "tally must be set for a risk model, and NULL for any other kernel");
    fleet.requireTarget(lock);
    kernel = std::move(found);
    kernels.update(*kernel);
    kernel->origin = origin ? &origin->names : kernel->origin;
    arguments = {request.data,
                 request.data_words,
                 request.input,
                 request.input_width,
                 isRisk ? nullptr : request.output,
                 request.output_width,
                 request.seed,
                 request.repeats,
                 tree.reduction};
    schedule.useKernel(kernel->state, request.reads_in_place != 0);
    if (request.open_window && !isRisk) {
        windowEnd = request.done;
        schedule.withholdAll();
    }
    if (settings.trace)
        predictions = predictionsText(fleet.placer, work, &kernel->state);
    if (trace) {
        trace->nameKernel(kernelName(kernel->hash()), !std::exchange(kernel->traced, true));
        trace->predict(fleet.placer, work, &kernel->state);
        compiler.trace.meet(*activeTrace, *kernel);
    }
}

void FunctionCall::openWindow(Lock& lock) {
    pyre_window window{windowEnd, 0, nullptr, 0};
    lock.unlock();
    const int refused = request.open_window(request.user, &window);
    lock.lock();
    if (refused != 0)
        throw Failure(PYRE_SAMPLE_RAISED, text("there is no window for sample {}", windowEnd));
    if (window.count == 0 || !window.output)
        throw Failure(PYRE_INVALID_ARGUMENT, "open_window gave no room");
    const uint64_t count = std::min(window.count, request.count - windowEnd);
    arguments.output = ir::rowsFromZero(window.output, windowEnd, window.output_width);
    arguments.outputWidth = window.output_width;
    renewId();
    schedule.release({windowEnd, count});
    windowEnd += count;
}

// False after the last.
bool FunctionCall::finishStage(Lock& lock) {
    const uint64_t first = stages->end();
    lock.unlock();
    const bool goesOn = stages->finish(tree.takeBefore(first));
    lock.lock();
    if (!goesOn) {
        request.count = first;
        stages.reset();
        return false;
    }
    const bool hadBrackets = !tree.reduction.brackets.empty();
    arguments.reduction = tree.reduction = stages->reduction();
    if (hadBrackets || !tree.reduction.brackets.empty())
        renewId();
    schedule.release({first, stages->end() - first});
    return true;
}

bool FunctionCall::makeWay(Lock& lock) {
    if (const std::optional<double> budget = schedule.translationBudget())
        translate(lock, *budget);
    else if (schedule.allAssigned() && windowEnd < request.count)
        openWindow(lock);
    else
        return schedule.allAssigned() && stages && finishStage(lock);
    return true;
}

void FunctionCall::updateTargets() {
    if (!kernel)
        return;
    kernels.update(*kernel);
    kernel->unsaved = true;
}

void FunctionCall::startRequestedCode() {
    if (kernel)
        compiler.startRequested(kernel);
}

bool FunctionCall::begin(Run& run) {
    if (run.assignment.target != kHost) {
        run.code = kernel->code[KernelState::codeOwner(run.assignment.target)].loaded.get();
        return true;
    }
    const Region& samples = run.assignment.region;
    if (samples.need == Region::Need::HandedOver && !request.run_on_host)
        return passOn(samples);
    if (samples.need == Region::Need::HandedOver) {
        due.clear();
        left.takeBefore(samples.end(), due);
        return true;
    }
    // Whoever insists on a GPU is told that there is none. One that is lost on the way loses no call.
    if (kernel && needsCode && !schedule.usedDevice() && failures.empty() && !fleet.placer.cpuAllowed() &&
        !fleet.placer.remotePossible())
        throw Failure(PYRE_NO_TARGET, fleet.noTargetMessage());
    if (request.run_on_host)
        return true;
    if (samples.need == Region::Need::Any)
        throw Failure(PYRE_NO_TARGET, failures.empty() ? kernelReason() : failures);
    handedBack = samples;
    return false;
}

bool FunctionCall::passOn(const Region& samples) {
    if (due.size() < kMostPassedOn)
        left.takeBefore(samples.end(), due);
    else
        handedBack = Region{samples.row, 0};
    return !handedBack;
}

void FunctionCall::runOnHost(uint64_t first, uint64_t count, ResultBuilder& builder) {
    const uint64_t columns = isRisk ? tree.reduction.columns : 0;
    const uint64_t most = columns > 1 ? samplesInTile(columns) : count;
    for (const uint64_t end = first + count; first < end; first += count) {
        count = std::min(end - first, most - (columns > 1 ? first % most : 0));
        outcomes.resize(count * columns);
        const uint64_t finished =
            request.run_on_host(request.user, first, count, isRisk ? outcomes.data() : nullptr);
        if (finished < count)
            throw Failure(PYRE_SAMPLE_RAISED, text("sample {} raised an error", first + finished));
        builder.addOutcomes(first, outcomes);
    }
}

void FunctionCall::runInOrder(Run& run) {
    ResultBuilder builder(tree.reduction);
    runOnHost(run.assignment.region.row, run.assignment.region.rows, builder);
    run.nodes = std::move(builder.result.nodes);
}

void FunctionCall::runHandedOver(Run& run) {
    const Region& region = run.assignment.region;
    ResultBuilder builder(tree.reduction);
    for (const Leftover& samples : due) {
        const uint64_t end = samples.first + samples.count;
        for (uint64_t first = samples.first; first < end; first += kSamplesBetweenLooks) {
            if (!run.context.watcher->keepGoing(static_cast<double>(first - region.row) / region.items())) {
                run.result.status = PieceStatus::Cancelled;
                return;
            }
            runOnHost(first, std::min(end - first, kSamplesBetweenLooks), builder);
        }
    }
    run.nodes = std::move(builder.result.nodes);
}

void FunctionCall::runOnDevice(Run& run) {
    const Region& samples = run.assignment.region;
    const KernelPiece piece{run.code, arguments, samples.row, samples.rows};
    KernelResult result = run.device.runKernel(piece, run.context);
    run.tellingShare = result.tellingShare;
    if (result.status == PieceStatus::Done)
        run.failure = malformation(piece, result, kernel->kernel.mode);
    run.result.status = run.failure.empty() ? result.status : PieceStatus::DeviceLost;
    if (run.result.status != PieceStatus::Done)
        return;
    const bool onCpu = &run.device == &fleet.cpuDevice();
    for (const Leftover& some : result.leftovers) {
        using enum Leftover::Cause;
        const Region::Need need = some.cause == Abandoned           ? samples.need
                                  : some.cause == HandedOver        ? Region::Need::HandedOver
                                  : some.cause == TooLong && !onCpu ? Region::Need::Cpu
                                                                    : Region::Need::Host;
        if (need >= Region::Need::HandedOver)
            run.forHost.push_back(some);
        run.handedOver += some.cause == HandedOver ? some.count : 0;
        // Thousands of ranges that were handed over are one region, and so one step of the schedule.
        if (some.cause == HandedOver && !run.leftovers.empty() && run.leftovers.back().need == need)
            run.leftovers.back().rows = some.first + some.count - run.leftovers.back().row;
        else
            run.leftovers.push_back({.row = some.first, .rows = some.count, .need = need});
    }
    run.nodes = std::move(result.nodes);
}

void FunctionCall::compute(Run& run) {
    const Region& samples = run.assignment.region;
    if (run.assignment.target != kHost)
        runOnDevice(run);
    else if (samples.need != Region::Need::HandedOver)
        runInOrder(run);
    else if (request.run_on_host)
        runHandedOver(run);
}

void FunctionCall::accept(Run& run) {
    const Region& samples = run.assignment.region;
    if (run.assignment.target != kHost) {
        uint64_t finished = samples.rows - run.handedOver;
        for (const Region& leftover : run.leftovers)
            finished -= leftover.need == Region::Need::HandedOver ? 0 : leftover.rows;
        left.add(run.forHost, finished);
    }
    for (TreeNode& node : run.nodes)
        tree.add(std::move(node));
}

KernelResult FunctionCall::part() {
    ResultBuilder builder(tree.reduction);
    builder.result.nodes = tree.takeBefore(handedBack ? handedBack->row : request.count);
    builder.result.leftovers = due;
    if (handedBack) {
        const bool failed = handedBack->need == Region::Need::Host;
        builder.addLeftover(
            {handedBack->row, handedBack->rows, failed ? Leftover::Cause::Failed : Leftover::Cause::TooLong});
        builder.addLeftover(
            {handedBack->end(), request.count - handedBack->end(), Leftover::Cause::Abandoned});
    }
    return std::move(builder.result);
}

std::string FunctionCall::kernelReason() const {
    if (!kernel)
        return noKernel                            ? noKernel
               : request.reason && *request.reason ? request.reason
               : request.translate                 ? "the call is too small to repay a kernel"
                                                   : "the call came without kernel IR";
    const std::string code = codeReason();
    const std::string onHost = left.describe(request);
    if (!onHost.empty())
        return left.areMost() ? onHost + "; " + code : code + "; " + onHost;
    const bool explained = request.translate && request.reason && *request.reason;
    return explained && schedule.reason() == Reason::LeftKernel ? request.reason + ("; " + code) : code;
}

std::string FunctionCall::codeReason() const {
    std::string reason;
    bool underWay = false, ready = false;
    for (size_t target = 0; target < kernel->code.size(); ++target) {
        const CachedKernel::Code& code = kernel->code[target];
        const Target& where = fleet.placer.targets[target];
        underWay |= kernel->state.on[target].code == Readiness::Starting ||
                    (where.readiness == Readiness::Starting && !fleet.placer.cpuAllowed());
        ready |= code.loaded != nullptr;
        if (!code.loaded && code.failure.empty())
            continue;
        reason += reason.empty() ? "" : "; ";
        reason += !code.loaded ? "no code for " : code.fromCache ? "from the cache for " : "compiled for ";
        reason += where.isRemote() ? where.id : "cpu";
        reason += code.loaded ? "" : ": " + code.failure;
    }
    if (schedule.usedDevice() || left.areMost())
        return reason;
    const char* why = underWay            ? "the call ended before the code was ready"
                      : !failures.empty() ? "its device failed"
                      : ready             ? "the samples needed the host, or were faster there"
                      : reason.empty()    ? "too little work so far to pay for compiling"
                                          : "";
    return text("{}{}{}", why, *why && !reason.empty() ? "; " : "", reason);
}

} // namespace pyre
