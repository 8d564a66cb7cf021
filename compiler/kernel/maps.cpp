// Maps: Records, those on the heap, and outer ones.
#include "compiler/kernel/containers.h"
#include "compiler/kernel/heap_maps.h"
#include "compiler/kernel/numbers.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/storing.h"

#include <algorithm>

namespace ash::kernel {

namespace {

// Past this, comparing a key with each of a Record's costs more than a hash table.
constexpr size_t kMostKeyChoices = 16;

Symbolic keyOf(Context& cx, const Symbolic& key) {
    return key.isComputedString() ? refuseComputedString(cx) : narrow(cx, key, kStrings);
}

Ref isKey(Context& cx, const Symbolic& key, String* text) {
    return areEqual(cx, key, constantValue(cx, Value(text)));
}

size_t slotOf(const Object& record, String* key) {
    return static_cast<size_t>(std::ranges::find(record.keys, key) - record.keys.begin());
}

Symbolic fieldOnHeap(Context& cx, const Symbolic& map, const Symbolic& key) {
    const HeapObject object(cx, map);
    const Term position = findKey(object, key);
    require(position >= 0);
    if (!cx.reachable)
        return Symbolic::refused();
    const Term cell = object.cells().load(position);
    return fromCell(cell, contentsAt(cx, map.pool, position.known()));
}

Symbolic outerFieldOf(Context& cx, const Symbolic& map, const Symbolic& key) {
    const Symbolic found = outerLookup(cx, map, key);
    return found.types == kAbsent ? cx.fail() : narrow(cx, found, kAnything);
}

// Whether storing under a computed key can stay a choice among the Record's items, as it adds none.
bool wasFound(Context& cx, const Symbolic& record, const Symbolic& key) {
    const auto found = cx.foundKeys.find({cx.draft.valueNumber(key.ref), cx.objectOf(record).keys});
    return found != cx.foundKeys.end() && cx.draft.isVisible(found->second);
}

Symbolic hasOuterKey(Context& cx, const Symbolic& map, const Symbolic& key) {
    const Symbolic found = outerLookup(cx, map, key);
    if (!found.mayBe(kAbsent) || !found.mayBe(kAnything))
        return Symbolic::boolean(cx.draft.truth(found.mayBe(kAnything)));
    return Symbolic::boolean(cx.emit(Op::Not, hasType(cx, found.ref, kAbsent)));
}

Symbolic listOfRecord(Context& cx, const Object& record, Field::Kind which) {
    Object list{.items = record.items};
    for (size_t i = 0; which == Field::Kind::Keys && i < list.items.size(); ++i)
        list.items[i] = constantValue(cx, Value(record.keys[i]));
    return cx.newLocal(std::move(list));
}

Symbolic entryOnHeap(Context& cx, const Symbolic& map, Field::Kind which, Term position) {
    const HeapObject object(cx, map);
    const std::optional<uint64_t> fixed = position.known();
    if (which == Field::Kind::Values) {
        const Term cell = object.cells().load(position);
        return fromCell(cell, contentsAt(cx, map.pool, fixed));
    }
    return fixed && *fixed < object.pool->keys.size()
               ? constantValue(cx, Value(object.pool->keys[*fixed]))
               : fromWord(cx, keyAt(object.keys(), position).ref, kStrings, nullptr);
}

} // namespace

Symbolic fieldOf(Context& cx, const Symbolic& given, const Symbolic& anyKey) {
    const Symbolic key = keyOf(cx, anyKey);
    if (key.isRefused())
        return key;
    if (given.isLocal() && key.text) {
        const Object& record = cx.objectOf(given);
        const size_t slot = slotOf(record, key.text);
        return slot < record.keys.size() ? record.items[slot] : cx.failOnType();
    }
    if (given.isLocal() && isWorthChoosing(cx, given, kMostKeyChoices)) {
        const std::vector<String*> keys = cx.objectOf(given).keys;
        const Symbolic item = chooseItem(cx, given.object, [&](size_t i) { return isKey(cx, key, keys[i]); });
        cx.foundKeys[{cx.draft.valueNumber(key.ref), keys}] = cx.emit(Op::Sample);
        return item;
    }
    const Symbolic map = storable(cx, given);
    return fromHeapOrOuter(
        cx, map, [&] { return fieldOnHeap(cx, map, key); },
        [&](const Symbolic& outer) { return outerFieldOf(cx, outer, key); });
}

void setField(Context& cx, const Symbolic& map, const Symbolic& anyKey, const Symbolic& value) {
    const Symbolic key = keyOf(cx, anyKey);
    if (key.isRefused())
        return;
    if (map.isLocal() && key.text) {
        Object& record = cx.objectOf(map);
        const size_t slot = slotOf(record, key.text);
        if (slot == record.keys.size()) {
            record.keys.push_back(key.text);
            record.items.emplace_back();
        }
        record.items[slot] = current(cx, value);
    } else if (map.isLocal() && wasFound(cx, map, key)) {
        const std::vector<String*> keys = cx.objectOf(map).keys;
        replaceItem(cx, map.object, [&](size_t i) { return isKey(cx, key, keys[i]); }, value);
    } else if (const Symbolic reference = storable(cx, map); reference.pool) {
        const Symbolic stored = storable(cx, value);
        const HeapObject object(cx, reference);
        const Term position = findOrAddKey(object, key);
        addContents(cx, object.pool, position.known(), stored.contents());
        const Term cell = boxed(cx, stored);
        object.cells().store(position, cell);
    }
}

Symbolic hasKey(Context& cx, const Symbolic& given, const Symbolic& anyKey) {
    const Symbolic map = narrow(cx, given, kMaps);
    const Symbolic key = keyOf(cx, anyKey);
    if (map.isRefused() || key.isRefused())
        return Symbolic::refused();
    if (!map.isLocal())
        return fromHeapOrOuter(
            cx, map, [&] { return Symbolic::boolean((findKey(HeapObject(cx, map), key) >= 0).ref); },
            [&](const Symbolic& outer) { return hasOuterKey(cx, outer, key); });
    cx.shortcuts.skipsBranches = true;
    Ref found = cx.draft.truth(false);
    for (String* candidate : cx.objectOf(map).keys)
        found = cx.emit(Op::Or, found, isKey(cx, key, candidate));
    return Symbolic::boolean(found);
}

Symbolic deleteKey(Context& cx, const Symbolic& given, const Symbolic& anyKey) {
    const Symbolic map = narrow(cx, given, kMaps);
    const Symbolic key = keyOf(cx, anyKey);
    if (!canChange(cx, map) || key.isRefused())
        return Symbolic::refused();
    if (map.isLocal() && key.text) {
        Object& record = cx.objectOf(map);
        if (const size_t slot = slotOf(record, key.text); slot < record.keys.size()) {
            record.keys.erase(record.keys.begin() + static_cast<ptrdiff_t>(slot));
            record.items.erase(record.items.begin() + static_cast<ptrdiff_t>(slot));
        }
        return map;
    }
    const Symbolic reference = storable(cx, map);
    if (!reference.pool)
        return Symbolic::refused();
    removeKey(HeapObject(cx, reference), key);
    return reference;
}

Symbolic copyOfOuterMap(Context& cx, const Symbolic& map) {
    Pool& pool = newPool(cx, kMaps, cx.whole(0));
    forgetLength(cx, &pool);
    const HeapObject copy = allocateMap(cx, pool, {}, kNoRef);
    const Symbolic keys = outerField(cx, map, {Field::Kind::Keys});
    const Symbolic values = outerField(cx, map, {Field::Kind::Values});
    loopUp(wholeTerm(cx, 0), {cx, outerLength(cx, keys)}, [&](Term i) {
        const Symbolic key = outerElement(cx, keys, i.ref);
        if (const Symbolic value = outerElement(cx, values, i.ref); cx.reachable)
            setField(cx, copy.reference(Type::Map), key, value);
    });
    return copy.reference(Type::Map);
}

Symbolic listOf(Context& cx, const Symbolic& given, Field::Kind which, bool isExposed) {
    const Symbolic map = narrow(cx, given, kMaps);
    if (map.isRefused())
        return map;
    if (!map.isLocal() && !map.pool && (cx.approach.allowsCopies || !isExposed)) {
        cx.sharesNewArrays |= isExposed;
        return outerField(cx, map, {which});
    }
    cx.shortcuts.skipsBranches |= map.isLocal() || map.pool;
    if (map.isLocal())
        return listOfRecord(cx, cx.objectOf(map), which);
    if (map.pool)
        when(isOnHeap({cx, map.ref}, map.contents()), [&] { closeHoles(HeapObject(cx, map)); });
    const Term count = toWhole({cx, length(cx, map).ref});
    return makeArrayOf(cx, count.ref, [&](Ref position) {
        return fromHeapOrOuter(
            cx, map, [&] { return entryOnHeap(cx, map, which, {cx, position}); },
            [&](const Symbolic& outer) {
                return outerElement(cx, outerField(cx, outer, {which}), position);
            });
    });
}

} // namespace ash::kernel
