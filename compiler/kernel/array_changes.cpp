// Changes to a local array, which is a Tuple, a Buffer, or on the heap.
#include "compiler/kernel/containers.h"
#include "compiler/kernel/numbers.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/storing.h"

namespace ash::kernel {

namespace {

constexpr size_t kLongestGrowingTuple = 64;
constexpr int kLeastGrowth = 4;

bool isTuple(Context& cx, const Symbolic& array) {
    return array.isLocal() && cx.objectOf(array).kind == Object::Kind::Tuple;
}

void noteRemoval(Context& cx, const Symbolic& array) {
    if (array.isLocal() && cx.objectOf(array).holds.pool)
        ++cx.heap.removals;
}

Cells cellsOf(Context& cx, const Symbolic& array) {
    return array.isLocal() ? Cells{cx.objectOf(array).storage} : HeapObject(cx, array).cells();
}

// The Real to store for a storable value, which the array may hold from now on.
Term cellFor(Context& cx, const Symbolic& array, std::optional<uint64_t> index, const Symbolic& value) {
    if (array.isLocal())
        return storedIn(cx, cx.objectOf(array), value);
    addContents(cx, array.pool, index, value.contents());
    return boxed(cx, value);
}

// Each of these two gives the shorter length. The pool of an array that grows must know no length.
Term lengthen(Context& cx, const Symbolic& array) {
    const Term length(cx, lengthOf(cx, array));
    const Term longer = length + 1;
    if (array.isLocal()) {
        cx.objectOf(array).items[0].ref = longer.ref;
        cx.draft.reserve(cx.objectOf(array).storage, longer.ref);
        return length;
    }
    const HeapObject object(cx, array);
    whenSeldom(length == object.get(HeapObject::Part::Capacity),
               [&] { object.grow(length * 2 + kLeastGrowth, false); });
    object.set(HeapObject::Part::Length, longer);
    return length;
}

Term shorten(Context& cx, const Symbolic& array) {
    const Term shorter = Term(cx, lengthOf(cx, array)) - 1;
    noteRemoval(cx, array);
    if (array.isLocal()) {
        cx.objectOf(array).items[0].ref = shorter.ref;
        return shorter;
    }
    forgetLength(cx, array.pool);
    HeapObject(cx, array).set(HeapObject::Part::Length, shorter);
    return shorter;
}

// False after an obstacle.
bool requireMemory(Context& cx, const Symbolic& array) {
    return moveToMemory(cx, array) || !refuseUnstorable(cx).isRefused();
}

} // namespace

void setElement(Context& cx, const Symbolic& array, Ref index, const Symbolic& value) {
    const std::optional<uint64_t> fixed = cx.draft.bitsOf(index);
    if (isTuple(cx, array)) {
        if (fixed)
            return void(cx.objectOf(array).items[*fixed] = current(cx, value));
        if (!canStore(cx, value) || isWorthChoosing(cx, array, value.isLocal() ? 0 : kMostChoices))
            return replaceItem(
                cx, array.object, [&](size_t i) { return cx.emit(Op::Equal, index, cx.whole(i)); }, value);
        moveToMemory(cx, array);
    }
    const Symbolic stored = storable(cx, value);
    const Symbolic target = current(cx, array);
    noteRemoval(cx, target);
    const Term cell = cellFor(cx, target, fixed, stored);
    cellsOf(cx, target).store({cx, index}, cell);
}

Symbolic pushElement(Context& cx, const Symbolic& array, const Symbolic& value) {
    Symbolic target = narrow(cx, array, kArrays);
    if (!canChange(cx, target))
        return Symbolic::refused();
    if (isTuple(cx, target)) {
        ++cx.tupleUses;
        const bool isLong = cx.objectOf(target).items.size() >= kLongestGrowingTuple;
        if (!isLong || !canStore(cx, value) || !moveToMemory(cx, target)) {
            cx.objectOf(target).items.push_back(current(cx, value));
            return target;
        }
    }
    const Symbolic stored = storable(cx, value, target.isLocal() ? cx.objectOf(target).storage : kNoRef);
    target = current(cx, target);
    if (target.pool)
        forgetLength(cx, target.pool);
    const Term cell = cellFor(cx, target, std::nullopt, stored);
    const Term index = lengthen(cx, target);
    cellsOf(cx, target).store(index, cell);
    return target;
}

Symbolic popElement(Context& cx, const Symbolic& array) {
    const Symbolic target = narrow(cx, array, kArrays);
    if (!canChange(cx, target))
        return Symbolic::refused();
    require(Term(cx, lengthOf(cx, target)) > 0);
    if (!cx.reachable)
        return Symbolic::refused();
    if (!isTuple(cx, target))
        return elementOf(cx, target, shorten(cx, target).ref);
    std::vector<Symbolic>& items = cx.objectOf(target).items;
    const Symbolic last = items.back();
    items.pop_back();
    return last;
}

Symbolic insertElement(Context& cx, const Symbolic& array, const Symbolic& index, const Symbolic& value) {
    Symbolic target = narrow(cx, array, kArrays);
    if (!canChange(cx, target))
        return Symbolic::refused();
    const Ref number = strictNumber(cx, index);
    const Term position(cx, positionBelow(cx, number, (Term(cx, lengthOf(cx, target)) + 1).ref));
    if (!cx.reachable)
        return Symbolic::refused();
    if (const std::optional<uint64_t> fixed = position.known(); fixed && isTuple(cx, target)) {
        std::vector<Symbolic>& items = cx.objectOf(target).items;
        items.insert(items.begin() + static_cast<ptrdiff_t>(*fixed), current(cx, value));
        return target;
    }
    if (!requireMemory(cx, target))
        return Symbolic::refused();
    const Symbolic stored = storable(cx, value);
    target = current(cx, target);
    if (target.pool)
        forgetLength(cx, target.pool);
    const Term cell = cellFor(cx, target, std::nullopt, stored);
    const Term last = lengthen(cx, target);
    const Cells cells = cellsOf(cx, target);
    loopOver(
        last, [&](Term i) { return i > position; }, [](Term i) { return i - 1; },
        [&](Term i) { cells.store(i, cells.load(i - 1)); });
    cells.store(position, cell);
    return target;
}

Symbolic deleteElement(Context& cx, const Symbolic& array, const Symbolic& index) {
    Symbolic target = narrow(cx, array, kArrays);
    if (!canChange(cx, target))
        return Symbolic::refused();
    const Ref number = strictNumber(cx, index);
    const Term position(cx, positionBelow(cx, number, lengthOf(cx, target)));
    if (!cx.reachable)
        return Symbolic::refused();
    const std::optional<uint64_t> fixed = position.known();
    if (fixed && isTuple(cx, target)) {
        std::vector<Symbolic>& items = cx.objectOf(target).items;
        items.erase(items.begin() + static_cast<ptrdiff_t>(*fixed));
        return target;
    }
    if (!requireMemory(cx, target))
        return Symbolic::refused();
    // A queue goes to the heap, where its front can simply move on.
    target = fixed == 0 ? storable(cx, target) : current(cx, target);
    const Term length = shorten(cx, target);
    if (fixed == 0) {
        const HeapObject object(cx, target);
        ++cx.heap.removals;
        object.set(HeapObject::Part::Start, object.get(HeapObject::Part::Start) + 1);
        object.set(HeapObject::Part::Capacity, object.get(HeapObject::Part::Capacity) - 1);
        return target;
    }
    const Cells cells = cellsOf(cx, target);
    countUp(position, length, [&](Term i) { cells.store(i, cells.load(i + 1)); });
    return target;
}

} // namespace ash::kernel
