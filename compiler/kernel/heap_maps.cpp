#include "compiler/kernel/heap_maps.h"

#include <algorithm>

namespace ash::kernel {

namespace {

using Part = HeapObject::Part;

// Samples that run side by side fill their maps at different times, and each waits while another's grows.
constexpr int kGrowth = 4;

// The words that go with a cell. Links are positions within the map, or -1. A hole has the key 0, and stays
// in its chain. Only the first cell has the count of holes.
enum KeyWord : uint8_t { kKey, kNextInBucket, kFirstInBucket, kHoles };

// Strings are numbered from 0, so the low bits of a key are a good hash.
class Table {
public:
    explicit Table(const HeapObject& map) : words(map.keys()), capacity(map.get(Part::Capacity)) {}
    Table(const HeapObject& map, Term capacity) : words(map.keys()), capacity(capacity) {}

    Term get(Term position, KeyWord word) const { return words.loadWhole(indexOf(position, word)); }
    void set(Term position, KeyWord word, Term to) const { words.storeWhole(indexOf(position, word), to); }

    Term holes() const { return get(capacity.like(0), kHoles); }

    void clear() const {
        set(capacity.like(0), kHoles, capacity.like(0));
        countTo(capacity, [&](Term bucket) { set(bucket, kFirstInBucket, bucket.like(-1)); });
    }

    void link(Term position, Term key) const {
        const Term bucket = key & (capacity - 1);
        set(position, kKey, key);
        set(position, kNextInBucket, get(bucket, kFirstInBucket));
        set(bucket, kFirstInBucket, position);
    }

    void fillFrom(const Cells& keys, Term count) const {
        clear();
        countTo(count, [&](Term position) { link(position, keyAt(keys, position)); });
    }

    Term find(Term key) const {
        const Var position(get(key & (capacity - 1), kFirstInBucket));
        loopWhile(
            *key.cx,
            [&] {
                const Term here = position.get();
                const Term isOther = get(larger(here, here.like(0)), kKey) != key;
                return (here >= 0) & isOther;
            },
            [&] { position.set(get(position.get(), kNextInBucket)); });
        return position.get();
    }

private:
    static Term indexOf(Term position, KeyWord word) { return position * kKeyWords + static_cast<int>(word); }

    Cells words;
    Term capacity;
};

std::optional<Term> knownPosition(const HeapObject& map, const Symbolic& key) {
    const Pool& pool = *rootOf(map.pool);
    if (!pool.isByIndex || !key.text)
        return std::nullopt;
    const auto found = std::ranges::find(pool.keys, key.text);
    map.handle.cx->shortcuts.skipsBranches = true;
    return map.handle.like(found == pool.keys.end() ? -1 : static_cast<int>(found - pool.keys.begin()));
}

// Leaves the chains broken. Returns the new length.
Term squeeze(const HeapObject& map) {
    const Table table(map);
    const Cells cells = map.cells();
    const Var kept(map.handle.like(0));
    countTo(map.length(), [&](Term position) {
        const Term key = table.get(position, kKey);
        const Term to = kept.get();
        table.set(to, kKey, key);
        cells.store(to, cells.load(position));
        kept.set(select(key == 0, to, to + 1));
    });
    map.set(Part::Length, kept.get());
    return kept.get();
}

void makeRoom(const HeapObject& map) {
    const Cells keys = map.keys();
    const Term capacity = map.get(Part::Capacity);
    const Term count = rootOf(map.pool)->hasHoles ? squeeze(map) : capacity;
    when(count * 2 > capacity, [&] { map.grow(capacity * kGrowth, true); });
    Table(map).fillFrom(keys, count);
}

} // namespace

HeapObject allocateMap(Context& cx, Pool& pool, std::span<const Term> keys, Ref keeper) {
    const Term capacity = wholeTerm(cx, capacityForKeys(keys.size()));
    const HeapObject map = HeapObject::allocate(pool, wholeTerm(cx, keys.size()), capacity, keeper);
    const Table table(map, capacity);
    table.clear();
    for (size_t i = 0; i < keys.size(); ++i)
        table.link(wholeTerm(cx, i), keys[i]);
    return map;
}

Term findKey(const HeapObject& map, const Symbolic& key) {
    if (const std::optional<Term> known = knownPosition(map, key))
        return *known;
    Context& cx = *map.handle.cx;
    Lookup wanted{cx.draft.valueNumber(map.handle.ref), cx.draft.valueNumber(key.ref), kNoRef};
    for (const Lookup& earlier : cx.heap.lookups)
        if (earlier.map == wanted.map && earlier.key == wanted.key && cx.draft.isVisible(earlier.position))
            return {cx, earlier.position};
    wanted.position = Table(map).find({cx, key.ref}).ref;
    return {cx, cx.heap.lookups.emplace_back(wanted).position};
}

Term findOrAddKey(const HeapObject& map, const Symbolic& key) {
    Context& cx = *map.handle.cx;
    if (const std::optional<Term> known = knownPosition(map, key); known && known->known() != UINT64_MAX)
        return *known;
    forgetLength(cx, map.pool);
    const Var position(findKey(map, key));
    cx.heap.lookups.clear();
    when(position.get() < 0, [&] {
        const Term capacity = map.get(Part::Capacity);
        whenSeldom(map.length() == capacity, [&] { makeRoom(map); });
        const Term count = map.length();
        Table(map).link(count, {cx, key.ref});
        map.set(Part::Length, count + 1);
        position.set(count);
    });
    return position.get();
}

void removeKey(const HeapObject& map, const Symbolic& key) {
    Context& cx = *map.handle.cx;
    allowHoles(cx, map.pool);
    const Term position = findKey(map, key);
    cx.heap.lookups.clear();
    when(position >= 0, [&] {
        const Table table(map);
        table.set(position, kKey, position.like(0));
        table.set(position.like(0), kHoles, table.holes() + 1);
    });
}

Term countOfKeys(const HeapObject& map) {
    const Term entries = map.length();
    return rootOf(map.pool)->hasHoles ? entries - Table(map).holes() : entries;
}

void closeHoles(const HeapObject& map) {
    if (!rootOf(map.pool)->hasHoles)
        return;
    map.handle.cx->heap.lookups.clear();
    when(Table(map).holes() > 0, [&] {
        const Term count = squeeze(map);
        Table(map).fillFrom(map.keys(), count);
    });
}

Term keyAt(const Cells& keys, Term position) {
    return keys.loadWhole(position * kKeyWords);
}

} // namespace ash::kernel
