#include "backends/gpu/runner.h"

#include "backends/gpu/collector.h"

#include <utility>

namespace pyre::gpu {
namespace {

using Cause = Leftover::Cause;

// Short transfers overlap best, so a launch has more words than these only if it needs them to fill the
// device.
constexpr uint64_t kUsualTransfer = uint64_t{1} << 19;
constexpr uint64_t kUsualScratch = uint64_t{1} << 25;

// A low estimate of the speed of any bus.
constexpr double kWordsPerSecond = 2.5e8;

// Rows of scratch are aligned if whole warps share them.
constexpr uint64_t kWarpThreads = 32;

// The device gives up after a launch whose samples were mostly too long, unless they were fewer than this.
constexpr uint64_t kFewestToJudge = 16;

// If more than one node in so many has a sample that stopped, summing on the host beats running them twice.
constexpr uint64_t kNodesPerRepeat = 4;

// One thread joins the parts of each of a launch's measures.
constexpr uint64_t kMostReduced = uint64_t{1} << 22;

// Samples that wait for a launch.
struct Task {
    uint64_t first = 0;
    uint64_t count = 0;
    uint64_t stepsDone = 0; // their state is in the output, unless this is 0
    bool summed = false;
};

struct Pending {
    Task task;
    Quota quota;
    uint32_t gaugeShift;
    uint64_t rowsPerPart;
    double sent;
    double workBefore;
    uint64_t wordsBefore;

    uint64_t received = 0; // rows
    double meanFuel = 0;
    bool repeated = false; // some samples need a larger quota
};

Leftover leftoverOf(uint64_t first, uint64_t count, uint32_t stop) {
    if (stop >= kHandedOver && stop < kOutgrown)
        return {first, count, Cause::HandedOver, static_cast<uint16_t>(stop - kHandedOver)};
    return {first, count,
            stop == kFailed || stop > kOutgrown + ir::kMaxRoom ? Cause::Failed : Cause::TooLong};
}

class Runner {
public:
    Runner(const KernelPiece& piece, Launcher& launcher)
        : piece(piece), arguments(piece.arguments), program(static_cast<Program&>(*piece.code)),
          tuning(program.tuning), launcher(launcher), capacity(launcher.capacity()), collector(piece),
          risk(program.mode == ir::Mode::Risk),
          stepwise(program.mode == ir::Mode::Iterate && arguments.inputWidth == arguments.outputWidth),
          rowWidth(risk ? arguments.reduction.columns : std::max<uint64_t>(arguments.outputWidth, 1)),
          reduction(arguments.reduction, program.planAt(arguments)),
          sumsOnDevice(risk && reduction.isWorthwhile()) {}

    KernelResult run() {
        if (program.residentWords(arguments) > capacity.resident)
            collector.leave({piece.first, piece.count, Cause::TooLong});
        else
            enqueue({piece.first, piece.count, 0, sumsOnDevice});
        while (hasTask() || inFlight > 0) {
            if (hasTask() && inFlight < (tuning.probing() ? 1 : kMostInFlight))
                start(tasks.extract(tasks.begin()).mapped());
            else
                launcher.awaitOldest();
        }
        if (collector.samplesTooLong() > 0)
            tuning.revertQuota(tuningBefore);
        return collector.close();
    }

private:
    bool hasTask() const { return !tasks.empty() && collector.wants(tasks.begin()->first); }

    // Adjacent tasks are joined, or each part of a repeated launch would become a narrow launch of its own.
    void enqueue(Task task) {
        if (task.count == 0)
            return;
        const auto joins = [](const Task& left, const Task& right) {
            return left.first + left.count == right.first && left.stepsDone == right.stepsDone &&
                   left.summed == right.summed;
        };
        auto next = tasks.upper_bound(task.first);
        if (next != tasks.end() && joins(task, next->second) && collector.wants(next->first)) {
            task.count += next->second.count;
            next = tasks.erase(next);
        }
        if (next != tasks.begin() && joins(std::prev(next)->second, task))
            std::prev(next)->second.count += task.count;
        else
            tasks.emplace(task.first, task);
    }

