#include "compiler/kernel/containers.h"

#include "compiler/kernel/merge.h"
#include "compiler/kernel/numbers.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"

#include <algorithm>

namespace ash::kernel {

namespace {

// Past this, choosing among a Tuple's numbers costs more than a load.
constexpr size_t kMostChoices = 4;
constexpr size_t kLongestGrowingTuple = 64;

Symbolic narrowToContainer(Context& cx, const Symbolic& value) {
    constexpr const char* kWhat = "looking into a string";
    constexpr const char* kAdvice = "take it apart before the call";
    if (value.types == kStrings)
        return cx.refuse(kWhat, kAdvice);
    if (value.mayBe(kStrings))
        cx.leaveToHost(kWhat, kAdvice);
    return narrow(cx, value, kContainers);
}

// The container as an array or else as a map, by what the key allows.
Symbolic narrowForKey(Context& cx, const Symbolic& container, const Symbolic& key) {
    const TypeSet allowed =
        (key.mayBe(kStrings) ? kMaps : 0) | (key.mayBe(kNumbers | kBooleans) ? kArrays : 0);
    const Symbolic narrowed = narrow(cx, container, allowed);
    if (narrowed.types == kContainers)
        return cx.refuse("indexing a value that is an array for some samples and a map for others",
                         "give it one type");
    return narrowed;
}

Symbolic keyOf(Context& cx, const Symbolic& key) {
    return key.isComputedString() ? refuseComputedString(cx) : narrow(cx, key, kStrings);
}

Ref isKey(Context& cx, const Symbolic& key, String* text) {
    return areEqual(cx, key, constantValue(cx, Value(text)));
}

// The object to change, or null after noting why it cannot be.
Object* objectToChange(Context& cx, const Symbolic& container) {
    if (container.isRefused())
        return nullptr;
    if (!container.isLocal())
        cx.refuse("a change to an array or map that was made outside the function",
                  "change a copy made inside it, or yield the value and store it afterwards");
    else if (cx.objectOf(container).readOnly)
        cx.refuse("a change to an array or map that, on some paths, has another name or was made outside",
                  "copy it first, as with `slice(a, 0, len(a))`");
    else
        return &cx.objectOf(container);
    return nullptr;
}

// Whether a Buffer made of the array could hold the value too.
bool canShareBuffer(Context& cx, const Symbolic& value, const Symbolic& array) {
    const bool numbers = elementTypes(cx, array) == kNumbers;
    return numbers ? value.types == kNumbers : !value.mayBe(kNumbers) && !value.isLocal();
}

Symbolic chooseItem(Context& cx, uint32_t object, const std::function<Ref(size_t)>& test) {
    return choose(cx, cx.state.objects[object].items.size(), test,
                  [&](size_t i) { return cx.state.objects[object].items[i]; });
}

void replaceItem(Context& cx, uint32_t object, const std::function<Ref(size_t)>& test,
                 const Symbolic& value) {
    choose(cx, cx.state.objects[object].items.size(), test, [&](size_t i) {
        cx.state.objects[object].items[i] = value;
        return Symbolic{};
    });
}

Symbolic fieldOf(Context& cx, const Symbolic& map, const Symbolic& key) {
    if (key.isRefused())
        return key;
    if (!map.isLocal()) {
        const Symbolic found = outerLookup(cx, map, key);
        return found.types == kAbsent ? cx.fail() : narrow(cx, found, kAnything);
    }
    const std::vector<String*> keys = cx.objectOf(map).keys;
    if (!key.text) {
        const Symbolic item = chooseItem(cx, map.object, [&](size_t i) { return isKey(cx, key, keys[i]); });
        cx.foundKeys[{key.ref, keys}] = cx.emit(Op::Sample);
        return item;
    }
    const auto slot = static_cast<size_t>(std::ranges::find(keys, key.text) - keys.begin());
    return slot < keys.size() ? cx.objectOf(map).items[slot] : cx.failOnType();
}

void setField(Context& cx, const Symbolic& map, const Symbolic& key, const Symbolic& value) {
    Object& record = cx.objectOf(map);
    if (key.text) {
        const auto slot = static_cast<size_t>(std::ranges::find(record.keys, key.text) - record.keys.begin());
        if (slot == record.keys.size()) {
            record.keys.push_back(key.text);
            record.items.emplace_back();
        }
        record.items[slot] = value;
    } else if (!key.isRefused()) {
        constexpr const char* kWhat = "a local map whose keys come from data";
        constexpr const char* kAdvice = "write out all its keys where it is made";
        const std::vector<String*> keys = record.keys;
        if (keys.empty())
            return void(cx.refuse(kWhat, kAdvice));
        const auto found = cx.foundKeys.find({key.ref, keys});
        if (found == cx.foundKeys.end() || !cx.draft.isVisible(found->second))
            cx.leaveToHost(kWhat, kAdvice);
        replaceItem(cx, map.object, [&](size_t i) { return isKey(cx, key, keys[i]); }, value);
    }
}

void setElement(Context& cx, const Symbolic& array, Ref index, const Symbolic& value) {
    Object& object = cx.objectOf(array);
    if (object.kind == Object::Kind::Tuple) {
        if (const std::optional<uint64_t> fixed = cx.draft.bitsOf(index))
            return void(object.items[*fixed] = value);
        if (object.items.size() <= kMostChoices || !canShareBuffer(cx, value, array) ||
            !moveToMemory(cx, object))
            return replaceItem(
                cx, array.object, [&](size_t i) { return cx.emit(Op::Equal, index, cx.whole(i)); }, value);
    }
    cx.emit(Op::Store, object.storage, index, toStored(cx, object, value));
}

} // namespace

Ref lengthOf(Context& cx, const Symbolic& array) {
    if (array.isRefused())
        return cx.emit(Op::Sample);
    if (!array.isLocal())
        return outerLength(cx, array);
    const Object& object = cx.objectOf(array);
    return object.kind == Object::Kind::Buffer ? object.items[0].ref : cx.whole(object.items.size());
}

Symbolic elementOf(Context& cx, const Symbolic& array, Ref index) {
    if (array.isRefused() || !cx.reachable)
        return Symbolic::refused();
    if (!array.isLocal())
        return outerElement(cx, array, index);
    Object& object = cx.objectOf(array);
    if (object.kind == Object::Kind::Tuple) {
        if (const std::optional<uint64_t> fixed = cx.draft.bitsOf(index))
            return object.items[*fixed];
        if (object.items.size() <= kMostChoices || !moveToMemory(cx, object))
            return chooseItem(cx, array.object,
                              [&](size_t i) { return cx.emit(Op::Equal, index, cx.whole(i)); });
    }
    return fromStored(cx, object, cx.emit(Op::Load, object.storage, index));
}

Ref positionBelow(Context& cx, Ref number, Ref end) {
    const Ref notNegative = cx.emit(Op::AtMost, cx.real(0), number);
    const Ref below = cx.emit(Op::Less, number, cx.emit(Op::ToReal, end));
    // No index is within an empty array. The path must end now, since callers index Tuples by constants.
    const bool never = cx.draft.bitsOf(notNegative) == 0 || cx.draft.bitsOf(end) == 0;
    cx.require(never ? cx.draft.truth(false) : cx.emit(Op::And, notNegative, below));
    requireNoFraction(cx, number);
    return cx.emit(Op::ToWhole, number);
}

Symbolic getIndex(Context& cx, const Symbolic& container, const Symbolic& key) {
    const Symbolic source = narrowForKey(cx, narrowToContainer(cx, container), key);
    if (source.isRefused())
        return source;
    if (source.types == kMaps)
        return fieldOf(cx, source, keyOf(cx, key));
    const Ref number = toNumber(cx, key);
    return elementOf(cx, source, positionBelow(cx, number, lengthOf(cx, source)));
}

void setIndex(Context& cx, const Symbolic& container, const Symbolic& key, const Symbolic& value) {
    const Symbolic target = narrowForKey(cx, container, key);
    if (!objectToChange(cx, target))
        return;
    if (target.types == kMaps)
        return setField(cx, target, keyOf(cx, key), value);
    const Ref number = toNumber(cx, key);
    const Ref index = positionBelow(cx, number, lengthOf(cx, target));
    if (cx.reachable)
        setElement(cx, target, index, value);
}

Symbolic sequenceOf(Context& cx, const Symbolic& source) {
    const Symbolic container = narrowToContainer(cx, source);
    if (container.types == kContainers)
        return cx.refuse("`each` over a value that is an array for some samples and a map for others",
                         "give it one type");
    return container.types == kMaps ? listOf(cx, container, Field::Kind::Keys) : container;
}

Symbolic length(Context& cx, const Symbolic& value) {
    const Symbolic container = narrowToContainer(cx, value);
    if (container.types == kContainers)
        return cx.refuse("`len` of a value that is an array for some samples and a map for others",
                         "give it one type");
    if (container.types == kMaps && !container.isLocal())
        return outerField(cx, container, {Field::Kind::Count});
    cx.shortcuts.skipsBranches |= container.types == kMaps;
    return Symbolic::number(cx.emit(Op::ToReal, lengthOf(cx, container)));
}

Symbolic pushElement(Context& cx, const Symbolic& array, const Symbolic& value) {
    const Symbolic target = narrow(cx, array, kArrays);
    Object* object = objectToChange(cx, target);
    if (!object)
        return Symbolic::refused();
    if (object->kind == Object::Kind::Tuple) {
        ++cx.tupleUses;
        // A Buffer cannot mix numbers with other things, so a Tuple with such an item could never become one.
        // Make it a Buffer of numbers now, and leave the other types to the host.
        const bool isMixed = value.mayBe(kNumbers) && value.types != kNumbers &&
                             !value.mayBe(kBooleans | kContainers | kFunctions) &&
                             (elementTypes(cx, target) & ~kNumbers) == 0;
        const bool tooLong =
            object->items.size() >= kLongestGrowingTuple && canShareBuffer(cx, value, target);
        if (!(isMixed || tooLong) || !moveToMemory(cx, *object)) {
            object->items.push_back(value);
            return target;
        }
    }
    const Ref index = object->items[0].ref;
    object->items[0].ref = cx.emit(Op::Add, index, cx.whole(1));
    cx.draft.reserve(object->storage, object->items[0].ref);
    cx.emit(Op::Store, object->storage, index, toStored(cx, *object, value));
    return target;
}

Symbolic popElement(Context& cx, const Symbolic& array) {
    const Symbolic target = narrow(cx, array, kArrays);
    Object* object = objectToChange(cx, target);
    if (object)
        cx.require(cx.emit(Op::Less, cx.whole(0), lengthOf(cx, target)));
    if (!object || !cx.reachable)
        return Symbolic::refused();
    if (object->kind == Object::Kind::Tuple) {
        const Symbolic last = object->items.back();
        object->items.pop_back();
        return last;
    }
    object->items[0].ref = cx.emit(Op::Subtract, object->items[0].ref, cx.whole(1));
    return fromStored(cx, *object, cx.emit(Op::Load, object->storage, object->items[0].ref));
}

Symbolic hasKey(Context& cx, const Symbolic& map, const Symbolic& key) {
    const Symbolic source = narrow(cx, map, kMaps);
    const Symbolic text = keyOf(cx, key);
    if (source.isRefused() || text.isRefused())
        return Symbolic::refused();
    if (!source.isLocal()) {
        const Symbolic found = outerLookup(cx, source, text);
        if (!found.mayBe(kAbsent) || !found.mayBe(kAnything))
            return Symbolic::boolean(cx.draft.truth(found.mayBe(kAnything)));
        return Symbolic::boolean(cx.emit(Op::Not, hasType(cx, found.ref, kAbsent)));
    }
    cx.shortcuts.skipsBranches = true;
    Ref found = cx.draft.truth(false);
    for (String* candidate : cx.objectOf(source).keys)
        found = cx.emit(Op::Or, found, isKey(cx, text, candidate));
    return Symbolic::boolean(found);
}

Symbolic listOf(Context& cx, const Symbolic& map, Field::Kind which) {
    const Symbolic source = narrow(cx, map, kMaps);
    if (source.isRefused())
        return source;
    if (!source.isLocal()) {
        cx.sharesNewArrays = true;
        return outerField(cx, source, {which});
    }
    cx.shortcuts.skipsBranches = true;
    Object list{.items = cx.objectOf(source).items};
    for (size_t i = 0; which == Field::Kind::Keys && i < list.items.size(); ++i)
        list.items[i] = constantValue(cx, Value(cx.objectOf(source).keys[i]));
    return cx.newLocal(std::move(list));
}

} // namespace ash::kernel
