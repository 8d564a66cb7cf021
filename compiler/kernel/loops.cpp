#include "compiler/kernel/loops.h"

#include "compiler/kernel/collector.h"
#include "compiler/kernel/merge.h"

#include <algorithm>

namespace ash::kernel {

namespace {

constexpr size_t kMostUnrolledSize = 600;
constexpr size_t kMostPasses = 64;

// Undoes a try at translating a loop. Its obstacles stay, since they are on paths that the function really
// has.
class Checkpoint {
public:
    explicit Checkpoint(Context& cx)
        : cx(cx), region(cx.draft.here), statements(region->statements.size()),
          expandedSize(cx.draft.expandedSize), returns(cx.frames.back().returns.size()),
          shortcuts(cx.shortcuts), safePoints(cx.heap.safePoints.size()) {}

    void restore() const {
        cx.draft.here = region;
        cx.draft.expandedSize = expandedSize;
        cx.frames.back().returns.resize(returns);
        cx.shortcuts = shortcuts;
        cx.heap.safePoints.resize(safePoints);
        cx.reachable = true;
    }

    void dropCode() const { region->statements.resize(statements); }

private:
    Context& cx;
    Region* region;
    size_t statements;
    size_t expandedSize;
    size_t returns;
    TypeShortcuts shortcuts;
    size_t safePoints;
};

// Watches what one round of a loop does to the heap.
class Round {
public:
    explicit Round(Context& cx)
        : cx(cx), heap(cx.heap), pools(heap.pools.size()), allocations(heap.allocations.size()),
          removals(heap.removals), outerStart(std::exchange(heap.roundStart, cx.draft.nextRef())),
          widenedBefore(std::exchange(heap.oldestWidened, SIZE_MAX)) {
        heap.lookups.clear();
    }

    Round(const Round&) = delete;
    Round& operator=(const Round&) = delete;

    ~Round() {
        heap.roundStart = outerStart;
        heap.oldestWidened = std::min(heap.oldestWidened, widenedBefore);
    }

    // The next round may then meet what this one's code does not expect.
    bool widenedOlderPool() const { return heap.oldestWidened < pools; }

    // If `isCertain`, a round that allocates always gets here.
    void addSafePoint(SafePoint point, bool isCertain) {
        for (Allocation& allocation : std::span(heap.allocations).subspan(allocations)) {
            point.filled.push_back(allocation.pool);
            const bool isKept = allocation.keeper < heap.roundStart && heap.removals == removals;
            if (isKept || allocation.isCollected)
                continue;
            point.littered.push_back(allocation.pool);
            allocation.isCollected = isCertain;
        }
        if (point.filled.empty())
            return;
        point.region = cx.draft.enter(Op::Block);
        cx.draft.here = point.region->parent;
        heap.safePoints.push_back(std::move(point));
    }

    void forgetAllocations(size_t end) {
        const auto first = heap.allocations.begin();
        heap.allocations.erase(first + static_cast<ptrdiff_t>(allocations),
                               first + static_cast<ptrdiff_t>(end));
    }

private:
    Context& cx;
    LocalHeap& heap;
    size_t pools;
    size_t allocations;
    size_t removals;
    Ref outerStart;
    size_t widenedBefore;
};

// False, with nothing written, if the loop is too long or unrolling helps no array.
// Constant indices keep short arrays out of memory, and let them hold more than numbers.
bool unroll(Context& cx, const Iteration& iteration) {
    const Checkpoint checkpoint(cx);
    const State entry = cx.state;
    const size_t expandedSize = cx.draft.expandedSize;
    const size_t tupleUses = cx.tupleUses;
    std::vector<Edge> exits;
    cx.draft.enter(Op::Block);
    for (size_t iterations = 0; cx.reachable; ++iterations) {
        if (iterations > kShortArray || cx.draft.expandedSize - expandedSize > kMostUnrolledSize ||
            (iterations > 0 && cx.tupleUses == tupleUses)) {
            checkpoint.dropCode();
            checkpoint.restore();
            cx.state = entry;
            return false;
        }
        iteration(exits);
    }
    join(cx, std::move(exits));
    return true;
}

// Starts by assuming that the loop changes nothing. Each value that an iteration does change, or gives
// another type, is widened at the entry, and the iteration is translated again.
class RolledLoop {
public:
    RolledLoop(Context& cx, std::span<const size_t> assigned) : cx(cx) {
        entry() = {cx.draft.here, cx.state};
        align(cx, {edges.data(), 1});
        for (const size_t r : assigned) {
            Symbolic& value = entry().state.registers[r];
            value.varies = value.form == Symbolic::Form::Counter || value.types == kNumbers;
        }
    }

