#include "compiler/kernel/pools.h"

#include "compiler/kernel/heap.h"

#include <algorithm>
#include <utility>

namespace ash::kernel {

namespace {

// Uniting two pools unites those that their objects refer to. These wait in a list, since a pool may refer to
// itself.
class Unifier {
public:
    explicit Unifier(Context& cx) : cx(cx) {}

    // Whether `into` has widened.
    bool add(Contents& into, const Contents& more) {
        const Contents before = into;
        into.types |= more.types;
        into.outer = cx.outer.unite(into.outer, more.outer);
        if (into.pool && more.pool)
            waiting.emplace_back(into.pool, more.pool);
        into.pool = into.pool ? into.pool : more.pool;
        return into != before;
    }

    void addToSlots(Pool& pool, std::optional<uint64_t> index, const Contents& more) {
        for (size_t i = 0; i < pool.slots.size(); ++i)
            if ((!pool.isByIndex || index.value_or(i) == i) && add(pool.slots[i], more))
                noteWidening(pool);
    }

    Contents anySlot(const Pool& pool) {
        Contents all;
        for (const Contents& slot : pool.slots)
            add(all, slot);
        return all;
    }

    void forgetLength(Pool& pool) {
        if (!pool.length)
            return;
        noteWidening(pool);
        pool.slots = {anySlot(pool)};
        pool.length.reset();
        pool.isByIndex = false;
        pool.keys.clear();
    }

    void allowHoles(Pool& pool) {
        forgetLength(pool);
        if (!std::exchange(pool.hasHoles, true))
            noteWidening(pool);
    }

    void finish() {
        while (!waiting.empty()) {
            Pool* const a = rootOf(waiting.back().first);
            Pool* const b = rootOf(waiting.back().second);
            waiting.pop_back();
            if (a != b)
                a->number < b->number ? merge(*a, *b) : merge(*b, *a);
        }
    }

private:
    void noteWidening(const Pool& pool) {
        cx.heap.oldestWidened = std::min(cx.heap.oldestWidened, pool.number);
    }

    void merge(Pool& older, Pool& younger) {
        if (older.kinds != younger.kinds || older.length != younger.length || older.keys != younger.keys) {
            forgetLength(older);
            forgetLength(younger);
        }
        if ((younger.kinds & ~older.kinds) != 0)
            noteWidening(older);
        older.kinds |= younger.kinds;
        if (younger.hasHoles)
            allowHoles(older);
        for (size_t i = 0; i < younger.slots.size(); ++i)
            addToSlots(older, i, younger.slots[i]);
        noteWidening(younger);
        younger.mergedInto = &older;
        shareStorage(cx, younger.storage, older.storage);
    }

    Context& cx;
    std::vector<std::pair<Pool*, Pool*>> waiting;
};

} // namespace

Pool* rootOf(Pool* pool) {
    while (pool && pool->mergedInto)
        pool = pool->mergedInto;
    return pool;
}

Pool& newPool(Context& cx, TypeSet kind, Ref length, std::vector<String*> keys) {
    const uint64_t count = cx.draft.bitsOf(length).value_or(UINT64_MAX);
    const bool isByIndex = kind == kMaps || count <= kShortArray;
    return cx.heap.pools.emplace_back(Pool{.kinds = kind,
                                           .length = cx.draft.invariant(length),
                                           .isByIndex = isByIndex,
                                           .keys = std::move(keys),
                                           .slots = std::vector<Contents>(isByIndex ? count : 1),
                                           .number = cx.heap.pools.size(),
                                           .storage = newStorage(cx)});
}

Contents unite(Context& cx, const Contents& a, const Contents& b) {
    Unifier unifier(cx);
    Contents both = a;
    unifier.add(both, b);
    unifier.finish();
    both.pool = rootOf(both.pool);
    return both;
}

Contents contentsAt(Context& cx, Pool* pool, std::optional<uint64_t> index) {
    const Pool& root = *rootOf(pool);
    Unifier unifier(cx);
    Contents found =
        root.isByIndex && index && *index < root.slots.size() ? root.slots[*index] : unifier.anySlot(root);
    unifier.finish();
    found.pool = rootOf(found.pool);
    return found;
}

void addContents(Context& cx, Pool* pool, std::optional<uint64_t> index, const Contents& contents) {
    Unifier unifier(cx);
    unifier.addToSlots(*rootOf(pool), index, contents);
    unifier.finish();
}

void forgetLength(Context& cx, Pool* pool) {
    Unifier unifier(cx);
    unifier.forgetLength(*rootOf(pool));
    unifier.finish();
}

void allowHoles(Context& cx, Pool* pool) {
    Unifier unifier(cx);
    unifier.allowHoles(*rootOf(pool));
    unifier.finish();
}

} // namespace ash::kernel
