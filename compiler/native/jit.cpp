#include "compiler/native/jit.h"

#include "base/address_space.h"
#include "base/clock.h"
#include "compiler/native/analysis/program_analysis.h"
#include "compiler/native/loop_estimates.h"
#include "vm/diagnostic.h"
#include "vm/spare_core.h"
#include "vm/text.h"

#include <cmath>
#include <csignal>
#include <mutex>
#include <pthread.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace ash {

namespace {

using namespace std::chrono_literals;

// Nothing is compiled unless the script has run this long, or is forecast to. Having opened LLVM adds about 3
// ms to the exit, which a shorter one would notice. With no core to spare, compiling takes its time from the
// script as well.
constexpr auto kWarmUp = 60ms;
constexpr auto kWarmUpOnOneCore = 800ms;

// In the interpreter, at its best.
constexpr std::chrono::duration<double, std::nano> kTimePerInstruction{1};

constexpr uint32_t kHotSamples = 24;
constexpr uint32_t kSamplesPerForecast = 8;
constexpr uint32_t kCallsOfHotFunction = 3;
constexpr int kDeepestHelper = 4;
constexpr double kRoundsOfLongLoop = 24;
constexpr double kRoundsOfShortLoop = 8;
constexpr uint32_t kSightingsOfShortLoop = 3; // since any loop may be seen near its end
constexpr uint32_t kLongestWait = 100'000;    // in jumps
constexpr uint32_t kJumpsToRecur = 64;
constexpr uint32_t kToleratedExits = 32;
constexpr uint32_t kMostFailures = 4;

bool hasCores(int count) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) >= count;
}

bool hasSpareCore() {
    return hasCores(2);
}

bool yieldsToKernel() {
    static const bool hasCoreForEach = hasCores(3);
    return !hasCoreForEach && kernelCompilesUntil > 0 && base::clockSeconds() < kernelCompilesUntil;
}

std::chrono::milliseconds warmUp() {
    static const std::chrono::milliseconds time = hasSpareCore() ? kWarmUp : kWarmUpOnOneCore;
    return time;
}

// Linux likes to start a thread on its parent's core, where it would take turns with the script.
void keepOffThisCore(std::thread& thread) {
    cpu_set_t cores;
    const int here = sched_getcpu();
    if (here < 0 || sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < 2)
        return;
    CPU_CLR(here, &cores);
    pthread_setaffinity_np(thread.native_handle(), sizeof cores, &cores);
}

// A fork waits for a compilation, or the child would inherit LLVM's locks from a thread that it lacks.
constinit std::mutex compiling;
std::atomic<uint32_t> forks = 0; // between the first process and this one

void guardForks() {
    [[maybe_unused]] static const int once =
        pthread_atfork([] { compiling.lock(); }, [] { compiling.unlock(); },
                       [] {
                           ++forks;
                           compiling.unlock();
                       });
}

std::string nameOf(const JitUnit& unit) {
    const Prototype& function = *unit.function;
    if (unit.loop)
        return "the loop at " + placeOf(*function.file, function.spans[*unit.loop]);
    if (function.kind == Prototype::Kind::TopLevel)
        return "the top level of " + function.file->name;
    return signatureOf(function) + " at " + placeOf(*function.file, function.declaration);
}

} // namespace

// Shared with the compiling thread, which may outlive everything else.
struct Jit::Job {
    JitRequest request;
    JitResult result;
    std::shared_ptr<NativeCompiler> compiler;
    uint32_t forksAtStart = 0;
    Clock::time_point begin;
    Clock::duration time{};
    std::atomic<bool> done = false;

    void run() noexcept {
        const std::lock_guard held(compiling);
        begin = Clock::now();
        try {
            if (!base::hasAddressSpace(base::kSpaceForCompiler))
                result.error = base::kNoSpaceForCompiler;
            else if (!compiler)
                compiler = openNativeCompiler(result.error);
            if (result.error.empty())
                result = compiler->compile(request);
        } catch (const std::bad_alloc&) {
            result.error = "out of memory";
        }
        time = Clock::now() - begin;
        done.store(true, std::memory_order_release);
    }
};

Jit::Jit(Vm& vm, Mode mode, bool logs) : vm(vm), mode(mode), logs(logs) {
    vm.accelerator = this;
    if (ScriptTrace* script = ScriptTrace::active())
        trace.emplace(*script);
}

