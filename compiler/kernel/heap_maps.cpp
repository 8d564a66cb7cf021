#include "compiler/kernel/heap_maps.h"

#include <algorithm>

namespace ash::kernel {

namespace {

using Part = HeapObject::Part;

// Samples that run side by side fill their maps at different times, and each waits while another's grows.
constexpr int kGrowth = 4;

// The words that go with a cell. Links are positions within the map, or -1.
enum KeyWord : uint8_t { kKey, kNextInBucket, kFirstInBucket };

// Strings are numbered from 0, so the low bits of a key are a good hash.
class Table {
public:
    explicit Table(const HeapObject& map) : words(map.keys()), capacity(map.get(Part::Capacity)) {}
    Table(const HeapObject& map, Term capacity) : words(map.keys()), capacity(capacity) {}

    Term get(Term position, KeyWord word) const { return words.loadWhole(indexOf(position, word)); }
    void set(Term position, KeyWord word, Term to) const { words.storeWhole(indexOf(position, word), to); }

    void clear() const {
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
        const Term count = map.length();
        whenSeldom(count == map.get(Part::Capacity), [&] {
            const Cells keys = map.keys();
            map.grow(count * kGrowth, true);
            Table(map).fillFrom(keys, count);
        });
        Table(map).link(count, {cx, key.ref});
        map.set(Part::Length, count + 1);
        position.set(count);
    });
    return position.get();
}

void removeKey(const HeapObject& map, const Symbolic& key) {
    forgetLength(*map.handle.cx, map.pool);
    const Term position = findKey(map, key);
    map.handle.cx->heap.lookups.clear();
    when(position >= 0, [&] {
        const Term count = map.length() - 1;
        const Term gap = map.get(Part::Start) + position;
        copyCells(*map.pool, gap + 1, gap, count - position, true);
        map.set(Part::Length, count);
        Table(map).fillFrom(map.keys(), count);
    });
}

Term keyAt(const Cells& keys, Term position) {
    return keys.loadWhole(position * kKeyWords);
}

} // namespace ash::kernel
