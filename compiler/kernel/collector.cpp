// A pool that no root leads to is simply emptied. Any other is marked and compacted, once it has grown by as
// much as the latest collection had to look at. Headers stay where they are, so no reference changes.
#include "compiler/kernel/collector.h"

#include <algorithm>

namespace ash::kernel {

namespace {

using Part = HeapObject::Part;

// A collection that is due may wait for other samples until the pool has grown by this many allowances.
constexpr int kMostOverdue = 4;

bool contains(std::span<Pool* const> pools, Pool* pool) {
    return std::ranges::count(pools, rootOf(pool)) != 0;
}

bool refersTo(const Pool& pool, std::span<Pool* const> others) {
    return std::ranges::any_of(pool.slots, [&](const Contents& slot) { return contains(others, slot.pool); });
}

// A marked object's Link is below 0. Through those, the objects that are yet to be scanned form a list.
class Marker {
public:
    Marker(Context& cx, std::span<Pool* const> pools) : cx(cx), pools(pools) {
        for (Pool* pool : pools) {
            pool->isMarked = true;
            if (refersTo(*pool, pools))
                unscanned.emplace_back(pool, Var(wholeTerm(cx, 0)));
        }
    }

    void run(std::span<const HeapRoot> roots) {
        for (const HeapRoot& root : roots) {
            if (!contains(pools, root.contents.pool))
                continue;
            if (root.storage == kNoRef)
                mark({cx, root.word}, root.contents);
            else
                markAll({root.storage}, {cx, root.length}, root.contents);
        }
        if (!unscanned.empty())
            loopWhile(cx, [&] { return isAnyUnscanned(); }, [&] { scanLists(); });
    }

private:
    using List = std::pair<Pool*, Var>;

    static Term complement(Term whole) { return whole.like(-1) - whole; }

    Term isAnyUnscanned() const {
        Term any = truthTerm(cx, false);
        for (const List& list : unscanned)
            any = any | (list.second.get() != 0);
        return any;
    }

    void mark(Term word, const Contents& contents) {
        when(isOnHeap(word, contents), [&] {
            const HeapObject object(contents.pool, word & wholeTerm(cx, kOnHeap - 1));
            const auto list = std::ranges::find(unscanned, object.pool, &List::first);
            if (list == unscanned.end())
                return object.set(Part::Link, word.like(-1));
            when(object.get(Part::Link) >= 0, [&] {
                object.set(Part::Link, complement(list->second.get()));
                list->second.set(object.handle);
            });
        });
    }

    void markAll(const Cells& cells, Term count, const Contents& contents) {
        countTo(count, [&](Term i) { mark(cells.loadWhole(i), contents); });
    }

    void scanLists() {
        for (const List& list : unscanned)
            loopWhile(
                cx, [&] { return list.second.get() != 0; },
                [&] {
                    const HeapObject object(list.first, list.second.get());
                    list.second.set(complement(object.get(Part::Link)));
                    scan(object);
                });
    }

    void scan(const HeapObject& object) {
        const Pool& pool = *object.pool;
        const Cells cells = object.cells();
        if (!pool.isByIndex)
            return markAll(cells, object.length(), pool.slots[0]);
        for (size_t i = 0; i < pool.slots.size(); ++i)
            if (contains(pools, pool.slots[i].pool))
                mark(cells.loadWhole(wholeTerm(cx, i)), pool.slots[i]);
    }

