// How the objects of a pool (pools.h) lie in memory.
//
// A reference is a boxed word whose payload is kOnHeap and a handle: the position of the object's header,
// which never moves. The header tells where the object's elements or values lie among the pool's cells, as
// boxed words. A map's keys lie in an Array of their own, so that finding a key that is the same for all
// samples stays scalar code. heap_maps.cpp tells what it has for each cell.
//
// Where all objects of a pool have one length, a handle itself tells where the cells are, and of the header
// only the link is used. Whether they do is known only at the end, so such code is deferred.
#pragma once

#include "compiler/kernel/terms.h"

namespace ash::kernel {

constexpr uint64_t kOnHeap = uint64_t{1} << 47;
constexpr int kHeaderWords = 4; // also the first handle, so that 0 can mean none
constexpr int kKeyWords = 4;

// In words. A pool that has grown by less is not worth collecting.
constexpr int kLeastAllowance = 256;

PoolStorage newStorage(Context& cx);

// Makes all code, even that already written, use `kept` in place of `dropped`.
void shareStorage(Context& cx, const PoolStorage& dropped, const PoolStorage& kept);

// Writes all that was deferred. No pool may change after this.
void writeDeferred(Context& cx);

// The cells that a map of so many keys starts with.
uint64_t capacityForKeys(size_t count);

// Of a word that has these contents.
Term isOnHeap(Term word, const Contents& contents);

class HeapObject {
public:
    enum class Part : uint8_t {
        Start,
        Length,
        Capacity, // for a map, a power of two
        Link,     // to the next free header; negative only while the collector has marked it
    };

    HeapObject(Pool* pool, Term handle) : pool(rootOf(pool)), handle(handle) {}
    HeapObject(Context& cx, const Symbolic& reference);

    // Its elements or entries are for the caller to store.
    static HeapObject allocate(Pool& pool, Term length, Term capacity, Ref keeper = kNoRef);

    Symbolic reference(Type type) const;

    Term get(Part part) const;
    void set(Part part, Term value) const;

    Term length() const;
    Cells cells() const { return {pool->storage.cells, get(Part::Start)}; }
    Cells keys() const { return {pool->storage.keys, get(Part::Start) * kKeyWords}; }

    // Moves its elements or values to new cells, of which there are more. A map's keys are left behind.
    void grow(Term capacity, bool isMap) const;

    Pool* pool;
    Term handle;

private:
    Term read(Part part) const;
};

// Before cells up to `end` are used, and perhaps their keys.
void reserveCells(const Pool& pool, Term end, bool withKeys);

// Towards the start, or to where they do not overlap.
void copyCells(const Pool& pool, Term from, Term to, Term count, bool withKeys);

} // namespace ash::kernel
