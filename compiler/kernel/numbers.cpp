#include "compiler/kernel/numbers.h"

#include "compiler/kernel/containers.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/storing.h"

namespace ash::kernel {

namespace {

Numbers numbersOfTuple(Context& cx, const std::vector<Symbolic>& items) {
    Numbers numbers{cx.whole(items.size())};
    for (const Symbolic& item : items)
        numbers.items.push_back(strictNumber(cx, item));
    if (items.size() > kShortArray) {
        numbers.storage = newBuffer(cx, numbers.length).storage;
        for (size_t i = 0; i < items.size(); ++i)
            cx.emit(Op::Store, numbers.storage, cx.whole(i), numbers.items[i]);
    }
    return numbers;
}

Term storedNumber(Context& cx, const Numbers& numbers, Term index) {
    const Term cell =
        Cells{numbers.storage}.load(numbers.offset == kNoRef ? index : Term(cx, numbers.offset) + index);
    if (numbers.mixed)
        cx.require(hasType(cx, cell.apply(Op::BitsOf).ref, kNumbers));
    return cell;
}

Term outerNumber(Context& cx, const Numbers& numbers, Term index) {
    const Ref position = (Term(cx, numbers.position) + index).ref;
    if (numbers.mixed)
        cx.require(hasType(cx, cx.draft.data(ir::Type::Whole, position), kNumbers));
    return {cx, cx.draft.data(ir::Type::Real, position)};
}

} // namespace

TypeSet elementTypes(Context& cx, const Symbolic& given) {
    const Symbolic array = current(cx, given);
    TypeSet types = array.outer ? cx.outer.child(*array.outer, {}).types : 0;
    if (array.pool)
        for (const Contents& slot : rootOf(array.pool)->slots)
            types |= slot.types;
    if (!array.isLocal())
        return types;
    const Object& object = cx.objectOf(array);
    if (object.kind == Object::Kind::Buffer)
        return object.holds.types;
    for (const Symbolic& item : object.items)
        types |= item.types;
    return types;
}

Numbers numbersOf(Context& cx, const Symbolic& given) {
    const Symbolic array = current(cx, given);
    if (array.isRefused())
        return {cx.whole(0)};
    if (array.isLocal() && cx.objectOf(array).kind == Object::Kind::Tuple)
        return numbersOfTuple(cx, cx.objectOf(array).items);
    Numbers numbers{.length = lengthOf(cx, array), .mixed = (elementTypes(cx, array) & ~kNumbers) != 0};
    if (array.isLocal())
        numbers.storage = cx.objectOf(array).storage;
    numbers.mixed |= array.outer && cx.outer.inPlace;
    if (array.outer)
        numbers.position = elementsAt(cx, array.ref);
    if (array.pool) {
        const HeapObject object(cx, array);
        const Term onHeap = isOnHeap({cx, array.ref}, array.contents());
        numbers.storage = object.pool->storage.cells;
        numbers.offset =
            either(onHeap, [&] { return object.cells().offset; }, [&] { return wholeTerm(cx, 0); }).ref;
        numbers.isOnHeap = onHeap.ref;
    }
    return numbers;
}

Ref numberAt(Context& cx, const Numbers& numbers, Ref index) {
    const auto stored = [&] { return storedNumber(cx, numbers, {cx, index}); };
    const auto outer = [&] { return outerNumber(cx, numbers, {cx, index}); };
    if (numbers.storage != kNoRef)
        return (numbers.position == kNoRef ? stored() : either({cx, numbers.isOnHeap}, stored, outer)).ref;
    if (numbers.position != kNoRef)
        return outer().ref;
    Ref chosen = cx.real(0);
    for (size_t i = 0; i < numbers.items.size(); ++i)
        chosen = cx.emit(Op::Select, cx.emit(Op::Equal, index, cx.whole(i)), numbers.items[i], chosen);
    return chosen;
}

std::optional<size_t> shortCount(const Context& cx, Ref count) {
    const std::optional<uint64_t> known = cx.draft.bitsOf(count);
    return known && *known <= kShortArray ? known : std::nullopt;
}

void repeatWhile(Context& cx, const std::function<Ref()>& condition, const std::function<void()>& body) {
    Region* const outside = cx.draft.here;
    const bool wasReachable = cx.reachable;
    Region* const loop = cx.draft.enter(Op::Loop);
    cx.draft.fork(cx.emit(Op::Not, condition()));
    cx.emit(Op::Break, loop->owner);
    cx.draft.here = loop;
    body();
    cx.draft.here = outside;
    cx.reachable = wasReachable; // the body need not run
}

void forEachIndex(Context& cx, Ref count, const std::function<void(Ref)>& body, uint64_t stride) {
    if (const std::optional<size_t> known = shortCount(cx, count)) {
        for (size_t i = 0; i < *known; i += stride)
            body(cx.whole(i));
        return;
    }
    loopOver(
        wholeTerm(cx, 0), [&](Term index) { return !(Term(cx, count) <= index); },
        [&](Term index) { return index + wholeTerm(cx, stride); }, [&](Term index) { body(index.ref); });
}

Object newBuffer(Context& cx, Ref count) {
    if (cx.draft.bitsOf(count) > ir::kMaxRoom)
        cx.refuse("a local array of more than " + std::to_string(ir::kMaxRoom) + " numbers",
                  "make it before the call, or keep running totals in its place");
    Object buffer{
        .kind = Object::Kind::Buffer, .items = {Symbolic::counter(count)}, .storage = cx.draft.array()};
    cx.draft.reserve(buffer.storage, count);
    return buffer;
}

void copyNumbers(Context& cx, const Numbers& numbers, Ref storage) {
    forEachIndex(cx, numbers.length,
                 [&](Ref index) { cx.emit(Op::Store, storage, index, numberAt(cx, numbers, index)); });
}

Symbolic makeArray(Context& cx, Ref count, const std::function<Ref(Ref)>& element) {
    return makeArrayOf(cx, count, [&](Ref index) { return Symbolic::number(element(index)); });
}

Symbolic makeArrayOf(Context& cx, Ref count, const std::function<Symbolic(Ref)>& element) {
    Object array = shortCount(cx, count) ? Object{} : newBuffer(cx, count);
    forEachIndex(cx, count, [&](Ref index) {
        const Symbolic value = element(index);
        if (array.kind == Object::Kind::Tuple)
            return array.items.push_back(value);
        const Symbolic stored = storable(cx, value);
        array.holds = stored.contents();
        Cells{array.storage}.store({cx, index}, storedIn(cx, array, stored));
    });
    return cx.newLocal(std::move(array));
}

} // namespace ash::kernel
