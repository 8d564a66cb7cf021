#include "backends/cpu/sample_runner.h"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <thread>
#include <utility>

namespace pyre::cpu {

namespace {

// Lasts some tens of microseconds.
constexpr int64_t kFuel = 1 << 16;

// Each costs its batch a second run, and the host far more.
constexpr uint64_t kMostFailuresInRange = 16;

constexpr uint64_t kPollsOfLongSample = 1 << 10;
constexpr uint64_t kPollsPerReport = 16;

// Room that is not used costs nothing, and each step runs a batch again.
constexpr uint64_t kRoomGrowth = 8;

// Beyond every cache, where more lanes only wait for more memory.
constexpr uint64_t kLargeScratch = uint64_t{128} << 20;

// The outcomes of a tile of refilled lanes.
constexpr uint64_t kMostRefilledNumbers = 1 << 20;

// Batches that are nearly empty do little but take the cores from the compiler.
constexpr double kLongestWaitForRefills = 0.02;

// A forked child, for one, never gets the code that its parent asked for.
constexpr double kLongestWaitForCode = 30;

// Time in which another program had the core says nothing about the code.
double threadSeconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

} // namespace

void LowestSample::note(uint64_t sample) {
    uint64_t known = lowest.load(std::memory_order_relaxed);
    while (sample < known && !lowest.compare_exchange_weak(known, sample, std::memory_order_relaxed)) {
    }
}

SampleRunner::SampleRunner(SharedPiece& piece, Worker& worker)
    : piece(piece), kernel(piece.kernel), worker(worker) {
    data = piece.arguments.data;
    inputWidth = piece.arguments.inputWidth;
    outputWidth = piece.arguments.outputWidth;
    seed = piece.arguments.seed;
    repeats = piece.arguments.repeats;
    fuel = kFuel;
    poll = [](VectorRun* run) {
        auto* self = static_cast<SampleRunner*>(run);
        self->fuel = kFuel;
        try {
            return self->keepGoing();
        } catch (...) {
            self->thrown = std::current_exception();
            return false;
        }
    };
}

// Columns are an odd number of cache lines apart, or they would meet in the same sets of the cache.
double* SampleRunner::roomForOutcomes(uint64_t samples) {
    constexpr uint64_t kLine = 64 / sizeof(double);
    outputWidth = (divideRoundingUp(samples + kMostLanes, kLine) | 1) * kLine;
    outcomes.resize(
        std::max<uint64_t>(outcomes.size(), outputWidth * piece.arguments.reduction.columns + kLine));
    return outcomes.data() + -reinterpret_cast<uintptr_t>(outcomes.data()) / sizeof(double) % kLine;
}

void SampleRunner::runRange(uint64_t from, uint64_t end, ResultBuilder& builder) {
    const uint64_t columns = piece.arguments.reduction.columns;
    const uint64_t tile = samplesInTile(columns);
    const uint64_t longTile = std::clamp(std::bit_floor(kMostRefilledNumbers / columns), tile, kRefilledTile);
    for (uint64_t failures = 0; from < end && failures < kMostFailuresInRange;) {
        if (kernel.hasLongTails && !std::exchange(waitedForRefills, true))
            waitFor(VectorForm::Refilled, kLongestWaitForRefills);
        const VectorCode& wanted = kernel.codeFor(std::min(end - from, tile - from % tile));
        const bool isLong = wanted.form == VectorForm::Refilled;
        const uint64_t tileEnd = std::min(end, isLong ? from + longTile : (from / tile + 1) * tile);
        double* rows =
            kernel.isRisk ? roomForOutcomes(tileEnd - from) : piece.arguments.output + from * outputWidth;
        const auto [reached, halt] = (isFree && &wanted != code && !useCode(wanted))
                                         ? Progress{from, Halt::TooLong}
                                         : runTile(from, tileEnd, rows);
        settle(from, reached, rows, builder);
        isCancelled |= !worker.advance(reached - from);
        from = reached;
        if (halt == Halt::Failed || halt == Halt::TooLong) {
            piece.failure.note(from);
            builder.addLeftover(
                {from++, 1, halt == Halt::Failed ? Leftover::Cause::Failed : Leftover::Cause::TooLong});
            ++failures;
        }
        if (halt == Halt::Stopped || halt == Halt::TooLong || isCancelled || piece.isCrowded())
            break;
    }
    builder.addLeftover({from, end - from, Leftover::Cause::Abandoned});
}

// A failure takes the other lanes with it, so the samples before it run again. One of those may fail in turn.
SampleRunner::Progress SampleRunner::runTile(uint64_t from, uint64_t end, double* rows) {
    if (kernel.handsOver && tileSites.size() < end - from)
        tileSites.resize(end - from);
    tileCount = end - from;
    Halt halt = Halt::None;
    for (first = from; first < end;) {
        count = limit = end - first;
        taken = retired = 0;
        input = piece.arguments.input + first * inputWidth;
        output = rows + (first - from) * (kernel.isRisk ? 1 : outputWidth);
        sites = kernel.handsOver ? &tileSites[first - from] : nullptr;
        samples.fill(0);
        polledSample = UINT64_MAX;
        cut.reset();
        const VectorEnd how = code->run(this);
        if (thrown)
            std::rethrow_exception(thrown);
        if (how == VectorEnd::Finished)
            return limit < count ? Progress{first + limit, Halt::None} : Progress{end, halt};
        const uint64_t unfinished = firstUnfinished();
        if (how == VectorEnd::Stopped && !cut)
            return {unfinished, Halt::Stopped};
        if (how == VectorEnd::Stopped) {
            end = cut->reached;
            halt = cut->halt;
        } else if (how == VectorEnd::Failed) {
            end = firstRunning();
            halt = Halt::Failed;
        } else if (!useCode(*code, std::min(room * kRoomGrowth, ir::kMaxRoom))) {
            return {unfinished, Halt::TooLong};
        }
        if (halt == Halt::Failed)
            piece.failure.note(end);
        first = unfinished;
    }
    return {end, halt};
}

// Of a tile that began at `from`.
void SampleRunner::settle(uint64_t from, uint64_t end, const double* rows, ResultBuilder& builder) {
    uint64_t finished = 0;
    const auto finishUpTo = [&](uint64_t index) {
        if (kernel.isRisk)
            builder.addColumns(from + finished, index - finished, {rows + finished, outputWidth});
    };
    if (std::exchange(anyHandedOver, 0) != 0) {
        const size_t before = builder.result.leftovers.size();
        for (uint64_t index = 0; index < end - from; ++index) {
            if (tileSites[index] == 0)
                continue;
            finishUpTo(index);
            finished = index + 1;
            piece.handOver.note(from + index);
            builder.addLeftover(
                {from + index, 1, Leftover::Cause::HandedOver, static_cast<uint16_t>(tileSites[index] - 1)});
        }
        piece.handOvers += builder.result.leftovers.size() - before;
        std::ranges::fill(tileSites, 0);
    }
    finishUpTo(end - from);
}

// Long arrays get fewer lanes. False if not even one sample at a time has memory for them.
bool SampleRunner::useCode(const VectorCode& wanted, uint64_t leastRoom) {
    usage = {};
    measuredFrom = 0;
    const uint64_t bytes = wanted.fixedBytes + wanted.bytesPerRoom * std::max(leastRoom, kernel.room.load());
    const VectorCode* narrow =
        bytes > kLargeScratch && wanted.batchLanes > wanted.vectorLanes ? await(VectorForm::Narrow) : nullptr;
    if (!fitScratch(narrow ? *narrow : wanted, leastRoom))
        if (const VectorCode* single = await(VectorForm::Single))
            fitScratch(*single, leastRoom);
    isFree &= code == &wanted;
    return code != nullptr;
}

void SampleRunner::waitFor(VectorForm form, double seconds) {
    const double deadline = clockSeconds() + seconds;
    while (kernel.awaits(form) && clockSeconds() < deadline && !(isCancelled |= !worker.report()))
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

const VectorCode* SampleRunner::await(VectorForm form) {
    kernel.demand(form);
    waitFor(form, kLongestWaitForCode);
    return kernel.demand(form);
}

bool SampleRunner::fitScratch(const VectorCode& wanted, uint64_t leastRoom) {
    code = nullptr;
    const uint64_t perRoom = wanted.bytesPerRoom;
    const auto tryRoom = [&](uint64_t size) {
        room = size;
        const uint64_t bytes = wanted.fixedBytes + perRoom * room;
        if (bytes > Scratch::kUsualBytes && bytes > Scratch::share(piece.threads))
            return false;
        scratch = bytes == 0 ? nullptr : ownScratch.atLeast(bytes);
        return bytes == 0 || scratch;
    };
    const uint64_t usual = perRoom == 0 ? ir::kMaxRoom : std::bit_floor(Scratch::kUsualBytes / 2 / perRoom);
    const uint64_t least = perRoom == 0 ? ir::kMaxRoom : std::max(leastRoom, ir::kLeastRoom);
    if (!tryRoom(std::max({least, usual, kernel.room.load()})) && !tryRoom(least))
        return false;
    if (leastRoom > kernel.room)
        kernel.room = leastRoom;
    std::fill_n(static_cast<std::byte*>(scratch), wanted.keptBytes, std::byte{});
    code = &wanted;
    return true;
}

// A bit for each, without the spare ones.
uint64_t SampleRunner::runningLanes() const {
    uint64_t bits = 0;
    for (uint64_t part = 0; part * code->vectorLanes < code->batchLanes; ++part)
        bits |= uint64_t{lanes[part]} << part * code->vectorLanes;
    const bool hasSpares = code->form != VectorForm::Refilled && count - done < code->batchLanes;
    return hasSpares ? bits & ((uint64_t{1} << (count - done)) - 1) : bits;
}

uint64_t SampleRunner::firstUnfinished() const {
    if (code->form != VectorForm::Refilled)
        return first + done;
    return first + std::min(*std::min_element(samples.begin(), samples.begin() + code->batchLanes), taken);
}

uint64_t SampleRunner::firstRunning() const {
    uint64_t lowest = count - 1;
    for (uint64_t bits = runningLanes(); bits != 0; bits &= bits - 1) {
        const int lane = std::countr_zero(bits);
        lowest = std::min(lowest, code->form == VectorForm::Refilled ? samples[lane] : done + lane);
    }
    return first + lowest;
}

bool SampleRunner::keepGoing() {
    isCancelled |= !worker.report();
    const uint64_t unfinished = firstUnfinished();
    if (isCancelled || pollsLeft-- == 0 || piece.failure.precedes(unfinished))
        return false;
    if (isFree)
        measure();
    pollsOfSample = polledSample == unfinished ? pollsOfSample + 1 : 1;
    polledSample = unfinished;
    if (!cut && pollsOfSample >= kPollsOfLongSample && std::has_single_bit(pollsOfSample))
        return tryWaitingLanes();
    return !cut;
}

void SampleRunner::measure() {
    if (measuredFrom == 0) {
        measuredFrom = threadSeconds();
        return;
    }
    const bool refills = code->form == VectorForm::Refilled;
    const uint64_t occupied = std::min(code->batchLanes, refills ? count : count - done);
    const uint64_t busy = std::popcount(runningLanes());
    usage.busyLanes += busy;
    usage.lanes += occupied;
    if (busy < occupied)
        usage.idleLanes[unevenLoop] += occupied - busy;
    if (++usage.polls < kPollsPerReport)
        return;

    const double now = threadSeconds();
    usage.seconds = now - std::exchange(measuredFrom, now);
    const bool few = tileCount <= code->vectorLanes && code->vectorLanes < code->batchLanes;
    if (few)
        kernel.learnOfFewSamples(usage.seconds);
    else if (code->form != VectorForm::Narrow)
        kernel.learn(code->form, usage);
    usage = {};

    // The samples that have begun are finished, unless nearly all lanes would stay empty until then.
    const VectorCode& better = kernel.codeFor(tileCount);
    if (few && better.form == VectorForm::Narrow)
        cut = {firstUnfinished(), Halt::None};
    else if (&better != code)
        limit = std::min(limit, refills ? std::max<uint64_t>(taken, 1) : done + code->batchLanes);
}

// Lanes that wait for an endless loop in a later one would never get to an error of their own. So whenever a
// long sample has doubled its time, they run by themselves for a little of that, into rows that are dropped.
// The error may also be one that the host will find in a sample that was handed over.
bool SampleRunner::tryWaitingLanes() {
    const uint64_t running = firstRunning();
    const bool impatient = pollsOfSample >= kernel.patience;
    bool keepsHostWaiting = piece.handOver.precedes(polledSample);
    if (kernel.handsOver)
        keepsHostWaiting |= std::any_of(tileSites.data(), sites + (polledSample - first),
                                        [](uint64_t site) { return site != 0; });
    uint64_t reached = polledSample;
    if (running > polledSample) {
        std::vector<double> rows(kernel.isRisk ? 0 : (running - polledSample) * outputWidth + kMostLanes);
        SampleRunner trial(piece, worker);
        trial.isFree = false;
        trial.pollsLeft = pollsOfSample / 16;
        if (!trial.useCode(*code))
            return true;
        const Progress progress =
            trial.runTile(polledSample, running,
                          kernel.isRisk ? trial.roomForOutcomes(running - polledSample) : rows.data());
        if (progress.halt == Halt::Failed)
            cut = progress;
        reached = progress.reached;
        keepsHostWaiting |= trial.anyHandedOver != 0 && reached == running;
    }
    if (!cut && impatient && keepsHostWaiting) {
        kernel.patience = 2 * pollsOfSample;
        piece.failure.note(reached);
        cut = {reached, Halt::Stopped};
    }
    return !cut;
}

} // namespace pyre::cpu
