#include "compiler/kernel/numbers.h"

#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"

#include <algorithm>

namespace ash::kernel {

namespace {

Ref storeItems(Context& cx, std::span<const Ref> items) {
    const Object buffer = newBuffer(cx, cx.whole(items.size()));
    for (size_t i = 0; i < items.size(); ++i)
        cx.emit(Op::Store, buffer.storage, cx.whole(i), items[i]);
    return buffer.storage;
}

bool isStorableWord(const Symbolic& value) {
    return value.form == Symbolic::Form::Plain && !value.isComputedString() && !value.mayBe(kNumbers);
}

std::vector<Ref> itemsAsNumbers(Context& cx, const Object& tuple) {
    std::vector<Ref> items;
    items.reserve(tuple.items.size());
    for (const Symbolic& item : tuple.items)
        items.push_back(strictNumber(cx, item));
    return items;
}

} // namespace

Symbolic refuseMixedArray(Context& cx) {
    return cx.refuse(
        "a local array of varying length that holds local arrays or maps, or numbers among other things",
        "keep one array of numbers for each field");
}

Ref toStored(Context& cx, Object& buffer, const Symbolic& value) {
    if (value.isRefused())
        return strictNumber(cx, value);
    if (buffer.holds == kNumbers && value.mayBe(kNumbers) && !value.mayBe(kContainers | kFunctions)) {
        if (value.types != kNumbers)
            cx.leaveToHost("a local array that may be given something other than a number",
                           "replace such values by numbers before the call");
        return strictNumber(cx, value);
    }
    if (buffer.holds == kNumbers || !isStorableWord(value))
        return strictNumber(cx, value.isComputedString() ? refuseComputedString(cx) : refuseMixedArray(cx));
    buffer.holds |= value.types;
    buffer.outer = cx.outer.unite(buffer.outer, value.outer);
    return cx.emit(Op::ToReal, cx.emit(Op::Subtract, wordOf(cx, value), cx.whole(kStoredWordBase)));
}

Symbolic fromStored(Context& cx, const Object& buffer, Ref stored) {
    if (buffer.holds == kNumbers)
        return Symbolic::number(stored);
    return fromWord(cx, cx.emit(Op::Add, cx.emit(Op::ToWhole, stored), cx.whole(kStoredWordBase)),
                    buffer.holds, buffer.outer);
}

TypeSet elementTypes(Context& cx, const Symbolic& array) {
    if (!array.isLocal())
        return cx.outer.child(*array.outer, {}).types;
    const Object& object = cx.objectOf(array);
    TypeSet types = object.kind == Object::Kind::Buffer ? object.holds : 0;
    for (const Symbolic& item : object.items)
        types |= item.types;
    return types;
}

Numbers outerNumbers(Context& cx, Ref word, bool mixed) {
    return {
        .length = lengthAt(cx, word), .position = elementsAt(cx, word), .mixed = mixed || cx.outer.inPlace};
}

Numbers numbersOf(Context& cx, const Symbolic& array) {
    if (array.isRefused())
        return {cx.whole(0)};
    if (!array.isLocal()) {
        Numbers numbers = outerNumbers(cx, array.ref, (elementTypes(cx, array) & ~kNumbers) != 0);
        if (array.outer->only)
            numbers.length = outerLength(cx, array);
        return numbers;
    }
    const Object& object = cx.objectOf(array);
    if (object.kind == Object::Kind::Buffer && object.holds != kNumbers)
        cx.require(cx.emit(Op::Equal, object.items[0].ref, cx.whole(0)));
    if (object.kind == Object::Kind::Buffer)
        return {.length = object.items[0].ref, .storage = object.storage};
    Numbers numbers{cx.whole(object.items.size()), itemsAsNumbers(cx, object)};
    if (numbers.items.size() > kShortArray)
        numbers.storage = storeItems(cx, numbers.items);
    return numbers;
}

Ref numberAt(Context& cx, const Numbers& numbers, Ref index) {
    if (numbers.storage != kNoRef)
        return cx.emit(Op::Load, numbers.storage, index);
    if (numbers.position == kNoRef) {
        Ref chosen = cx.real(0);
        for (size_t i = 0; i < numbers.items.size(); ++i)
            chosen = cx.emit(Op::Select, cx.emit(Op::Equal, index, cx.whole(i)), numbers.items[i], chosen);
        return chosen;
    }
    const Ref position = cx.emit(Op::Add, numbers.position, index);
    if (numbers.mixed)
        cx.require(hasType(cx, cx.draft.data(ir::Type::Whole, position), kNumbers));
    return cx.draft.data(ir::Type::Real, position);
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
    // Samples that are done leave the counter's scope, so it stays the same for all that are not.
    Region* const outside = cx.draft.here;
    const bool wasReachable = cx.reachable;
    const Ref scope = cx.draft.enter(Op::Block)->owner;
    const Ref counter = cx.emit(Op::Variable, cx.whole(0));
    Region* const loop = cx.draft.enter(Op::Loop);
    const Ref index = cx.emit(Op::Get, counter);
    cx.draft.fork(cx.emit(Op::AtMost, count, index));
    cx.emit(Op::Break, scope);
    cx.draft.here = loop;
    body(index);
    cx.emit(Op::Set, counter, cx.emit(Op::Add, index, cx.whole(stride)));
    cx.draft.here = outside;
    cx.reachable = wasReachable;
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

Object bufferOf(Context& cx, const Numbers& numbers) {
    Object buffer = newBuffer(cx, numbers.length);
    copyNumbers(cx, numbers, buffer.storage);
    return buffer;
}

Symbolic makeArray(Context& cx, Ref count, const std::function<Ref(Ref)>& element) {
    Object array = shortCount(cx, count) ? Object{} : newBuffer(cx, count);
    forEachIndex(cx, count, [&](Ref index) {
        if (array.kind == Object::Kind::Tuple)
            array.items.push_back(Symbolic::number(element(index)));
        else
            cx.emit(Op::Store, array.storage, index, element(index));
    });
    return cx.newLocal(std::move(array));
}

bool moveToMemory(Context& cx, Object& array) {
    if (array.kind == Object::Kind::Buffer)
        return true;
    const auto isNumber = [](const Symbolic& item) { return item.types == kNumbers || item.isRefused(); };
    const bool numbers = std::ranges::all_of(array.items, isNumber);
    if (!numbers && !std::ranges::all_of(array.items, isStorableWord))
        return false;
    array.holds = numbers ? kNumbers : 0;
    std::vector<Ref> stored(array.items.size());
    std::ranges::transform(array.items, stored.begin(),
                           [&](const Symbolic& item) { return toStored(cx, array, item); });
    array.storage = storeItems(cx, stored);
    array.items = {Symbolic::counter(cx.whole(array.items.size()))};
    array.kind = Object::Kind::Buffer;
    return true;
}

} // namespace ash::kernel