Jit::~Jit() {
    while (isCompiling())
        std::this_thread::sleep_for(1ms);
    vm.accelerator = nullptr;
}

void Jit::noteArguments(const Prototype& function, Arguments arguments) {
    std::vector<SeenTypes>& seen = hostInputs.arguments[&function];
    seen.resize(arguments.size());
    for (size_t i = 0; i < arguments.size(); ++i)
        seen[i].add(arguments[i]);
}

void Jit::finishJob() {
    while (job) {
        if (isCompiling())
            std::this_thread::sleep_for(1ms);
        else
            install();
    }
}

void Jit::dropCode() {
    finishJob();
    for (const auto& [unit, state] : units)
        setCode(unit, nullptr);
    compiler.reset();
    units.clear();
    loops.clear();
    batches.clear();
    distrust = {};
    hostInputs = {};
    sightings.clear();
    awaited = {};
    functionsSeen = 0;
}

void Jit::finishTrace() {
    if (!trace)
        return;
    finishJob();
    trace->finish(compiler.get(), vm.program.compiledFunctions(),
                  !runsLong && Clock::now() - start < warmUp()
                      ? "the script ended before the JIT's warm-up did"
                      : "too little time was spent in it for compiling to pay");
}

bool Jit::isCompiling() const {
    return job && job->forksAtStart == forks && !job->done.load(std::memory_order_acquire);
}

void Jit::log(const std::string& text) const {
    if (logs)
        writeAll(STDERR_FILENO, "jit: " + text + "\n");
}

const std::vector<Loop>& Jit::loopsOf(const Prototype& function) {
    const auto known = loops.find(&function);
    return known != loops.end() ? known->second : loops[&function] = findLoops(function);
}

// The compiler then works while the script sets up its data.
void Jit::compileAhead(const Prototype& topLevel) {
    if (job || !hasSpareCore())
        return;
    const std::vector<LoopEstimate> estimates = estimateLoops(topLevel);
    const LoopEstimate* slow = firstSlowLoop(estimates, warmUp() / kTimePerInstruction);
    if (!slow)
        return;
    for (const LoopEstimate& each : estimates)
        if (LoopSightings& seen = sightings[each.function->entry + each.loop.first]; each.rounds > 1)
            seen = {kSightingsOfShortLoop, std::max(seen.mostRounds, each.rounds)};
    runsLong = true;
    const JitUnit unit{slow->function, slow->loop.first};
    units[unit].recurs = slow->runs > 1;
    request({unit});
}

void Jit::beforeRun() {
    const std::vector<const Prototype*> functions = vm.program.compiledFunctions();
    if (mode != Mode::Always) {
        for (; functionsSeen < functions.size(); ++functionsSeen)
            if (const Prototype& next = *functions[functionsSeen];
                next.kind == Prototype::Kind::TopLevel && next.calls == 0)
                compileAhead(next);
        return;
    }
    std::vector<JitUnit> wanted;
    for (; functionsSeen < functions.size(); ++functionsSeen) {
        const Prototype* function = functions[functionsSeen];
        if (function->kind == Prototype::Kind::TopLevel && function->calls > 0)
            continue;
        wanted.push_back({function, std::nullopt});
        if (!FlowGraph::isAffordable(*function))
            continue;
        if (const FlowGraph graph(*function); !graph.fitsOneUnit(nullptr))
            for (const Loop& loop : graph.loopsToSpecialise())
                wanted.push_back({function, loop.first});
    }
    if (!wanted.empty())
        request(std::move(wanted));
}

Instruction* Jit::onTick(Instruction* place, Value* registers) {
    const bool inLoop = place > awaited.data() && place < awaited.data() + awaited.size();
    const bool waiting = !awaited.empty() && (registers == awaitedCall ? inLoop : registers > awaitedCall);
    if (waiting && --jumpsLeftToWait > 0) {
        vm.fuel = 1;
        return place;
    }
    awaited = {};
    if (job && !isCompiling())
        install();

    const Prototype& function = vm.program.prototypeAt(place);
    const auto index = static_cast<uint32_t>(place - function.entry);
    const Loop* compiled = nullptr;
    for (const Loop& loop : loopsOf(function)) {
        const auto unit = loop.contains(index) ? units.find({&function, loop.first}) : units.end();
        if (unit == units.end() || !unit->second.code)
            continue;
        if (loop.first == index)
            return enterLoop(function, unit->second, registers);
        compiled = &loop;
    }
    if (compiled && !waiting) {
        awaited = function.code.subspan(compiled->first, compiled->size());
        awaitedCall = registers;
        jumpsLeftToWait = kLongestWait;
        vm.fuel = 1;
    } else if (jumpsToWatch > 0) {
        --jumpsToWatch;
        vm.fuel = 1;
    } else if (!job && !unavailable) {
        sample(place, registers, waiting ? kHotSamples : 1);
    }
    return place;
}

