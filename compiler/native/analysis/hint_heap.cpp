#include "compiler/native/analysis/hint_heap.h"

namespace ash {

HintHeap::HintHeap() : groups(2), parents{0, kOpaqueGroup} {
    ObjectGroup& opaque = groups[kOpaqueGroup];
    opaque.elements = opaque.entries = unknown();
    opaque.irregular = opaque.opaque = true;
}

uint32_t HintHeap::find(uint32_t group) {
    while (parents[group] != group)
        group = parents[group] = parents[parents[group]];
    return group;
}

Guess HintHeap::madeAt(const void* place, TypeSet types) {
    const auto [entry, isNew] = byPlace.try_emplace(place, static_cast<uint32_t>(groups.size()));
    if (isNew) {
        groups.emplace_back();
        parents.push_back(entry->second);
    }
    return {types, entry->second};
}

void HintHeap::joinLater(Guess& into, Guess from) {
    changed = changed || (from.types & ~into.types) != 0 || (into.group == 0 && from.group != 0);
    into.types |= from.types;
    if (into.group == 0)
        into.group = from.group;
    else if (from.group != 0 && from.group != into.group)
        toMerge.emplace_back(into.group, from.group);
}

void HintHeap::join(Guess& into, Guess from) {
    joinLater(into, from);
    while (!toMerge.empty()) {
        const uint32_t first = find(toMerge.back().first);
        const uint32_t second = find(toMerge.back().second);
        toMerge.pop_back();
        if (first != second)
            merge(std::min(first, second), std::max(first, second));
    }
}

void HintHeap::merge(uint32_t kept, uint32_t other) {
    changed = true;
    parents[other] = kept;
    ObjectGroup& into = groups[kept];
    const ObjectGroup& from = groups[other];
    joinLater(into.elements, from.elements);
    joinLater(into.entries, from.entries);
    for (const auto& [key, value] : from.fields)
        joinLater(into.fields[key], value);
    into.functions.insert(into.functions.end(), from.functions.begin(), from.functions.end());
    into.irregular =
        into.irregular || from.irregular || (into.shape() && from.shape() && into.shape() != from.shape());
    into.literal = into.shape() ? into.literal : from.literal;
}

Guess HintHeap::elementsOf(Guess container) {
    return container.types & kArrays ? groupOf(container).elements : Guess{};
}

Guess HintHeap::fieldOf(Guess container, const String* key) {
    if (!(container.types & kMaps))
        return {};
    const ObjectGroup& group = groupOf(container);
    const auto field = group.fields.find(key);
    return field == group.fields.end() ? group.entries : either(group.entries, field->second);
}

Guess HintHeap::valuesOf(Guess container) {
    if (!(container.types & kMaps))
        return {};
    ObjectGroup& group = groupOf(container);
    Guess value = group.entries;
    std::vector<Guess> fields;
    fields.reserve(group.fields.size());
    for (const auto& [key, field] : group.fields)
        fields.push_back(field);
    for (const Guess field : fields)
        value = either(value, field);
    return value;
}

void HintHeap::storeElement(Guess container, Guess value) {
    if (container.types & kArrays)
        join(groupOf(container).elements, value);
}

void HintHeap::storeField(Guess container, String* key, Guess value) {
    if (!(container.types & kMaps))
        return;
    KeyTable* shape = groupOf(container).shape();
    if (!shape || slotOf(shape, key) == KeyTable::kAbsent)
        makeIrregular(container);
    join(groupOf(container).fields[key], value);
}

void HintHeap::storeEntry(Guess container, Guess value) {
    makeIrregular(container);
    if (container.types & kMaps)
        join(groupOf(container).entries, value);
}

void HintHeap::makeIrregular(Guess container) {
    if (container.types & kMaps)
        groupOf(container).irregular = true;
}

Guess HintHeap::either(Guess first, Guess second) {
    const Guess both{static_cast<TypeSet>(first.types | second.types),
                     first.group != 0 ? first.group : second.group};
    Guess scratch = both;
    join(scratch, second);
    return both;
}

uint32_t slotOf(KeyTable* shape, const String* key) {
    for (uint32_t slot = 0; slot < shape->used; ++slot)
        if (shape->keys()[slot] == key)
            return slot;
    return KeyTable::kAbsent;
}

} // namespace ash