    // How many samples the device has memory for in one launch.
    uint64_t samplesThatFit(const Task& task, const Quota& quota) const {
        const uint64_t scratchWords = program.shape.scratchWords(quota.room);
        const auto within = [](uint64_t words, uint64_t each) {
            return each == 0 ? UINT64_MAX : words / each;
        };
        return std::min({within(capacity.buffer, arguments.inputWidth),
                         within(capacity.buffer - kGauges, rowWidth), within(capacity.buffer, scratchWords),
                         within(capacity.launch - 2 * kGauges,
                                arguments.inputWidth + rowWidth + (task.summed ? 1 : 0) + scratchWords)});
    }

    bool fitsSummed(uint64_t count, const Quota& quota) const {
        const ReduceArguments sums = reduction.argumentsFor(0, count);
        const uint64_t others = count * (arguments.inputWidth + program.shape.scratchWords(quota.room));
        return sums.returnedWords() <= capacity.part && sums.resultWords() <= capacity.buffer &&
               others + sums.resultWords() + sums.returnedWords() <= capacity.launch;
    }

    // How many samples a launch should have: whole waves, and no narrow launch left for the end.
    uint64_t samplesWanted(const Task& task, const Quota& quota) const {
        const uint64_t width = tuning.width();
        const uint64_t room = samplesThatFit(task, quota);
        const auto within = [](uint64_t words, uint64_t each) { return words / std::max<uint64_t>(each, 1); };
        const uint64_t enoughToOverlap = std::clamp(piece.count / kMostInFlight, width, tuning.fullLoad());
        Quota withSums = quota;
        withSums.fuel += task.summed ? reduction.cost() : 0;
        uint64_t most = std::min(
            {room,
             std::max(tuning.samplesAtOnce(withSums),
                      std::min<uint64_t>(tuning.samplesAtOnce(quota), kNodeSamples)),
             std::max(within(kUsualTransfer, arguments.inputWidth + (task.summed ? 0 : rowWidth)),
                      enoughToOverlap),
             std::max(within(kUsualScratch, program.shape.scratchWords(quota.room)), tuning.fullLoad())});
        most = std::max(most - most % width, width);
        if (task.summed && most > kNodeSamples)
            most += -most % kNodeSamples;
        if (task.count < most + width)
            most = task.count <= room ? task.count : most > width ? most - width : most;
        return std::min(most, room);
    }

    // The front of the task that one launch can take. It has no samples if not even one fits.
    Task frontOf(Task task, const Quota& quota) const {
        uint64_t most = samplesWanted(task, quota);
        const uint64_t intoNode = task.first % kNodeSamples;
        uint64_t whole = task.summed && intoNode == 0 ? most - most % kNodeSamples : 0;
        if (whole > 0 && reduction.isMoreThanTallies())
            whole = largestNodeAt(task.first, task.first + std::min(whole, kMostReduced));
        while (whole >= kNodeSamples && !fitsSummed(whole, quota))
            whole = std::bit_floor(whole - 1);
        if (whole >= kNodeSamples)
            return {task.first, whole, 0, true};
        most -= most > kWarpThreads && most < task.count ? most % kWarpThreads : 0;
        if (task.summed && intoNode > 0 && most >= kNodeSamples - intoNode)
            most = kNodeSamples - intoNode;
        return {task.first, rowsPerPart() > 0 ? most : 0, task.stepsDone, false};
    }

    uint64_t rowsPerPart() const { return (capacity.part - kGauges) / rowWidth; }

