#include "tests/bench/placement/simulation.h"

#include <cmath>
#include <limits>
#include <stdexcept>

namespace simulation {

namespace {

using namespace pyre;

constexpr double kNever = std::numeric_limits<double>::infinity();

// The part of a device's start that goes to finding it.
constexpr double kSearchSeconds = 0.05;

constexpr double kThresholdUnits = 1 << 27;

double slowdownOf(const Machine& machine, size_t target, bool throttled) {
    return throttled && target == kFirstCard ? machine.throttling : 1;
}

// The same for every way of choosing, so that luck favours none of them.
double luckOf(const Machine& machine, size_t target, uint32_t seed, uint64_t call) {
    if (machine.noise == 0)
        return 1;
    const auto draw = static_cast<uint32_t>(8 + 2 * target);
    const double normal = std::sqrt(-2 * std::log(1 - uniform(seed, call, draw))) *
                          std::cos(6.283185307 * uniform(seed, call, draw + 1));
    return std::exp(machine.noise * normal) * (uniform(seed, call, 9) < machine.outlierChance ? 100 : 1);
}

// The stream's time when each call goes to the truly fastest target that `allowed` lets it have. A function's
// code for a target is paid for once, and only if that is worth it.
template <typename Allowed>
double secondsWhen(const Machine& machine, const std::vector<Call>& stream, uint32_t seed, Allowed allowed) {
    std::map<size_t, std::vector<size_t>> callsOf; // by function
    for (size_t index = 0; index < stream.size(); ++index)
        callsOf[stream[index].function].push_back(index);
    double total = 0, start = 0;
    for (const auto& [function, calls] : callsOf) {
        const bool compiles = stream[calls[0]].work.op == Op::Kernel;
        std::pair<double, double> cheapest{kNever, 0};
        const size_t everyCard = (size_t{1} << (machine.targets.size() - kFirstCard)) - 1;
        for (size_t cards = compiles ? 0 : everyCard; cards <= everyCard; ++cards) {
            double seconds = 0, longestStart = 0, longestCompile = 0; // these go on side by side
            for (const size_t index : calls) {
                std::pair<double, size_t> best{kNever, kOneThread};
                for (size_t target = kOneThread; target < machine.targets.size(); ++target) {
                    if (allowed(target, stream[index]) &&
                        (target < kFirstCard || (cards >> (target - kFirstCard) & 1)))
                        best = std::min(best,
                                        {trueSeconds(machine, target, stream[index],
                                                     slowdownOf(machine, target, index >= stream.size() / 2)),
                                         target});
                }
                seconds += best.first * luckOf(machine, best.second, seed, index) +
                           (compiles ? stream[index].translationSeconds : 0);
                longestStart = std::max(longestStart, machine.targets[best.second].startSeconds);
                longestCompile =
                    std::max(longestCompile, compiles ? machine.targets[best.second].compileSeconds : 0);
            }
            cheapest = std::min(cheapest, {seconds + longestCompile, longestStart});
        }
        total += cheapest.first;
        start = std::max(start, cheapest.second);
    }
    return total + start;
}

Work longCall(Op op, const Speeds& speeds, double seconds) {
    return Work::typical(op, seconds * speeds.unitsPerSecond[static_cast<size_t>(op)]);
}

Speeds tenTimes(Speeds speeds) {
    for (double& rate : speeds.unitsPerSecond)
        rate *= 10;
    return {100e-6, 10 * speeds.bytesPerSecond, speeds.unitsPerSecond, 0.2};
}

} // namespace

Process::Process(Machine given, const std::string& profile, bool sharing, uint32_t seed)
    : machine(std::move(given)), seed(seed), remembered(parseProfile(profile, SIZE_MAX)) {
    for (const size_t index : {kHost, kOneThread, kAllThreads})
        placer.targets.push_back({.id = "",
                                  .key = std::to_string(index),
                                  .kind = index == kHost ? Kind::Host : Kind::Cpu,
                                  .readiness = Readiness::Ready,
                                  .learned = remembered.devices[std::to_string(index)].learned});
    if (!remembered.searches.empty()) {
        placer.searchSeconds = kSearchSeconds;
        for (Target& gpu : gpus())
            placer.targets.push_back(std::move(gpu));
    }
    placer.sharing = sharing;
    placer.seed = seed + profile.size();
}

std::vector<Target> Process::gpus() {
    std::vector<Target> found;
    for (size_t index = kFirstCard; index < machine.targets.size(); ++index)
        found.push_back({.id = "",
                         .key = std::to_string(index),
                         .kind = Kind::Cuda,
                         .card = index,
                         .learned = remembered.devices[std::to_string(index)].learned});
    return found;
}

// There is no code cache, so each process compiles anew.
Process::Function& Process::functionOf(size_t number) {
    Function& function = functions[number];
    for (size_t index = function.kernel.on.size(); index < machine.targets.size(); ++index) {
        const std::string key = kernelKey(number, std::to_string(index));
        function.kernel.on.push_back(
            {key, remembered.devices[key].learned, Readiness::Cold, machine.targets[index].compileSeconds});
    }
    return function;
}

KernelOnTarget& Process::codeOf(size_t function, size_t target) {
    return functionOf(function).kernel.ownerOfCode(target);
}

std::string Process::profile() const {
    Profile saved;
    if (placer.search == Search::Done)
        saved.searches["here"] = {0, kSearchSeconds, {}};
    for (const Target& target : std::span(placer.targets).subspan(kOneThread))
        saved.devices[target.key].learned = target.learned;
    for (const auto& [number, function] : functions) {
        for (const KernelOnTarget& onTarget : function.kernel.on)
            saved.devices[onTarget.key].learned = onTarget.learned;
    }
    return profileText(saved);
}

void Process::startRequested() {
    if (placer.search == Search::Wanted) {
        placer.search = Search::Running;
        events.emplace(now + kSearchSeconds, [this] {
            placer.searchSeconds = kSearchSeconds;
            placer.found(gpus());
        });
    }
    for (size_t index = 0; index < placer.targets.size(); ++index) {
        if (placer.search == Search::Done && placer.targets[index].readiness == Readiness::Wanted) {
            placer.targets[index].readiness = Readiness::Starting;
            const double seconds = machine.targets[index].startSeconds - kSearchSeconds;
            events.emplace(now + seconds, [=, this] { placer.started(index, seconds); });
        }
        for (auto& [number, function] : functions) {
            if (KernelOnTarget& onTarget = function.kernel.on[index]; onTarget.code == Readiness::Wanted) {
                onTarget.code = Readiness::Starting;
                ++compiles;
                events.emplace(now + onTarget.codeSeconds, [&onTarget] { onTarget.code = Readiness::Ready; });
            }
        }
    }
}

double Process::nextEvent() const {
    return events.empty() ? kNever : events.begin()->first;
}

void Process::passTime(double until) {
    for (; nextEvent() <= until; ++generation) {
        now = nextEvent();
        events.extract(events.begin()).mapped()();
        startRequested();
    }
    now = until;
}

double Process::secondsOf(const Assignment& assignment, const Call& call) const {
    const size_t target = assignment.target;
    const Region& region = assignment.region;
    if (region.row > raising)
        return kNever;
    Call part = call;
    part.work = call.work.part(region);
    const double slowdown = slowdownOf(machine, target, throttled),
                 luck = luckOf(machine, target, seed, callIndex);
    // A GPU keeps B from one piece of a call to the next.
    const auto previous = std::find_if(pieces.rbegin(), pieces.rend(),
                                       [&](const Piece& piece) { return piece.assignment.target == target; });
    if (call.work.op == Op::Matmul && target >= kFirstCard && previous != pieces.rend() &&
        previous->assignment.region.column == region.column &&
        previous->assignment.region.columns == region.columns)
        return luck * trueSeconds(machine.targets[target], part.work, slowdown,
                                  static_cast<double>(call.work.depth * region.columns));
    return luck * trueSeconds(machine, target, part, slowdown);
}

// The piece has ended, or is overdue. True if a sample raised.
bool Process::land(Schedule& schedule, Piece& piece) {
    const size_t target = piece.assignment.target;
    const Region& region = piece.assignment.region;
    if (now < piece.began + piece.seconds) {
        schedule.cancelled(target, piece.seconds = now - piece.began);
        return false;
    }
    std::vector<Region> leftovers;
    const bool fails = raising - region.row < region.rows;
    if (fails && target != kHost)
        leftovers = {{.row = raising, .rows = 1, .need = Region::Need::Host},
                     {raising + 1, region.end() - raising - 1}};
    else if (target >= kFirstCard && tooLong > 0)
        leftovers = {{.row = region.row, .rows = std::min(tooLong, region.rows), .need = Region::Need::Cpu}};
    piece.itemsDone = piece.assignment.rehearsal ? 0 : region.items();
    for (const Region& leftover : leftovers)
        piece.itemsDone -= leftover.items();
    schedule.finished(target, piece.seconds, 1, leftovers);
    return fails && target == kHost;
}

void Process::runPieces(Schedule& schedule, const Call& call) {
    std::vector<size_t> running;
    const auto endOf = [&](size_t index) {
        const auto& [assignment, began, seconds, done] = pieces[index];
        const double allowed =
            std::min(assignment.deadline, schedule.heldUp() ? assignment.patience : kForever);
        return std::max(now, began + (assignment.target == kHost ? seconds : std::min(seconds, allowed)));
    };
    for (bool raised = false; !raised;) {
        if (schedule.translationBudget()) {
            passTime(now + call.translationSeconds);
            schedule.useKernel(functionOf(call.function).kernel);
            schedule.translated(Translated::Kernel, call.translationSeconds);
        }
        while (const auto assignment = schedule.next(now)) {
            running.push_back(pieces.size());
            pieces.push_back({*assignment, now, secondsOf(*assignment, call)});
        }
        startRequested();
        if (schedule.idle() && schedule.allAssigned())
            return;
        const auto first = std::ranges::min_element(running, {}, endOf);
        const double end = running.empty() ? kNever : endOf(*first);
        if (std::min(end, nextEvent()) >= kForever)
            throw std::logic_error("the schedule is stuck");
        const bool lands = end <= nextEvent();
        passTime(std::min(end, nextEvent()));
        if (lands) {
            raised = land(schedule, pieces[*first]);
            running.erase(first);
        }
    }
    for (const size_t index : running)
        schedule.abandoned(pieces[index].assignment.target);
}

double Process::call(const Call& call) {
    const Work& work = call.work;
    const double began = now;
    pieces.clear();
    CachedDecision& cached = decisions.of(work);
    if (cached.holds(generation)) {
        const double seconds =
            trueSeconds(machine, cached.target(), call) * luckOf(machine, cached.target(), seed, callIndex);
        pieces.push_back({{cached.target(), {0, work.rows, 0, work.columns}}, now, seconds, work.items()});
        passTime(now + seconds);
        cached.noteReuse();
        cached.feedBack(placer, work, seconds, 1);
    } else {
        Function* function = work.op == Op::Kernel ? &functionOf(call.function) : nullptr;
        Schedule schedule(placer, work,
                          {.calls = cached.expire(generation),
                           .threads = 8,
                           .needsCode = needsCode,
                           .history = function && !needsCode ? &function->history : nullptr});
        if (function && needsCode)
            schedule.useKernel(function->kernel);
        runPieces(schedule, call);
        schedule.close(now - began);
        predicted = schedule.predicted();
        if (!function)
            cached.store(schedule.decision());
    }
    ++callIndex;
    return now - began;
}

double Process::itemsOn(size_t target) const {
    double items = 0;
    for (const Piece& piece : pieces)
        items += piece.assignment.target == target ? piece.itemsDone : 0;
    return items;
}

double Process::runAll(const std::vector<Call>& stream) {
    for (size_t index = 0; index < stream.size(); ++index) {
        throttled = index >= stream.size() / 2;
        call(stream[index]);
    }
    while (!events.empty())
        passTime(nextEvent());
    return now;
}

Comparison compare(const Machine& machine, const std::vector<Call>& stream, uint32_t seed) {
    Comparison result;
    result.alwaysCpu =
        secondsWhen(machine, stream, seed, [](size_t target, const Call&) { return target < kFirstCard; });
    result.allKnowing = result.alwaysCpu;
    for (size_t cards = 1; cards < size_t{1} << (machine.targets.size() - kFirstCard); ++cards) {
        result.allKnowing =
            std::min(result.allKnowing, secondsWhen(machine, stream, seed, [&](size_t target, const Call&) {
                         return target < kFirstCard || (cards >> (target - kFirstCard) & 1);
                     }));
    }
    result.alwaysGpu = result.threshold = kNever;
    for (size_t card = kFirstCard; card < machine.targets.size(); ++card) {
        result.alwaysGpu = std::min(
            result.alwaysGpu,
            secondsWhen(machine, stream, seed, [&](size_t target, const Call&) { return target == card; }));
        result.threshold = std::min(
            result.threshold, secondsWhen(machine, stream, seed, [&](size_t target, const Call& call) {
                return call.work.units() * std::max(call.instructions, 1.0) >= kThresholdUnits
                           ? target == card
                           : target < kFirstCard;
            }));
    }
    Process first(machine, "", false, seed);
    result.firstRun = first.runAll(stream);
    result.secondRun = Process(machine, first.profile(), false, seed).runAll(stream);
    return result;
}

double longCallSeconds(Op op) {
    Machine machine = laptop();
    machine.targets[kFirstCard] = tenTimes(machine.targets[kAllThreads]);
    const Work sized = longCall(op, machine.targets[kAllThreads], 10);
    const Work work =
        Work::typical(op, sized.units() * 10 / trueSeconds(machine.targets[kAllThreads], sized));
    return Process(machine, "", true, 1).runAll({{work}});
}

double twoDeviceSpeedUp(Op op) {
    Machine machine = dataCentre();
    const Work work = longCall(op, machine.targets[kFirstCard], 20);
    const double one = Process(machine, "", true, 1).runAll({{work}});
    machine.targets.push_back(machine.targets[kFirstCard]);
    return one / Process(machine, "", true, 1).runAll({{work}});
}

} // namespace simulation
