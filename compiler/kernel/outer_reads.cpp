#include "compiler/kernel/outer_reads.h"

#include "compiler/kernel/numbers.h"
#include "compiler/kernel/scalars.h"

#include <algorithm>

namespace ash::kernel {

namespace {

Symbolic argumentOf(Context& cx, OuterSet& set, Value value) {
    if (set.argument == kNoRef)
        set.argument = cx.draft.argument(value.isNumber() ? ir::Type::Real : ir::Type::Whole,
                                         cx.outer.addArgument(value));
    return value.isNumber() ? Symbolic::number(set.argument) : fromWord(cx, set.argument, set.types, &set);
}

Symbolic load(Context& cx, Ref position, TypeSet types, OuterSet& set) {
    if (types == 0)
        return cx.fail(); // only empty arrays lead here
    if (types == kNumbers)
        return Symbolic::number(cx.draft.data(ir::Type::Real, position));
    return fromWord(cx, cx.draft.data(ir::Type::Whole, position), types, &set);
}

std::optional<std::vector<String*>> commonKeys(const OuterSet& set) {
    std::optional<std::vector<String*>> common;
    std::vector<String*> keys;
    for (const Value object : set.objects) {
        if (!object.isMap())
            continue;
        if (object.map()->count() > kMostSharedKeys)
            return std::nullopt;
        keys.clear();
        object.map()->forEach([&](String* key, Value) { keys.push_back(key); });
        if (!common)
            common = keys;
        else if (!std::ranges::equal(keys, *common, sameText))
            return std::nullopt;
    }
    return common;
}

} // namespace

Symbolic outerValue(Context& cx, const void* origin, Value value) {
    return argumentOf(cx, cx.outer.root(origin, value), value);
}

Symbolic constantValue(Context& cx, Value value) {
    if (value.isNumber())
        return Symbolic::number(cx.real(value.number()));
    if (!value.isObject())
        return fromWord(cx, cx.whole(value.bits()), setOf(value.type()), nullptr);
    Symbolic known = outerValue(cx, value.object(), value);
    known.text = value.isString() ? value.string() : nullptr;
    return known;
}

Ref positionOf(Context& cx, const Symbolic& container) {
    return cx.emit(Op::And, container.ref, cx.whole(kPayloadMask));
}

Ref outerLength(Context& cx, const Symbolic& array) {
    OuterSet& set = *array.outer;
    if (!set.only)
        return cx.draft.data(ir::Type::Whole, positionOf(cx, array));
    // The length is an argument of the kernel, with the set's address as its origin.
    return cx.emit(Op::ToWhole, outerValue(cx, &set, Value::count(set.only->array()->count)).ref);
}

Symbolic outerElement(Context& cx, const Symbolic& array, Ref index) {
    const std::optional<uint64_t> fixed = cx.draft.bitsOf(index);
    OuterSet& set = cx.outer.child(*array.outer, fixed ? Field{Field::Kind::Element, *fixed} : Field{});
    const TypeSet types = set.types & ~kAbsent;
    if (set.only && types != 0)
        return argumentOf(cx, set, *set.only);
    const Ref first = cx.emit(Op::Add, positionOf(cx, array), cx.whole(1));
    return load(cx, cx.emit(Op::Add, first, index), types, set);
}

Symbolic outerField(Context& cx, const Symbolic& container, Field field) {
    OuterSet& set = cx.outer.child(*container.outer, field);
    if (set.only)
        return argumentOf(cx, set, *set.only);
    const Ref slot = cx.whole(cx.outer.slotOf(field));
    return load(cx, cx.emit(Op::Add, positionOf(cx, container), slot), set.types, set);
}

Symbolic outerLookup(Context& cx, const Symbolic& map, const Symbolic& key) {
    if (key.text)
        return outerField(cx, map, {.kind = Field::Kind::Key, .key = key.text});
    OuterSet& values = cx.outer.child(cx.outer.child(*map.outer, {Field::Kind::Values}), {});
    const Symbolic table = outerField(cx, map, {Field::Kind::Table});
    cx.outer.child(*table.outer, {});
    const Ref first = cx.emit(Op::Add, positionOf(cx, table), cx.whole(1));
    const Ref mask = cx.emit(Op::Subtract, outerLength(cx, table), cx.whole(1));
    const Ref place = cx.emit(Op::Variable, cx.emit(Op::And, cx.emit(Op::Add, key.ref, key.ref), mask));
    const auto wordAt = [&](uint64_t offset) {
        const Ref position = cx.emit(Op::Add, first, cx.emit(Op::Get, place));
        return cx.draft.data(ir::Type::Whole, cx.emit(Op::Add, position, cx.whole(offset)));
    };
    repeatWhile(
        cx,
        [&] {
            const Ref word = wordAt(0);
            const Ref taken = cx.emit(Op::NotEqual, word, cx.whole(Value::none().bits()));
            return cx.emit(Op::And, taken, cx.emit(Op::NotEqual, word, key.ref));
        },
        [&] {
            const Ref next = cx.emit(Op::Add, cx.emit(Op::Get, place), cx.whole(2));
            cx.emit(Op::Set, place, cx.emit(Op::And, next, mask));
        });
    const Ref found = cx.emit(Op::Equal, wordAt(0), key.ref);
    const Ref word = cx.emit(Op::Select, found, wordAt(1), cx.whole(Value::failed().bits()));
    return fromWord(cx, word, values.types | kAbsent, &values);
}

std::optional<size_t> commonLength(const OuterSet& set) {
    std::optional<size_t> length;
    for (const Value object : set.objects) {
        if (object.isArray() && length.value_or(object.array()->count) != object.array()->count)
            return std::nullopt;
        if (object.isArray())
            length = object.array()->count;
    }
    return length;
}

std::optional<Symbolic> localCopy(Context& cx, const Symbolic& container, std::optional<size_t> items) {
    if (container.types != kMaps && container.types != kArrays)
        return std::nullopt;
    Object copy;
    if (container.types == kMaps) {
        const std::optional<std::vector<String*>> keys = commonKeys(*container.outer);
        if (!keys)
            return std::nullopt;
        copy.kind = Object::Kind::Record;
        for (const String* key : *keys) {
            copy.keys.push_back(cx.vm.program.constant(key->view()));
            copy.items.push_back(
                outerField(cx, container, {.kind = Field::Kind::Key, .key = copy.keys.back()}));
        }
    } else if (items && items == commonLength(*container.outer)) {
        for (size_t i = 0; i < *items; ++i)
            copy.items.push_back(outerElement(cx, container, cx.whole(i)));
    } else if ((elementTypes(cx, container) & ~kNumbers) == 0) {
        copy = bufferOf(cx, numbersOf(cx, container));
    } else {
        return std::nullopt;
    }
    return cx.newLocal(std::move(copy));
}

} // namespace ash::kernel
