#include "compiler/kernel/heap.h"

#include "compiler/kernel/scalars.h"

namespace ash::kernel {

namespace {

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
    const Var firstFree(cx, pool.storage.firstFree);
    const Var used(cx, pool.storage.headersUsed);
    const Term free = firstFree.get();
    const Term isNew = free == 0;
    const Term top = used.get();
    const Term end = select(isNew, top + kHeaderWords, top);
    cx.draft.reserve(pool.storage.headers, end.ref);
    used.set(end);
    const HeapObject object(&pool, select(isNew, top, free));
    firstFree.set(select(isNew, free, object.get(Part::Link)));
    object.set(Part::Start, takeCells(pool, capacity, pool.holdsMaps()));
    object.set(Part::Length, length);
    object.set(Part::Capacity, capacity);
    object.set(Part::Link, length.like(0));
    return object;
}

Symbolic HeapObject::reference(Type type) const {
    const Term word = handle | wholeTerm(*handle.cx, Value::tagOf(type) | kOnHeap);
    return {.form = Symbolic::Form::Plain, .types = setOf(type), .ref = word.ref, .pool = pool};
}

Term HeapObject::get(Part part) const {
    return Cells{pool->storage.headers}.loadWhole(handle + static_cast<int>(part));
}

void HeapObject::set(Part part, Term value) const {
    Cells{pool->storage.headers}.storeWhole(handle + static_cast<int>(part), value);
}

Term HeapObject::length() const {
    const std::optional<uint64_t> known = rootOf(pool)->length;
    return known ? wholeTerm(*handle.cx, *known) : get(Part::Length);
}

void HeapObject::grow(Term capacity, bool withKeys) const {
    // The old cells are fewer than the new, so they need no collection unless the object also shrinks.
    handle.cx->heap.allocations.push_back({pool, 0});
    const Term start = takeCells(*pool, capacity, withKeys);
    const Term from = get(Part::Start);
    copyCells(*pool, from, start, get(Part::Length), withKeys);
    set(Part::Start, start);
    set(Part::Capacity, capacity);
}

} // namespace ash::kernel