    // False if the iteration changed more than was assumed; the entry then allows for that.
    bool attempt(const Iteration& iteration) {
        const Checkpoint checkpoint(cx);
        const size_t returns = cx.frames.back().returns.size();
        Region* const scope = cx.draft.enter(Op::Block);
        std::optional<Round> round(cx);
        const Ref nextIteration = open();
        const State header = cx.state;
        std::vector<Edge> exits;
        iteration(exits);
        if (cx.reachable) {
            back() = cx.suspend();
            checkpoint.dropCode(); // so that conversions on entry come before the loop
            const size_t allocations = cx.heap.allocations.size();
            if (widen() || round->widenedOlderPool()) {
                round->forgetAllocations(allocations);
                checkpoint.restore();
                return false;
            }
            entry().region->statements.push_back(scope->owner);
            close(header);
            round->addSafePoint(std::move(safePoint),
                                exits.size() <= 1 && cx.frames.back().returns.size() == returns);
            carryOver(nextIteration);
        }
        round.reset();
        scope->finishedLoop = true;
        join(cx, std::move(exits));
        return true;
    }

private:
    Edge& entry() { return edges[0]; }
    Edge& back() { return edges[1]; }

    // Makes a Variable for each value that varies. Returns the Block to Break out of for the next iteration.
    Ref open() {
        cx.state = entry().state;
        safePoint = {.round = Var(wholeTerm(cx, 0)).variable.ref,
                     .latest = Var(wholeTerm(cx, 0)).variable.ref};
        const std::vector<Symbolic*> values = allValues(cx.state);
        variables.clear();
        for (size_t i = 0; i < values.size(); ++i)
            if (std::exchange(values[i]->varies, false))
                variables.emplace_back(i, cx.emit(Op::Variable, values[i]->ref));
        cx.draft.enter(Op::Loop);
        for (const auto& [i, variable] : variables)
            values[i]->ref = cx.emit(Op::Get, variable);
        return cx.draft.enter(Op::Block)->owner;
    }

    bool widen() {
        const State assumed = entry().state;
        align(cx, edges, true);
        const std::vector<Symbolic*> first = allValues(entry().state);
        const std::vector<Symbolic*> later = allValues(back().state);
        for (size_t i = 0; i < first.size(); ++i)
            first[i]->varies |= first[i]->ref != later[i]->ref;
        return entry().state != assumed;
    }

    void close(const State& header) {
        cx.draft.here = back().region;
        moveBuffers(cx, back().state, header);
        for (size_t i = 0; i < header.objects.size(); ++i)
            back().state.objects[i].storage = header.objects[i].storage;
        safePoint.roots = rootsOf(back().state);
    }

    void carryOver(Ref nextIteration) {
        const std::vector<Symbolic*> values = allValues(back().state);
        for (const auto& [i, variable] : variables)
            cx.emit(Op::Set, variable, values[i]->ref);
        cx.emit(Op::Break, nextIteration);
    }

    Context& cx;
    std::array<Edge, 2> edges;
    std::vector<std::pair<size_t, Ref>> variables; // by position in allValues()
    SafePoint safePoint;
};

} // namespace

void translateLoop(Context& cx, const void* identity, std::span<const size_t> assigned,
                   const Iteration& iteration) {
    if (!cx.reachable || (!cx.loopsLeftRolled.contains(identity) && unroll(cx, iteration)))
        return;
    cx.loopsLeftRolled.insert(identity);
    const auto [file, span] = std::pair(cx.file, cx.span);
    RolledLoop loop(cx, assigned);
    for (size_t pass = 0; pass < kMostPasses; ++pass)
        if (loop.attempt(iteration))
            return;
    cx.moveTo(file, span);
    cx.refuse("a loop that follows links more than " + std::to_string(kMostPasses) + " deep",
              "keep the items in an array, and link them by index");
    cx.reachable = false;
}

bool continueIf(Context& cx, Ref condition, std::vector<Edge>& exits) {
    const std::optional<uint64_t> known = cx.draft.bitsOf(condition);
    if (cx.reachable && known == 0)
        exits.push_back(cx.suspend());
    else if (cx.reachable && !known)
        exits.push_back({cx.draft.fork(condition), cx.state});
    return cx.reachable;
}

} // namespace ash::kernel
