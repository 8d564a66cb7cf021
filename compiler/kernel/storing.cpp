#include "compiler/kernel/storing.h"

#include "compiler/kernel/heap_maps.h"
#include "compiler/kernel/merge.h"
#include "compiler/kernel/numbers.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"

#include <algorithm>

namespace ash::kernel {

namespace {

// Of objects that the code itself nests, without a loop. It bounds the recursion of all that stores them.
constexpr size_t kDeepestNesting = 256;

constexpr size_t kNamesPerStep = 32;

bool canStoreAll(Context& cx, std::span<const Symbolic> values, std::set<uint32_t>& seen, size_t depth = 0) {
    if (depth > kDeepestNesting)
        throw TooLarge{};
    return std::ranges::all_of(values, [&](const Symbolic& value) {
        if (!value.isLocal())
            return !value.isComputedString();
        const Object& object = cx.objectOf(value);
        if (object.kind == Object::Kind::Closure || (object.readOnly && !cx.approach.allowsCopies))
            return false;
        return !seen.insert(value.object).second || canStoreAll(cx, object.items, seen, depth + 1);
    });
}

HeapObject allocateFor(Context& cx, const Object& object, Ref keeper) {
    if (object.kind == Object::Kind::Record) {
        std::vector<Term> keys;
        keys.reserve(object.keys.size());
        for (String* key : object.keys)
            keys.emplace_back(cx, constantValue(cx, Value(key)).ref);
        return allocateMap(cx, newPool(cx, kMaps, cx.whole(keys.size()), object.keys), keys, keeper);
    }
    const Term length(cx, object.kind == Object::Kind::Buffer ? object.items[0].ref
                                                              : cx.whole(object.items.size()));
    return HeapObject::allocate(newPool(cx, kArrays, length.ref), length, length, keeper);
}

// Its names are replaced first, since it may hold itself.
Symbolic moveToHeap(Context& cx, const Symbolic& value, Ref keeper) {
    if (!value.isLocal())
        return value.isRefused() ? Symbolic::number(strictNumber(cx, value)) : value;
    const Object object = cx.objectOf(value);
    if (object.kind == Object::Kind::Moved)
        return object.items[0];
    if (object.readOnly)
        throw NeedsIdentity{};
    const HeapObject moved = allocateFor(cx, object, keeper);
    const Symbolic reference = moved.reference(value.types == kMaps ? Type::Map : Type::Array);
    cx.objectOf(value) = {.kind = Object::Kind::Moved, .items = {reference}};
    const std::vector<Symbolic*> names = allValues(cx.state);
    cx.steps += names.size() / kNamesPerStep;
    for (Symbolic* name : names)
        if (name->isLocal() && name->object == value.object)
            *name = reference;

    const Cells cells = moved.cells();
    if (object.kind == Object::Kind::Buffer) {
        addContents(cx, moved.pool, std::nullopt, object.holds);
        countTo({cx, object.items[0].ref}, [&](Term i) {
            const Term cell = Cells{object.storage}.load(i);
            cells.store(i, object.holds.types == kNumbers ? boxed(cx, Symbolic::number(cell.ref)) : cell);
        });
        return reference;
    }
    for (size_t i = 0; i < object.items.size(); ++i) {
        const Symbolic item = moveToHeap(cx, object.items[i], keeper);
        addContents(cx, moved.pool, i, item.contents());
        cells.store(wholeTerm(cx, i), boxed(cx, item));
    }
    return reference;
}

} // namespace

Symbolic current(Context& cx, const Symbolic& value) {
    return value.isLocal() && cx.objectOf(value).kind == Object::Kind::Moved ? cx.objectOf(value).items[0]
                                                                             : value;
}

bool canStore(Context& cx, const Symbolic& value) {
    std::set<uint32_t> seen;
    return canStoreAll(cx, {&value, 1}, seen);
}

Symbolic storable(Context& cx, const Symbolic& value, Ref keeper) {
    if (canStore(cx, value))
        return moveToHeap(cx, value, keeper);
    return moveToHeap(cx, value.isComputedString() ? refuseComputedString(cx) : refuseUnstorable(cx), keeper);
}

bool moveToMemory(Context& cx, const Symbolic& array) {
    if (!array.isLocal() || cx.objectOf(array).kind != Object::Kind::Tuple)
        return true;
    std::vector<Symbolic> items = cx.objectOf(array).items;
    if (std::set<uint32_t> seen; !canStoreAll(cx, items, seen))
        return false;
    Contents holds;
    for (Symbolic& item : items) {
        item = moveToHeap(cx, item, kNoRef);
        holds = unite(cx, holds, item.contents());
    }
    if (cx.objectOf(array).kind == Object::Kind::Moved)
        return true;
    Object buffer = newBuffer(cx, cx.whole(items.size()));
    buffer.holds = holds;
    buffer.readOnly = cx.objectOf(array).readOnly;
    for (size_t i = 0; i < items.size(); ++i)
        Cells{buffer.storage}.store(wholeTerm(cx, i), storedIn(cx, buffer, items[i]));
    cx.objectOf(array) = std::move(buffer);
    return true;
}

void admit(Context& cx, Object& buffer, const Contents& contents) {
    const Contents held = buffer.holds;
    buffer.holds = unite(cx, held, contents);
    if (held.types != kNumbers || buffer.holds.types == kNumbers)
        return;
    const Cells cells{buffer.storage};
    countTo({cx, buffer.items[0].ref},
            [&](Term i) { cells.store(i, boxed(cx, Symbolic::number(cells.load(i).ref))); });
}

Term boxed(Context& cx, const Symbolic& value) {
    return Term(cx, wordOf(cx, value)).apply(Op::FromBits);
}

Term storedIn(Context& cx, Object& buffer, const Symbolic& value) {
    admit(cx, buffer, value.contents());
    return buffer.holds.types == kNumbers ? Term(cx, value.ref) : boxed(cx, value);
}

Symbolic fromCell(Term cell, const Contents& contents) {
    Context& cx = *cell.cx;
    if (contents.types == 0)
        return cx.fail(); // only empty arrays lead here
    if (contents.types == kNumbers)
        return Symbolic::number(cell.ref);
    return fromWord(cx, cell.apply(Op::BitsOf).ref, contents.types, contents.outer, contents.pool);
}

Symbolic insistOnIdentity(Context& cx) {
    if (cx.approach.allowsCopies)
        throw NeedsIdentity{};
    return cx.refuse("a lambda made here, or an array or map with one, that has two names on only some paths",
                     "choose between the lambdas where they are called");
}

Symbolic refuseUnstorable(Context& cx) {
    return cx.refuse("a lambda or string made here, inside an array or map whose length or keys vary",
                     "make it before the call, or keep the numbers that it is made from");
}

} // namespace ash::kernel