    void start(Task whole) {
        whole.summed &= nodesRepeated * kNodesPerRepeat <= nodesSummed + kNodesPerRepeat * kNodesPerRepeat;
        const Quota quota = tuning.quotaFor(whole.count, stepwise ? arguments.repeats - whole.stepsDone : 1);
        const Task task = frontOf(whole, quota);
        if (task.count == 0) {
            collector.leave({whole.first, whole.count, Cause::TooLong});
            return;
        }
        enqueue({task.first + task.count, whole.count - task.count, whole.stepsDone, whole.summed});

        const auto narrow = [](uint64_t value) { return static_cast<uint32_t>(value); };
        const double shareOfSteps =
            stepwise && arguments.repeats > 0 ? static_cast<double>(quota.steps) / arguments.repeats : 1;
        const Launch launch{.arguments = {.first = task.first,
                                          .seed = arguments.seed,
                                          .repeats = stepwise ? quota.steps : arguments.repeats,
                                          .count = narrow(task.count),
                                          .dataWords = narrow(arguments.dataWords),
                                          .inputWidth = narrow(arguments.inputWidth),
                                          .rowWidth = narrow(rowWidth),
                                          .fuel = narrow(quota.fuel),
                                          .room = narrow(quota.room),
                                          .gaugeShift = narrow(std::bit_width((task.count - 1) / kGauges)),
                                          .zero = 0},
                            .input = (task.stepsDone > 0 ? arguments.output : arguments.input) +
                                     task.first * arguments.inputWidth,
                            .scratchWords = task.count * program.shape.scratchWords(quota.room),
                            .summed = task.summed,
                            .thresholdRank = thresholdRankOf(arguments.reduction.threshold),
                            .reduce = task.summed ? reduction.argumentsFor(task.first, task.count)
                                                  : ReduceArguments{},
                            .shareOfPiece = shareOfSteps * static_cast<double>(task.count) / piece.count,
                            .wordsPerPart = task.summed ? capacity.part : rowsPerPart() * rowWidth};
        Pending pending{task,
                        quota,
                        launch.arguments.gaugeShift,
                        task.summed ? task.count : rowsPerPart(),
                        launcher.now(),
                        workDone,
                        wordsMoved};
        ++inFlight;
        launcher.launch(launch, [this, pending](const uint64_t* part) mutable { receive(pending, part); });
    }

    void receive(Pending& pending, const uint64_t* words) {
        if (pending.received == 0)
            pending.meanFuel = meanFuelIn(pending, std::exchange(words, words + kGauges));
        Task part = pending.task;
        part.first += pending.received;
        part.count = std::min(part.count - pending.received, pending.rowsPerPart);
        pending.received += part.count;
        const bool last = pending.received == pending.task.count;
        if (last) {
            --inFlight;
            learnRate(pending);
        }
        if (!collector.wants(part.first))
            return;
        pending.repeated |= !(part.summed ? takeNodes(pending, words) : takeRows(pending, part, words));
        if (pending.repeated)
            tuning.narrow();
        else if (last)
            tuning.widen(pending.task.count);
    }

    static double meanFuelIn(const Pending& pending, const uint64_t* gauges) {
        const uint64_t count = ((pending.task.count - 1) >> pending.gaugeShift) + 1;
        double burnt = 0;
        for (uint64_t i = 0; i < count; ++i)
            burnt += static_cast<double>(std::min(gauges[i], pending.quota.fuel));
        return burnt / static_cast<double>(count);
    }

    // The time since this launch was sent includes the work of the launches ahead of it.
    void learnRate(const Pending& pending) {
        const Task& task = pending.task;
        workDone += tuning.workOf(task.count,
                                  pending.meanFuel + static_cast<double>(task.summed ? reduction.cost() : 0));
        wordsMoved += task.count * (arguments.inputWidth + (task.summed ? 0 : rowWidth));
        tuning.learn(workDone - pending.workBefore, launcher.now() - pending.sent,
                     static_cast<double>(wordsMoved - pending.wordsBefore) / kWordsPerSecond);
    }

    // These two return false if some samples need a larger quota. A node with a marker in it is run again:
    // with a larger quota if that may help, or else unsummed, so that its rows show which samples stopped.
    bool takeNodes(const Pending& pending, const uint64_t* words) {
        const Task& task = pending.task;
        const ReduceArguments launch = reduction.argumentsFor(task.first, task.count);
        ResultBuilder sums(arguments.reduction);
        uint64_t begin = 0;
        // What is more than tallies holds only for the whole launch.
        const auto settleUpTo = [&](uint64_t end) {
            KernelResult part = std::exchange(sums.result, {});
            if (end == begin)
                return;
            if (launch.hasPlan() && end - begin < task.count)
                enqueue({task.first + begin, end - begin, 0, true});
            else if (launch.hasPlan() && !reduction.complete(part.nodes[0], launch, words))
                enqueue({task.first, task.count, 0, false});
            else
                collector.settle(task.first + begin, end - begin, std::move(part));
        };
        for (uint64_t at = 0; at < task.count; at += kNodeSamples) {
            const uint32_t stop = reduction.stopAt(words, at / kNodeSamples);
            ++nodesSummed;
            if (stop == 0) {
                sums.addNode(reduction.talliesAt(launch, words, at / kNodeSamples));
                continue;
            }
            settleUpTo(at);
            if (tuning.raiseQuota(stop, pending.quota)) {
                enqueue({task.first + at, task.count - at, 0, true});
                return false;
            }
            ++nodesRepeated;
            enqueue({task.first + at, kNodeSamples, 0, false});
            begin = at + kNodeSamples;
        }
        settleUpTo(task.count);
        return true;
    }

