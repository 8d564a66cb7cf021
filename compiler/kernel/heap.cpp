#include "compiler/kernel/heap.h"

#include "compiler/kernel/scalars.h"

#include <algorithm>

namespace ash::kernel {

namespace {

using Part = HeapObject::Part;

constexpr size_t kLeastMapCapacity = 2;

Term defer(Context& cx, const std::function<Term()>& whole) {
    const Var result(wholeTerm(cx, 0));
    Region* const region = cx.draft.enter(Op::Block);
    cx.draft.here = region->parent;
    cx.heap.deferred.push_back({region, [result, whole] { result.set(whole()); }});
    return result.get();
}

Term takeHeader(Context& cx, Pool& pool) {
    const Var used(cx, pool.storage.headersUsed);
    const Term top = used.get();
    const Var firstFree(cx, pool.storage.firstFree);
    const Term free = pool.isSwept ? firstFree.get() : top.like(0);
    const Term isNew = free == 0;
    const Term end = select(isNew, top + kHeaderWords, top);
    cx.draft.reserveIfRead(pool.storage.headers, end.ref);
    used.set(end);
    const HeapObject object(&pool, select(isNew, top, free));
    if (pool.isSwept)
        firstFree.set(select(isNew, free, object.get(Part::Link)));
    if (pool.isMarked)
        object.set(Part::Link, top.like(0));
    return object.handle;
}

Term takeCells(const Pool& pool, Term count, bool withKeys) {
    Context& cx = *count.cx;
    const Var used(cx, pool.storage.cellsUsed);
    const Term start = used.get();
    const Term end = start + count;
    reserveCells(pool, end, withKeys);
    used.set(end);
    Var(cx, pool.storage.spent).add(count + kHeaderWords);
    return start;
}

} // namespace

PoolStorage newStorage(Context& cx) {
    Draft& draft = cx.draft;
    return {draft.growingArray(), draft.growingArray(), draft.growingArray(), draft.counter(kHeaderWords),
            draft.counter(0),     draft.counter(0),     draft.counter(0),     draft.counter(kLeastAllowance)};
}

void writeDeferred(Context& cx) {
    for (; !cx.heap.deferred.empty(); cx.heap.deferred.pop_front()) {
        const Deferred& next = cx.heap.deferred.front();
        cx.draft.here = next.region;
        cx.draft.place = cx.draft.placeOf(next.region->owner);
        next.write();
    }
}

uint64_t capacityForKeys(size_t count) {
    return std::bit_ceil(std::max(count, kLeastMapCapacity));
}

void shareStorage(Context& cx, const PoolStorage& dropped, const PoolStorage& kept) {
    for (Ref PoolStorage::* const part :
         {&PoolStorage::headers, &PoolStorage::cells, &PoolStorage::keys, &PoolStorage::headersUsed,
          &PoolStorage::cellsUsed, &PoolStorage::firstFree, &PoolStorage::spent, &PoolStorage::allowance})
        cx.draft.replace(dropped.*part, kept.*part);
}

Term isOnHeap(Term word, const Contents& contents) {
    Context& cx = *word.cx;
    if (contents.outer && cx.outer.inPlace)
        throw NeedsCopy{}; // an address may have the bit kOnHeap
    Term found = contents.outer ? (word & wholeTerm(cx, kOnHeap)) != 0 : truthTerm(cx, true);
    if ((contents.types & ~kContainers) != 0)
        found = found & Term(cx, hasType(cx, word.ref, contents.types & kContainers));
    return found;
}

void reserveCells(const Pool& pool, Term end, bool withKeys) {
    Draft& draft = end.cx->draft;
    draft.reserve(pool.storage.cells, end.ref);
    if (withKeys)
        draft.reserveIfRead(pool.storage.keys, (end * kKeyWords).ref);
}

void copyCells(const Pool& pool, Term from, Term to, Term count, bool withKeys) {
    const Cells cells{pool.storage.cells};
    const Cells keys{pool.storage.keys};
    countTo(count, [&](Term i) {
        const Term source = from + i;
        const Term target = to + i;
        cells.store(target, cells.load(source));
        for (int word = 0; withKeys && word < kKeyWords; ++word)
            keys.store(target * kKeyWords + word, keys.load(source * kKeyWords + word));
    });
}

HeapObject::HeapObject(Context& cx, const Symbolic& reference)
    : HeapObject(reference.pool, Term(cx, reference.ref) & wholeTerm(cx, kOnHeap - 1)) {}

HeapObject HeapObject::allocate(Pool& pool, Term length, Term capacity, Ref keeper) {
    Context& cx = *length.cx;
    cx.heap.allocations.push_back({&pool, keeper});
    const auto take = [&cx, &pool, length, capacity] {
        Pool& root = *rootOf(&pool);
        const HeapObject object(&root, takeHeader(cx, root));
        if (root.length) {
            reserveCells(root, object.read(Part::Start) + capacity, root.holdsMaps());
            Var(cx, root.storage.spent).add(capacity + kHeaderWords);
        } else {
            object.set(Part::Start, takeCells(root, capacity, root.holdsMaps()));
            object.set(Part::Length, length);
            object.set(Part::Capacity, capacity);
        }
        return object.handle;
    };
    return {&pool, defer(cx, take)};
}

Symbolic HeapObject::reference(Type type) const {
    const Term word = handle | wholeTerm(*handle.cx, Value::tagOf(type) | kOnHeap);
    return {.form = Symbolic::Form::Plain, .types = setOf(type), .ref = word.ref, .pool = pool};
}

Term HeapObject::get(Part part) const {
    if (part == Part::Link || !rootOf(pool)->length)
        return read(part);
    return defer(*handle.cx, [*this, part] { return read(part); });
}

Term HeapObject::read(Part part) const {
    const Pool& root = *rootOf(pool);
    if (part == Part::Link || !root.length)
        return Cells{root.storage.headers}.loadWhole(handle + static_cast<int>(part));
    const Term length(*handle.cx, *root.length);
    const Term capacity =
        root.holdsMaps() ? wholeTerm(*handle.cx, capacityForKeys(root.keys.size())) : length;
    static_assert(kHeaderWords == 1 << 2);
    return part == Part::Start ? ((handle >> 2) - 1) * capacity : part == Part::Length ? length : capacity;
}

void HeapObject::set(Part part, Term value) const {
    Cells{pool->storage.headers}.storeWhole(handle + static_cast<int>(part), value);
}

Term HeapObject::length() const {
    const std::optional<Ref> known = rootOf(pool)->length;
    return known ? Term(*handle.cx, *known) : get(Part::Length);
}

void HeapObject::grow(Term capacity, bool isMap) const {
    // The old cells are fewer than the new, so they need no collection unless the object also shrinks.
    handle.cx->heap.allocations.push_back({pool, 0});
    const Term start = takeCells(*pool, capacity, isMap);
    const Term from = get(Part::Start);
    copyCells(*pool, from, start, get(Part::Length), false);
    set(Part::Start, start);
    set(Part::Capacity, capacity);
}

} // namespace ash::kernel