Instruction* Jit::enterLoop(const Prototype& function, UnitState unit, Value* registers) {
    const int32_t next = unit.code(&vm, registers);
    jumpsToWatch = unit.recurs ? kJumpsToRecur : 0;
    vm.fuel = 1; // an outer loop may be compiled too
    return next < 0 ? nullptr : function.entry + next;
}

// The whole function if it will be called again, and then the loops around the place, from outside in.
std::optional<JitUnit> Jit::nextUnitAt(const Instruction* place) {
    const Prototype& function = vm.program.prototypeAt(place);
    if (function.calls >= kCallsOfHotFunction && !units[{&function, std::nullopt}].requested)
        return JitUnit{&function, std::nullopt};
    for (const Loop& loop : loopsOf(function))
        if (loop.contains(place - function.entry) && loop.size() <= kLongestUnit &&
            !units[{&function, loop.first}].requested)
            return JitUnit{&function, loop.first};
    return std::nullopt;
}

void Jit::sample(const Instruction* sampled, Value* sampledRegisters, uint32_t weight) {
    const Instruction* place = sampled;
    Value* registers = sampledRegisters;
    noteRoundsLeft(place, registers);
    std::optional<JitUnit> chosen = nextUnitAt(place);
    // A small helper is better compiled as a part of its caller.
    for (int depth = 0; depth < kDeepestHelper; ++depth) {
        const Prototype& helper = vm.program.prototypeAt(place);
        place = helper.code.size() <= kLongestInlined && loopsOf(helper).empty() ? stepToCaller(registers)
                                                                                 : nullptr;
        const std::optional<JitUnit> caller = place ? nextUnitAt(place) : std::nullopt;
        if (!caller || caller->function == &helper)
            break;
        chosen = caller;
    }
    if (!chosen)
        return;
    units[*chosen].samples += weight;
    if (units[*chosen].samples < kHotSamples)
        return;
    if (mode == Mode::Always || (outlastsWarmUp(sampled, sampledRegisters) && !yieldsToKernel()))
        request({*chosen});
}

void Jit::noteRoundsLeft(const Instruction* place, const Value* registers) {
    const Prototype& function = vm.program.prototypeAt(place);
    for (const Loop& loop : loopsOf(function)) {
        if (!loop.innermost || function.entry + loop.first != place)
            continue;
        if (const double left = distanceToGo(function, loop, registers); !std::isnan(left)) {
            LoopSightings& seen = sightings[place];
            seen = {std::min(seen.count + 1, kSightingsOfShortLoop), std::max(seen.mostRounds, left)};
        }
    }
}

LoopLengths Jit::guessLoopLengths() const {
    LoopLengths lengths;
    for (const auto& [body, seen] : sightings) {
        if (seen.mostRounds >= kRoundsOfLongLoop)
            lengths[body] = LoopLength::Long;
        else if (seen.mostRounds <= kRoundsOfShortLoop && seen.count >= kSightingsOfShortLoop)
            lengths[body] = LoopLength::Short;
    }
    return lengths;
}

bool Jit::outlastsWarmUp(const Instruction* place, Value* registers) {
    using Seconds = std::chrono::duration<double>;
    Seconds time = Clock::now() - start;
    if (!runsLong && ++hotSamples % kSamplesPerForecast == 0)
        time += Seconds(
            forecast.secondsLeft(vm.program, place, registers, time.count(),
                                 [&](const Prototype& function) -> auto& { return loopsOf(function); }));
    return runsLong = runsLong || time >= warmUp();
}