    Context& cx;
    std::span<Pool* const> pools;
    std::vector<List> unscanned;
};

// Cells of varying number are in no order, so the live ones are gathered past the end, and then moved to the
// start together. Returns the work that it took.
Term sweep(Context& cx, Pool& pool) {
    pool.isSwept = true;
    const Var used(cx, pool.storage.cellsUsed);
    const Var firstFree(cx, pool.storage.firstFree);
    const Term end = used.get();
    const Var kept(end.like(0));
    firstFree.set(0);
    forEachHeader(cx, pool, [&](const HeapObject& object, Term isMarked) {
        const Term nextFree = firstFree.get();
        object.set(Part::Link, nextFree);
        firstFree.set(select(isMarked, nextFree, object.handle));
        when(isMarked, [&] {
            const Term start = kept.get();
            const Term capacity = object.get(Part::Capacity);
            kept.set(start + capacity);
            if (pool.length)
                return;
            reserveCells(pool, end + kept.get(), pool.holdsMaps());
            const Term count = pool.holdsMaps() ? capacity : object.length();
            copyCells(pool, object.get(Part::Start), end + start, count, pool.holdsMaps());
            object.set(Part::Start, start);
        });
    });
    if (!pool.length) {
        copyCells(pool, end, end.like(0), kept.get(), pool.holdsMaps());
        used.set(kept.get());
    }
    return kept.get() + (Var(cx, pool.storage.headersUsed).get() >> 1);
}

void empty(Context& cx, const Pool& pool) {
    Var(cx, pool.storage.headersUsed).set(kHeaderWords);
    for (const Ref variable : {pool.storage.cellsUsed, pool.storage.firstFree, pool.storage.spent})
        Var(cx, variable).set(0);
}

// Samples that run side by side would each pay for the others' collections. So one that is due waits for a
// round whose number is a multiple of about the rounds that it took to get there.
Term isDue(Context& cx, const SafePoint& point, std::span<Pool* const> pools) {
    const Var rounds(cx, point.round);
    const Term round = rounds.get() + 1;
    rounds.set(round);
    const Term lowestBit = round & (round.like(0) - round);
    const Term isRound = lowestBit * 2 >= round - Var(cx, point.latest).get();
    Term due = truthTerm(cx, false);
    for (const Pool* pool : pools) {
        const Term allowance = Var(cx, pool->storage.allowance).get();
        due =
            due | (Var(cx, pool->storage.spent).get() > select(isRound, allowance, allowance * kMostOverdue));
    }
    return due;
}

void collect(Context& cx, const SafePoint& point, std::span<Pool* const> pools) {
    markObjects(cx, point.roots, pools);
    Term work = wholeTerm(cx, kLeastAllowance);
    for (const HeapRoot& root : point.roots)
        if (root.storage != kNoRef && contains(pools, root.contents.pool))
            work = work + Term(cx, root.length);
    for (Pool* pool : pools)
        work = work + sweep(cx, *pool);
    for (const Pool* pool : pools) {
        Var(cx, pool->storage.allowance).set(work);
        Var(cx, pool->storage.spent).set(0);
    }
    Var(cx, point.latest).set(Var(cx, point.round).get());
}

void writeCollector(Context& cx, const SafePoint& point) {
    const std::vector<Pool*> live = poolsReachedFrom(point.roots);
    std::vector<Pool*> emptied;
    for (Pool* pool : point.filled)
        if (!contains(live, pool) && !contains(emptied, pool))
            empty(cx, *emptied.emplace_back(rootOf(pool)));

    std::vector<Pool*> littered;
    for (Pool* pool : point.littered)
        if (contains(live, pool) && !contains(littered, pool))
            littered.push_back(rootOf(pool));
    if (littered.empty())
        return;
    std::vector<Pool*> marked = littered;
    for (size_t known = 0; known != marked.size();) {
        known = marked.size();
        for (Pool* pool : live)
            if (!contains(marked, pool) && refersTo(*pool, marked))
                marked.push_back(pool);
    }
    whenSeldom(isDue(cx, point, littered), [&] { collect(cx, point, marked); });
}

} // namespace

std::vector<HeapRoot> rootsOf(const State& state) {
    std::vector<HeapRoot> roots;
    const auto add = [&](std::span<const Symbolic> values) {
        for (const Symbolic& value : values)
            if (value.pool)
                roots.push_back({value.contents(), value.ref});
    };
    add(state.registers);
    for (const Object& object : state.objects) {
        add(object.items);
        if (object.kind == Object::Kind::Buffer && object.holds.pool)
            roots.push_back({object.holds, kNoRef, object.storage, object.items[0].ref});
    }
    return roots;
}

std::vector<Pool*> poolsReachedFrom(std::span<const HeapRoot> roots) {
    std::vector<Pool*> pools;
    const auto add = [&](const Contents& contents) {
        if (contents.pool && !contains(pools, contents.pool))
            pools.push_back(rootOf(contents.pool));
    };
    for (const HeapRoot& root : roots)
        add(root.contents);
    for (size_t next = 0; next < pools.size();)
        std::ranges::for_each(pools[next++]->slots, add);
    std::ranges::sort(pools, {}, &Pool::number);
    return pools;
}

void markObjects(Context& cx, std::span<const HeapRoot> roots, std::span<Pool* const> pools) {
    Marker(cx, pools).run(roots);
}

void forEachHeader(Context& cx, Pool& pool,
                   const std::function<void(const HeapObject&, Term isMarked)>& visit) {
    const Term end = Var(cx, pool.storage.headersUsed).get();
    loopOver(
        end.like(kHeaderWords), [&](Term handle) { return handle < end; },
        [](Term handle) { return handle + kHeaderWords; },
        [&](Term handle) {
            const HeapObject object(&pool, handle);
            visit(object, object.get(Part::Link) < 0);
        });
}

void writeCollectors(Context& cx) {
    Region* const end = cx.draft.here;
    cx.reachable = true;
    for (const SafePoint& point : cx.heap.safePoints) {
        cx.draft.here = point.region;
        cx.draft.place = cx.draft.placeOf(point.region->owner);
        writeCollector(cx, point);
    }
    writeDeferred(cx);
    cx.draft.here = end;
}

} // namespace ash::kernel
