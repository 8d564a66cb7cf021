#include "backends/cpu/vector_kernel.h"

#include <algorithm>

namespace pyre::cpu {

namespace {

// Lasts some tens of microseconds.
constexpr int64_t kFuel = 1 << 19;

// Each costs its batch a second run, and the host far more.
constexpr uint64_t kMostFailuresInRange = 16;

constexpr uint64_t kPollsOfLongBatch = 1 << 10;
constexpr uint64_t kMostBatchLanes = 64;

} // namespace

VectorKernel::VectorKernel(const ir::Kernel& kernel, const LinkedCode& linked)
    : code(*static_cast<const VectorCode*>(linked.entry)), isRisk(kernel.mode == ir::Mode::Risk),
      loops(std::ranges::count(kernel.code, ir::Op::Loop, &ir::Instruction::op) > 0), owner(linked.owner) {}

VectorKernel::Scratch VectorKernel::borrowScratch() {
    if (code.scratchBytes == 0)
        return nullptr;
    const std::lock_guard lock(mutex);
    if (spare.empty()) {
        // So that giving it back cannot fail.
        spare.reserve(++scratchCount);
        return std::make_unique_for_overwrite<CacheLine[]>(code.scratchBytes / sizeof(CacheLine));
    }
    Scratch scratch = std::move(spare.back());
    spare.pop_back();
    return scratch;
}

void VectorKernel::giveBack(Scratch scratch) {
    if (!scratch)
        return;
    const std::lock_guard lock(mutex);
    spare.push_back(std::move(scratch));
}

void FirstFailure::note(uint64_t sample) {
    uint64_t known = lowest.load(std::memory_order_relaxed);
    while (sample < known && !lowest.compare_exchange_weak(known, sample, std::memory_order_relaxed)) {
    }
}

SampleRunner::SampleRunner(VectorKernel& kernel, const ir::Arguments& arguments, FirstFailure& failure,
                           Worker& worker)
    : kernel(kernel), arguments(arguments), failure(failure), worker(worker),
      ownScratch(kernel.borrowScratch()) {
    data = arguments.data;
    inputWidth = arguments.inputWidth;
    outputWidth = kernel.isRisk ? 1 : arguments.outputWidth;
    seed = arguments.seed;
    repeats = arguments.repeats;
    scratch = ownScratch.get();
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

SampleRunner::~SampleRunner() {
    kernel.giveBack(std::move(ownScratch));
}

void SampleRunner::runRange(uint64_t from, uint64_t end, ResultBuilder& builder) {
    alignas(64) double outcomes[kTallyTile + kMostBatchLanes];
    for (uint64_t failures = 0; from < end && failures < kMostFailuresInRange;) {
        const uint64_t tileEnd = std::min(end, (from / kTallyTile + 1) * kTallyTile);
        const auto [reached, failedThere] =
            runUntilFailure(from, tileEnd, kernel.isRisk ? outcomes : arguments.output + from * outputWidth);
        if (kernel.isRisk)
            builder.addOutcomes(from, {outcomes, reached - from});
        isCancelled |= !worker.advance(reached - from);
        from = reached;
        if (failedThere) {
            builder.addLeftover({from++, 1, Leftover::Cause::Failed});
            ++failures;
        } else if (reached < tileEnd || isCancelled) {
            break;
        }
    }
    builder.addLeftover({from, end - from, Leftover::Cause::Abandoned});
}

// A failure takes its batch with it, so the lanes before it run again. One of those may fail in turn.
SampleRunner::Progress SampleRunner::runUntilFailure(uint64_t from, uint64_t end, double* rows) {
    bool failed = false;
    for (first = from; first < end; first += done) {
        count = end - first;
        input = arguments.input + first * inputWidth;
        output = rows + (first - from) * outputWidth;
        polledBatch = UINT64_MAX;
        hiddenFailure = UINT64_MAX;
        const VectorEnd how = kernel.code.run(this);
        if (thrown)
            std::rethrow_exception(thrown);
        if (how == VectorEnd::Finished)
            break;
        if (how == VectorEnd::Stopped && hiddenFailure == UINT64_MAX)
            return {first + done, false};
        end = how == VectorEnd::Failed ? lowestLane() : hiddenFailure;
        failed = true;
        failure.note(end);
    }
    return {end, failed};
}

// As a sample.
uint64_t SampleRunner::lowestLane() const {
    uint64_t part = 0;
    while (part + 1 < lanes.size() && lanes[part] == 0)
        ++part;
    return first + std::min(done + part * kernel.code.vectorLanes + std::countr_zero(lanes[part]), count - 1);
}

bool SampleRunner::keepGoing() {
    isCancelled |= !worker.report();
    if (isCancelled || pollsLeft-- == 0 || failure.precedes(first + done))
        return false;
    pollsOfBatch = polledBatch == first + done ? pollsOfBatch + 1 : 1;
    polledBatch = first + done;
    return pollsOfBatch < kPollsOfLongBatch || !std::has_single_bit(pollsOfBatch) || tryWaitingLanes();
}

// Lanes that wait for an endless loop in a later one would never get to an error of their own. So whenever a
// long batch has doubled its time, they run by themselves for a little of that, into rows that are dropped.
bool SampleRunner::tryWaitingLanes() {
    const uint64_t running = lowestLane();
    if (running == polledBatch)
        return true;
    std::vector<double> rows((running - polledBatch) * outputWidth + kMostBatchLanes);
    SampleRunner trial(kernel, arguments, failure, worker);
    trial.pollsLeft = pollsOfBatch / 16;
    const auto [reached, failedThere] = trial.runUntilFailure(polledBatch, running, rows.data());
    if (failedThere)
        hiddenFailure = reached;
    return !failedThere;
}

} // namespace pyre::cpu
