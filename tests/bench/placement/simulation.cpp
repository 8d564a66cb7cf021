#include "tests/bench/placement/simulation.h"

#include "runtime/profile/profile.h"

#include <cmath>
#include <limits>

namespace simulation {

namespace {

using namespace pyre;

constexpr double kNever = std::numeric_limits<double>::infinity();

// The part of a device's start that goes to finding it.
constexpr double kSearchSeconds = 0.05;

constexpr double kThresholdUnits = 1 << 27;

double slowdownOf(const Machine& machine, size_t target, bool throttled) {
    return throttled && target == kFirstGpu ? machine.throttling : 1;
}

// The same for every way of choosing, so that luck favours none of them.
double luckOf(const Machine& machine, size_t target, uint32_t seed, uint64_t call) {
    if (machine.noise == 0)
        return 1;
    const auto draw = static_cast<uint32_t>(10 + 2 * target);
    const double normal = std::sqrt(-2 * std::log(1 - uniform(seed, call, draw))) *
                          std::cos(6.283185307 * uniform(seed, call, draw + 1));
    return std::exp(machine.noise * normal) * (uniform(seed, call, 9) < machine.outlierChance ? 100 : 1);
}

// The stream's time when each call goes to the truly fastest target that `allowed` lets it have.
template <typename Allowed>
double secondsWhen(const Machine& machine, const std::vector<Work>& stream, uint32_t seed, Allowed allowed) {
    double total = 0, start = 0;
    for (size_t index = 0; index < stream.size(); ++index) {
        size_t best = 0;
        double least = kNever;
        for (size_t target = 0; target < machine.targets.size(); ++target) {
            if (!allowed(target, stream[index]))
                continue;
            const double seconds = trueSeconds(machine.targets[target], stream[index],
                                               slowdownOf(machine, target, index >= stream.size() / 2));
            if (seconds < least) {
                least = seconds;
                best = target;
            }
        }
        total += least * luckOf(machine, best, seed, index);
        start = std::max(start, machine.targets[best].startSeconds); // devices start side by side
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
    : machine(std::move(given)), seed(seed), searchEnds(kNever), startEnds(machine.targets.size(), kNever) {
    Profile remembered = parseProfile(profile);
    for (size_t index = 0; index < machine.targets.size(); ++index)
        memories.push_back(remembered.devices[std::to_string(index)].memory);
    for (const size_t index : {kCpuOne, kCpuAll})
        placer.targets.push_back({.id = "",
                                  .key = std::to_string(index),
                                  .readiness = Readiness::Ready,
                                  .memory = memories[index]});
    if (!remembered.searches.empty()) {
        placer.searchSeconds = kSearchSeconds;
        for (Target& gpu : gpus())
            placer.targets.push_back(std::move(gpu));
    }
    placer.sharing = sharing;
    placer.seed = seed + profile.size();
}

std::vector<Target> Process::gpus() const {
    std::vector<Target> found;
    for (size_t index = kFirstGpu; index < machine.targets.size(); ++index)
        found.push_back({.id = "",
                         .key = std::to_string(index),
                         .kind = Kind::Cuda,
                         .card = index,
                         .memory = memories[index]});
    return found;
}

std::string Process::profile() const {
    Profile saved;
    if (placer.search == Search::Done)
        saved.searches["here"] = {0, kSearchSeconds, {}};
    for (const Target& target : placer.targets)
        saved.devices[target.key].memory = target.memory;
    return profileText(saved);
}

void Process::grantWishes() {
    if (placer.search == Search::Wanted) {
        placer.search = Search::Running;
        searchEnds = now + kSearchSeconds;
    }
    for (size_t index = kFirstGpu; placer.search == Search::Done && index < placer.targets.size(); ++index) {
        if (placer.targets[index].readiness == Readiness::Wanted) {
            placer.targets[index].readiness = Readiness::Starting;
            startEnds[index] = now + machine.targets[index].startSeconds - kSearchSeconds;
        }
    }
}

double Process::nextDeviceEvent() const {
    return std::min(searchEnds, *std::min_element(startEnds.begin(), startEnds.end()));
}

void Process::passTime(double until) {
    for (double next; (next = nextDeviceEvent()) <= until; ++generation) {
        now = next;
        if (searchEnds == now) {
            searchEnds = kNever;
            placer.searchSeconds = kSearchSeconds;
            placer.found(gpus());
        } else {
            const size_t index = std::find(startEnds.begin(), startEnds.end(), now) - startEnds.begin();
            startEnds[index] = kNever;
            placer.started(index, machine.targets[index].startSeconds - kSearchSeconds);
        }
        grantWishes();
    }
    now = until;
}

void Process::runPieces(Schedule& schedule, const Work& work) {
    std::vector<Piece> running;
    while (true) {
        while (const auto assignment = schedule.next(now)) {
            const auto [target, region, rehearsal] = *assignment;
            // A GPU keeps B from one piece of a call to the next.
            const auto previous =
                std::find_if(pieces.rbegin(), pieces.rend(),
                             [&, index = target](const Piece& piece) { return piece.target == index; });
            const bool resident = work.op == Op::Matmul && target >= kFirstGpu && previous != pieces.rend() &&
                                  previous->region.column == region.column &&
                                  previous->region.columns == region.columns;
            const double seconds =
                trueSeconds(machine.targets[target], region.of(work), slowdownOf(machine, target, throttled),
                            resident ? static_cast<double>(work.depth * region.columns) : 0);
            pieces.push_back(
                {target, region, now, seconds * luckOf(machine, target, seed, callIndex), rehearsal});
            running.push_back(pieces.back());
        }
        grantWishes();
        if (schedule.idle() && (schedule.allAssigned() || nextDeviceEvent() == kNever))
            return;
        const auto endOf = [](const Piece& piece) { return piece.began + piece.seconds; };
        const auto first =
            std::min_element(running.begin(), running.end(),
                             [&](const Piece& a, const Piece& b) { return endOf(a) < endOf(b); });
        if (running.empty() || nextDeviceEvent() < endOf(*first)) {
            passTime(nextDeviceEvent());
        } else {
            passTime(endOf(*first));
            schedule.finished(first->target, first->seconds);
            running.erase(first);
        }
    }
}

void Process::call(const Work& work) {
    pieces.clear();
    Habit& habit = habits.of(work);
    if (habit.holds(generation)) {
        const double seconds = trueSeconds(machine.targets[habit.target()], work) *
                               luckOf(machine, habit.target(), seed, callIndex);
        pieces.push_back({habit.target(), {0, work.rows, 0, work.columns}, now, seconds});
        passTime(now + seconds);
        habit.follow();
        habit.feedBack(placer, work, seconds, 1);
    } else {
        const double began = now;
        Schedule schedule(placer, work, habit.lapse(generation));
        runPieces(schedule, work);
        schedule.close(now - began);
        habit.form(schedule.standingOrder());
    }
    ++callIndex;
}

double Process::runAll(const std::vector<Work>& stream) {
    for (size_t index = 0; index < stream.size(); ++index) {
        throttled = index >= stream.size() / 2;
        call(stream[index]);
    }
    while (nextDeviceEvent() != kNever)
        passTime(nextDeviceEvent());
    return now;
}

Comparison compare(const Machine& machine, const std::vector<Work>& stream, uint32_t seed) {
    Comparison result;
    result.alwaysCpu =
        secondsWhen(machine, stream, seed, [](size_t target, const Work&) { return target < kFirstGpu; });
    result.allKnowing = result.alwaysCpu;
    for (size_t cards = 1; cards < size_t{1} << (machine.targets.size() - kFirstGpu); ++cards) {
        result.allKnowing =
            std::min(result.allKnowing, secondsWhen(machine, stream, seed, [&](size_t target, const Work&) {
                         return target < kFirstGpu || (cards >> (target - kFirstGpu) & 1);
                     }));
    }
    result.alwaysGpu = result.threshold = kNever;
    for (size_t card = kFirstGpu; card < machine.targets.size(); ++card) {
        result.alwaysGpu = std::min(
            result.alwaysGpu,
            secondsWhen(machine, stream, seed, [&](size_t target, const Work&) { return target == card; }));
        result.threshold = std::min(
            result.threshold, secondsWhen(machine, stream, seed, [&](size_t target, const Work& work) {
                return work.units() >= kThresholdUnits ? target == card : target < kFirstGpu;
            }));
    }
    Process first(machine, "", false, seed);
    result.firstRun = first.runAll(stream);
    result.secondRun = Process(machine, first.profile(), false, seed).runAll(stream);
    return result;
}

double longCallSeconds(Op op) {
    Machine machine = laptop();
    machine.targets[kFirstGpu] = tenTimes(machine.targets[kCpuAll]);
    const Work sized = longCall(op, machine.targets[kCpuAll], 10);
    const Work work = Work::typical(op, sized.units() * 10 / trueSeconds(machine.targets[kCpuAll], sized));
    return Process(machine, "", true, 1).runAll({work});
}

double twoDeviceSpeedUp(Op op) {
    Machine machine = dataCentre();
    const Work work = longCall(op, machine.targets[kFirstGpu], 20);
    const double one = Process(machine, "", true, 1).runAll({work});
    machine.targets.push_back(machine.targets[kFirstGpu]);
    return one / Process(machine, "", true, 1).runAll({work});
}

} // namespace simulation