    bool takeRows(const Pending& pending, const Task& task, const uint64_t* rows) {
        const auto stopAt = [&](uint64_t index) { return stopIn(rows[index * rowWidth]); };
        // The range from the first to the last sample that a larger quota may help is run again.
        uint64_t againBegin = task.count;
        uint64_t againEnd = 0;
        uint64_t clean = task.count;
        for (uint64_t index = 0; index < task.count; ++index) {
            if (stopAt(index) == 0)
                continue;
            clean = std::min(clean, index);
            if (tuning.raiseQuota(stopAt(index), pending.quota)) {
                againBegin = std::min(againBegin, index);
                againEnd = index + 1;
            }
        }
        if (againEnd > 0 && pending.repeated)
            againBegin = 0;
        if (againEnd > 0 && pending.received < pending.task.count)
            againEnd = task.count;

        const uint64_t stepsDone = task.stepsDone + pending.quota.steps;
        const bool unfinished = stepwise && stepsDone < arguments.repeats;
        bool hostIsNeeded = false; // for a sample; then no later sample is run again
        const uint64_t tooLongBefore = collector.samplesTooLong();
        uint64_t begin = 0;
        for (uint64_t end = 0; begin < task.count; begin = end) {
            const uint32_t stop = stopAt(begin);
            const uint64_t limit = begin < againBegin ? againBegin : task.count;
            for (end = std::max(begin + 1, clean); end < limit && stopAt(end) == stop;)
                ++end;
            const bool again = begin == againBegin;
            if ((hostIsNeeded && (again || (stop == 0 && unfinished))) || (stop != 0 && hasNoRoomFor(begin)))
                break;
            if (again) {
                end = againEnd;
                enqueue({task.first + begin, end - begin, task.stepsDone, sumsOnDevice});
            } else if (stop == 0) {
                const Task good{task.first + begin, end - begin, stepsDone, false};
                keep(good, rows + begin * rowWidth, unfinished);
            } else {
                const Leftover leftover = leftoverOf(task.first + begin, end - begin, stop);
                collector.leave(leftover);
                hostIsNeeded |= leftover.cause == Cause::Failed || unfinished;
            }
        }
        const uint64_t tooLong = collector.samplesTooLong() - tooLongBefore;
        if (begin < task.count || hostIsNeeded || 2 * tooLong > std::max(task.count, kFewestToJudge) ||
            collector.full())
            collector.abandonFrom(task.first + begin);
        // With the fuel that those samples were given, the others would get only one step a launch.
        if (unfinished && tooLong > 0)
            tuning.revertQuota(tuningBefore);
        return againEnd == 0;
    }

    // Whether the list of leftovers is too long to take this row. The first is always taken, to make
    // progress.
    bool hasNoRoomFor(uint64_t index) const { return index > 0 && collector.full(); }

    void keep(const Task& good, const uint64_t* rows, bool unfinished) {
        ResultBuilder sums(arguments.reduction);
        if (risk)
            sums.addOutcomes(good.first, {reinterpret_cast<const double*>(rows), good.count * rowWidth});
        else if (arguments.outputWidth > 0)
            launcher.copyOut(arguments.output + good.first * rowWidth, rows, good.count * rowWidth);
        if (unfinished)
            enqueue(good);
        else
            collector.settle(good.first, good.count, std::move(sums.result));
    }

    const KernelPiece& piece;
    const ir::Arguments& arguments;
    Program& program;
    Tuning& tuning;
    const Tuning tuningBefore = tuning;
    Launcher& launcher;
    const Capacity capacity;
    Collector collector;
    const bool risk, stepwise;
    const uint64_t rowWidth;
    const DeviceReduction reduction;
    const bool sumsOnDevice;

    std::map<uint64_t, Task> tasks;
    unsigned inFlight = 0;
    double workDone = 0;
    uint64_t wordsMoved = 0;
    uint64_t nodesSummed = 0, nodesRepeated = 0;
};

} // namespace

KernelResult runPiece(const KernelPiece& piece, Launcher& launcher) {
    return Runner(piece, launcher).run();
}

} // namespace pyre::gpu
