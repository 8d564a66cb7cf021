// What is known of the arrays and maps on a sample's heap.
//
// A local object goes to the heap only when it needs an address: when it is put into an array of varying
// length, when a variable may name it or another, or when its keys come from data. Objects that one variable
// or element may name share a Pool, with its own Arrays in the IR. Keeping pools apart keeps their types
// exact, and lets vector code see that the rows of a grid lie at the same places for all samples.
//
// What is known of a pool holds for all the code written so far, and only ever widens. That cannot make
// earlier code wrong unless a loop leads back to it, and such a loop is translated again.
#pragma once

#include "compiler/kernel/symbolic.h"

#include <functional>

namespace ash::kernel {

struct Context;

// The IR's names for a pool. heap.h has the layout.
struct PoolStorage {
    Ref headers, cells, keys;                                // Arrays
    Ref headersUsed, cellsUsed, firstFree, spent, allowance; // Variables
};

struct Pool {
    TypeSet kinds = 0; // arrays, maps or both
    std::optional<Ref>
        length{}; // if all its objects have this many elements or keys, as Draft::invariant() names it
    bool isByIndex = false;      // then `slots` has one entry for each of those, and else one for all
    std::vector<String*> keys{}; // of maps that are known by index
    std::vector<Contents> slots{};
    bool hasHoles = false; // where keys were deleted

    size_t number = 0; // in the order of making
    Pool* mergedInto = nullptr;
    PoolStorage storage{};

    // Known only at the end.
    bool isMarked = false;
    bool isSwept = false;

    bool holdsMaps() const { return (kinds & kMaps) != 0; }
};

// A place in the code that adds an object to a pool.
struct Allocation {
    Pool* pool = nullptr;
    Ref keeper = kNoRef; // the Array of the Buffer that it is pushed to, if any
    bool isCollected = false;
};

// References to the heap: one word, or all those in a Buffer.
struct HeapRoot {
    Contents contents;
    Ref word = kNoRef;
    Ref storage = kNoRef;
    Ref length = kNoRef;
};

// The end of a loop's round, where garbage is collected. Its code is written once all pools are known.
struct SafePoint {
    Region* region = nullptr;
    Ref round = kNoRef; // Variables: the rounds so far, and at the latest collection
    Ref latest = kNoRef;
    std::vector<HeapRoot> roots{};
    std::vector<Pool*> filled{};   // the loop adds to these
    std::vector<Pool*> littered{}; // and may leave garbage in these
};

// Code that depends on what a pool turns out to be, and so is written last.
struct Deferred {
    Region* region = nullptr;
    std::function<void()> write;
};

// Where a key stands in a map, by their value numbers.
struct Lookup {
    Ref map, key, position;
};

struct LocalHeap {
    std::deque<Pool> pools;
    size_t oldestWidened = SIZE_MAX; // the number of a pool

    std::vector<Allocation> allocations;
    std::vector<SafePoint> safePoints;
    std::deque<Deferred> deferred;
    std::vector<Lookup> lookups; // of this round, since any map last gained or lost a key
    size_t removals = 0;         // places where a Buffer loses a reference, or a queue its front

    // Where the innermost loop's round begins in the draft, or 0. A Buffer whose Array is later was made in
    // this round, so copying it costs no more than making it did.
    Ref roundStart = 0;
};

// Thrown when a read-only copy is changed or compared. The translation then starts again, and allows none.
struct NeedsIdentity {};

// The pool that this one has become part of. Null for null.
Pool* rootOf(Pool* pool);

// Its slots are still empty. `keys` are those of a map.
Pool& newPool(Context& cx, TypeSet kind, Ref length, std::vector<String*> keys = {});

Contents unite(Context& cx, const Contents& a, const Contents& b);

// Without an index, these mean any element or value.
Contents contentsAt(Context& cx, Pool* pool, std::optional<uint64_t> index);
void addContents(Context& cx, Pool* pool, std::optional<uint64_t> index, const Contents& contents);

// Before an object of the pool gains or loses an element or key.
void forgetLength(Context& cx, Pool* pool);

// Before a map of the pool loses a key.
void allowHoles(Context& cx, Pool* pool);

} // namespace ash::kernel
