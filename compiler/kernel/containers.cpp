#include "compiler/kernel/containers.h"

#include "compiler/kernel/heap_maps.h"
#include "compiler/kernel/merge.h"
#include "compiler/kernel/numbers.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/storing.h"

#include <algorithm>

namespace ash::kernel {

namespace {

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

} // namespace

bool canChange(Context& cx, const Symbolic& container) {
    if (container.outer && cx.sharesNewArrays)
        throw NeedsIdentity{};
    if (container.outer)
        cx.refuse("a change to an array or map that was made outside the function",
                  "change a copy made inside it, or yield the value and store it afterwards");
    else if (container.isLocal() && cx.objectOf(container).readOnly)
        insistOnIdentity(cx);
    else
        return !container.isRefused();
    return false;
}

bool isWorthChoosing(Context& cx, const Symbolic& local, size_t mostChoices) {
    const std::vector<Symbolic>& items = cx.objectOf(local).items;
    const auto isCheap = [&](const Symbolic& item) {
        return !item.isLocal() ||
               (cx.approach.allowsCopies && cx.objectOf(item).kind != Object::Kind::Buffer);
    };
    return (items.size() <= mostChoices && std::ranges::all_of(items, isCheap)) || !canStore(cx, local);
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

Symbolic fromHeapOrOuter(Context& cx, const Symbolic& container, const std::function<Symbolic()>& fromHeap,
                         const std::function<Symbolic(const Symbolic& outer)>& fromOuter) {
    if (!container.pool || !container.outer)
        return container.pool ? fromHeap() : fromOuter(container);
    Contents found;
    const auto asWord = [&](const Symbolic& value) {
        if (!cx.reachable)
            return wholeTerm(cx, 0);
        found = unite(cx, found, value.contents());
        return Term(cx, wordOf(cx, value));
    };
    Symbolic outer = container;
    outer.pool = nullptr;
    const Term word = either(
        isOnHeap({cx, container.ref}, container.contents()), [&] { return asWord(fromHeap()); },
        [&] { return asWord(fromOuter(outer)); });
    return found.types == 0 ? cx.fail() : fromWord(cx, word.ref, found.types, found.outer, found.pool);
}

Ref lengthOf(Context& cx, const Symbolic& given) {
    const Symbolic array = current(cx, given);
    if (array.isRefused())
        return cx.emit(Op::Sample);
    if (array.isLocal()) {
        const Object& object = cx.objectOf(array);
        return object.kind == Object::Kind::Buffer ? object.items[0].ref : cx.whole(object.items.size());
    }
    if (!array.pool)
        return outerLength(cx, array);
    return either(
               isOnHeap({cx, array.ref}, array.contents()), [&] { return HeapObject(cx, array).length(); },
               [&] { return Term(cx, outerLength(cx, array)); })
        .ref;
}

Symbolic elementOf(Context& cx, const Symbolic& given, Ref index) {
    if (given.isRefused() || !cx.reachable)
        return Symbolic::refused();
    const std::optional<uint64_t> fixed = cx.draft.bitsOf(index);
    if (given.isLocal() && cx.objectOf(given).kind == Object::Kind::Tuple) {
        if (fixed)
            return cx.objectOf(given).items[*fixed];
        if (isWorthChoosing(cx, given, kMostChoices))
            return chooseItem(cx, given.object,
                              [&](size_t i) { return cx.emit(Op::Equal, index, cx.whole(i)); });
        moveToMemory(cx, given);
    }
    const Symbolic array = current(cx, given);
    if (array.isLocal())
        return fromCell(Cells{cx.objectOf(array).storage}.load({cx, index}), cx.objectOf(array).holds);
    const auto fromHeap = [&] {
        const Term cell = HeapObject(cx, array).cells().load({cx, index});
        return fromCell(cell, contentsAt(cx, array.pool, fixed));
    };
    return fromHeapOrOuter(cx, array, fromHeap,
                           [&](const Symbolic& outer) { return outerElement(cx, outer, index); });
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
        return fieldOf(cx, source, key);
    const Ref number = toNumber(cx, key);
    return elementOf(cx, source, positionBelow(cx, number, lengthOf(cx, source)));
}

void setIndex(Context& cx, const Symbolic& container, const Symbolic& key, const Symbolic& value) {
    const Symbolic target = narrowForKey(cx, container, key);
    if (!canChange(cx, target))
        return;
    if (target.types == kMaps)
        return setField(cx, target, key, value);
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
    return container.types == kMaps ? listOf(cx, container, Field::Kind::Keys, false) : container;
}

Symbolic length(Context& cx, const Symbolic& value) {
    const Symbolic container = narrowToContainer(cx, value);
    if (container.types == kContainers)
        return cx.refuse("`len` of a value that is an array for some samples and a map for others",
                         "give it one type");
    cx.shortcuts.skipsBranches |= container.types == kMaps && (container.isLocal() || container.pool);
    if (container.types == kMaps && !container.isLocal())
        return fromHeapOrOuter(
            cx, container,
            [&] { return Symbolic::number(toReal(countOfKeys(HeapObject(cx, container))).ref); },
            [&](const Symbolic& outer) { return outerField(cx, outer, {Field::Kind::Count}); });
    return Symbolic::number(cx.emit(Op::ToReal, lengthOf(cx, container)));
}

} // namespace ash::kernel