void Jit::request(std::vector<JitUnit> wanted) {
    if (unavailable)
        return;
    const auto next = std::make_shared<Job>();
    next->request = {vm.program.compiledFunctions(),
                     wanted,
                     distrust,
                     static_cast<uint32_t>(batches.size()),
                     nativeSymbols(vm),
                     trace.has_value(),
                     guessLoopLengths(),
                     hostInputs};
    next->compiler = compiler;
    if (trace)
        ScriptTrace::active()->files();
    for (const JitUnit& unit : wanted) {
        units[unit].requested = true;
        next->request.distrust.everything |= units[unit].failures == kMostFailures;
    }
    batches.push_back({std::move(wanted)});
    job = next;
    guardForks();
    if (mode != Mode::Always)
        return startJob();
    job->run();
    install();
}

void Jit::startJob() {
    job->forksAtStart = forks;
    // Signals have to reach the script's thread.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    try {
        std::thread thread([next = job] { next->run(); });
        keepOffThisCore(thread);
        thread.detach();
    } catch (const std::exception&) {
        job->result.error = "no thread";
        job->begin = Clock::now();
        job->done = true;
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void Jit::setCode(const JitUnit& unit, void* code) {
    if (unit.loop)
        units[unit].code = reinterpret_cast<NativeLoop>(code);
    else
        const_cast<Prototype*>(unit.function)->native = reinterpret_cast<NativeFunction>(code);
}

void Jit::install() {
    if (!job->done) // a fork came before its thread had begun
        return startJob();
    const std::shared_ptr<Job> finished = std::move(job);
    const JitResult& result = finished->result;
    compiler = std::move(finished->compiler);
    if (trace) {
        const std::chrono::duration<double> began = finished->begin.time_since_epoch();
        trace->noteCompiled(finished->request, result, ScriptTrace::active()->output().at(began.count()),
                            finished->time / 1ns);
    }
    if (!result.error.empty()) {
        unavailable = true;
        if (mode == Mode::Always)
            writeAll(STDERR_FILENO,
                     "warning: the JIT cannot run, so the script is interpreted: " + result.error + "\n");
        else
            log("nothing more will be compiled: " + result.error);
        return;
    }
    const std::string time = std::to_string(finished->time / 1ms) + " ms";
    const size_t others = result.code.size() - 1;
    for (size_t i = 0; i < result.code.size(); ++i) {
        const JitUnit& unit = finished->request.units[i];
        setCode(unit, result.code[i]);
        if (logs && !result.code[i])
            log("did not compile " + nameOf(unit) + ": it is too large");
        else if (logs)
            log("compiled " + nameOf(unit) + (others > 0 ? ", with " + counted(others, "other") + "," : "") +
                " in " + time + (finished->request.distrust.everything ? ", without guesses" : "") +
                (result.vectorLoops > 0 && i == 0 ? "; " + counted(result.vectorLoops, "loop") + " vectorised"
                                                  : ""));
    }
}

void Jit::noteExit(uint32_t id, const Instruction* place, uint32_t count) noexcept try {
    Batch& batch = batches[id];
    if (batch.exits > kToleratedExits)
        return;
    const bool isNew =
        count == 0 ? distrust.entries.insert(place).second : distrust.sites.insert(place).second;
    for (uint32_t i = 1; i < count; ++i)
        distrust.sites.insert(place + i);
    ScriptTrace* script = ScriptTrace::active();
    if (isNew && (logs || script)) {
        const Prototype& function = vm.program.prototypeAt(place);
        const Span span = function.spans[place - function.entry];
        const std::string why = count == 0 ? "an input has another type than was guessed"
                                           : "a type, an index or a range was not as guessed";
        log("fell back at " + placeOf(*function.file, span) + ": " + why);
        if (script)
            script->fail("fallback", "machine code went on in the interpreter: " + why, function.file, span);
    }
    if (++batch.exits <= kToleratedExits)
        return;
    for (const JitUnit& unit : batch.units) {
        UnitState& state = units[unit];
        if (state.failures == kMostFailures)
            continue;
        setCode(unit, nullptr);
        state = {.failures = state.failures + 1};
        if (logs)
            log("dropped " + nameOf(unit) + ", which keeps falling back");
        if (script)
            script->fail("fallback", "the JIT dropped " + nameOf(unit) + ", which keeps falling back",
                         unit.function->file, unit.function->spans[unit.loop.value_or(0)]);
    }
} catch (const std::bad_alloc&) {
    unavailable = true;
}

} // namespace ash
