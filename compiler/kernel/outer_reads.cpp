#include "compiler/kernel/outer_reads.h"

#include "compiler/kernel/numbers.h"
#include "compiler/kernel/scalars.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

namespace ash::kernel {

namespace {

Symbolic argumentOf(Context& cx, OuterSet& set) {
    const bool isNumber = set.types == kNumbers;
    if (set.argument == kNoRef)
        set.argument =
            cx.draft.argument(isNumber ? ir::Type::Real : ir::Type::Whole, cx.outer.addArgument(set));
    return isNumber ? Symbolic::number(set.argument) : fromWord(cx, set.argument, set.types, &set);
}

// In place, a position counts words from the kernel's data, in either direction.
Ref positionAt(Context& cx, Ref address) {
    if (cx.dataAddress == kNoRef)
        cx.dataAddress = cx.draft.argument(ir::Type::Whole, cx.outer.baseWord());
    return cx.emit(Op::Subtract, cx.emit(Op::ShiftRightUnsigned, address, cx.whole(3)), cx.dataAddress);
}

Ref wordAt(Context& cx, Ref address, size_t bytes) {
    return cx.draft.data(ir::Type::Whole, cx.emit(Op::Add, positionAt(cx, address), cx.whole(bytes / 8)));
}

Ref halfWordAt(Context& cx, Ref address, size_t bytes) {
    const bool isLow = (bytes % 8 == 0) == (std::endian::native == std::endian::little);
    const Ref word = wordAt(cx, address, bytes);
    return isLow ? cx.emit(Op::And, word, cx.whole(UINT32_MAX))
                 : cx.emit(Op::ShiftRightUnsigned, word, cx.whole(32));
}

Ref payloadOf(Context& cx, Ref word) {
    return cx.emit(Op::And, word, cx.whole(kPayloadMask));
}

// The word of the string at a position on the heap. The sample fails unless it is one that the set has seen.
Ref stringInPlace(Context& cx, Ref position, const OuterSet& set) {
    constexpr size_t kReadable = 16; // bytes of any string but an empty one; see sameText()
    const auto isUnfit = [](const String* text) { return text->length == 0 || text->length > kReadable; };
    if (set.texts.size() > kMostGuessedTexts || std::ranges::any_of(set.texts, isUnfit))
        throw NeedsCopy{};
    const Ref word = cx.draft.data(ir::Type::Whole, position);
    cx.require(hasType(cx, word, kStrings));
    const Ref length = halfWordAt(cx, payloadOf(cx, word), offsetof(String, length));
    cx.require(cx.emit(Op::Less, cx.whole(0), length));
    const Ref bytes = wordAt(cx, payloadOf(cx, word), offsetof(String, bytes));
    const std::array halves{wordAt(cx, bytes, 0), wordAt(cx, bytes, 8)};
    const Ref unknown = cx.whole(0);
    Ref found = unknown;
    for (const String* text : set.texts) {
        Ref isSame = cx.emit(Op::Equal, length, cx.whole(text->length));
        for (size_t first = 0; first < text->length; first += 8) {
            const size_t count = std::min<size_t>(text->length - first, 8);
            uint64_t wanted = 0;
            std::memcpy(&wanted, text->bytes + first, count);
            const Ref half = cx.emit(Op::And, halves[first / 8], cx.whole(UINT64_MAX >> (64 - 8 * count)));
            isSame = cx.emit(Op::And, isSame, cx.emit(Op::Equal, half, cx.whole(wanted)));
        }
        const Value constant(cx.vm.program.constant(text->view()));
        found = cx.emit(Op::Select, isSame, constantValue(cx, constant).ref, found);
    }
    cx.require(cx.emit(Op::NotEqual, found, unknown));
    return found;
}

// A hash table would have to be built for each call, so the key is compared with each of the map's.
Symbolic lookUpInPlace(Context& cx, const Symbolic& map, const Symbolic& key) {
    const std::optional<std::vector<String*>> keys = cx.outer.commonKeys(*map.outer);
    if (!keys)
        throw NeedsCopy{};
    Ref word = cx.whole(Value::failed().bits());
    TypeSet types = kAbsent;
    OuterSet* objects = nullptr;
    for (String* candidate : *keys) {
        const Symbolic value = outerField(cx, map, {.kind = Field::Kind::Key, .key = candidate});
        const Ref isKey = cx.emit(Op::Equal, key.ref, constantValue(cx, Value(candidate)).ref);
        word = cx.emit(Op::Select, isKey, wordOf(cx, value), word);
        types |= value.types;
        objects = cx.outer.unite(objects, value.outer);
    }
    return fromWord(cx, word, types, objects);
}

// The boxed word at a position, which the translator takes to be of one of these types.
Ref outerWord(Context& cx, Ref position, TypeSet types) {
    const Ref word = cx.draft.data(ir::Type::Whole, position);
    if (!cx.outer.inPlace)
        return word;
    if (types == 0 || (types & (kStrings | kFunctions)) != 0)
        throw NeedsCopy{};
    cx.require(hasType(cx, word, types));
    if ((types & kNones) == 0)
        return word;
    // A kernel compares words, and a none may carry its origin.
    return cx.emit(Op::Select, hasType(cx, word, kNones), cx.whole(Value::none().bits()), word);
}

Symbolic load(Context& cx, Ref position, TypeSet types, OuterSet& set) {
    if (types == 0)
        return cx.fail(); // only empty arrays lead here
    if (types == kNumbers && !cx.outer.inPlace)
        return Symbolic::number(cx.draft.data(ir::Type::Real, position));
    if (types == kStrings && cx.outer.inPlace)
        return fromWord(cx, stringInPlace(cx, position, set), types, &set);
    return fromWord(cx, outerWord(cx, position, types), types, &set);
}

// The position of a key's value in a map on the heap. The key must have the same slot in every map.
Ref fieldInPlace(Context& cx, const Symbolic& map, Field field) {
    std::optional<uint32_t> slot;
    for (const Value object : map.outer->objects) {
        if (field.kind != Field::Kind::Key || !object.isMap())
            continue;
        slot = slot.value_or(object.map()->table->find(field.key));
        if (!object.map()->table->holdsAt(*slot, field.key))
            throw NeedsCopy{};
    }
    if (!slot)
        throw NeedsCopy{};
    const Ref address = payloadOf(cx, map.ref);
    const Ref table = wordAt(cx, address, offsetof(Map, table));
    cx.require(cx.emit(Op::Less, cx.whole(*slot), halfWordAt(cx, table, offsetof(KeyTable, used))));
    // As an argument, so that the code is the same in every process.
    const Value key = Value::fromBits(reinterpret_cast<uintptr_t>(field.key));
    const Ref wanted = cx.draft.argument(ir::Type::Whole, cx.outer.addArgument(key));
    cx.require(cx.emit(Op::Equal, wordAt(cx, table, sizeof(KeyTable) + *slot * sizeof(String*)), wanted));
    return cx.emit(Op::Add, positionAt(cx, wordAt(cx, address, offsetof(Map, values))), cx.whole(*slot));
}

} // namespace

Symbolic outerValue(Context& cx, const Value& home) {
    return argumentOf(cx, cx.outer.variable(home));
}

Symbolic constantValue(Context& cx, Value value) {
    if (value.isNumber())
        return Symbolic::number(cx.real(value.number()));
    if (!value.isObject())
        return fromWord(cx, cx.whole(value.bits()), setOf(value.type()), nullptr);
    Symbolic known = argumentOf(cx, cx.outer.constant(value));
    known.text = value.isString() ? value.string() : nullptr;
    return known;
}

Ref positionOf(Context& cx, const Symbolic& container) {
    return payloadOf(cx, container.ref);
}

Ref lengthAt(Context& cx, Ref word) {
    const Ref array = payloadOf(cx, word);
    return cx.outer.inPlace ? halfWordAt(cx, array, offsetof(Array, count))
                            : cx.draft.data(ir::Type::Whole, array);
}

Ref elementsAt(Context& cx, Ref word) {
    const Ref array = payloadOf(cx, word);
    return cx.outer.inPlace ? positionAt(cx, wordAt(cx, array, offsetof(Array, items)))
                            : cx.emit(Op::Add, array, cx.whole(1));
}

Ref outerLength(Context& cx, const Symbolic& array) {
    OuterSet& set = *array.outer;
    if (!set.only)
        return lengthAt(cx, array.ref);
    return cx.emit(Op::ToWhole, argumentOf(cx, cx.outer.child(set, {Field::Kind::Length})).ref);
}

Symbolic outerElement(Context& cx, const Symbolic& array, Ref index) {
    const std::optional<uint64_t> fixed = cx.draft.bitsOf(index);
    OuterSet& set = cx.outer.child(*array.outer, fixed ? Field{Field::Kind::Element, *fixed} : Field{});
    const TypeSet types = set.types & ~kAbsent;
    if (set.only && types != 0)
        return argumentOf(cx, set);
    return load(cx, cx.emit(Op::Add, elementsAt(cx, array.ref), index), types, set);
}

Symbolic outerField(Context& cx, const Symbolic& container, Field field) {
    OuterSet& set = cx.outer.child(*container.outer, field);
    if (set.only)
        return argumentOf(cx, set);
    if (cx.outer.inPlace)
        return load(cx, fieldInPlace(cx, container, field), set.types, set);
    const Ref slot = cx.whole(cx.outer.slotOf(field));
    return load(cx, cx.emit(Op::Add, positionOf(cx, container), slot), set.types, set);
}

Symbolic outerLookup(Context& cx, const Symbolic& map, const Symbolic& key) {
    if (key.text)
        return outerField(cx, map, {.kind = Field::Kind::Key, .key = key.text});
    if (cx.outer.inPlace)
        return lookUpInPlace(cx, map, key);
    OuterSet& values = cx.outer.child(cx.outer.child(*map.outer, {Field::Kind::Values}), {});
    const Symbolic table = outerField(cx, map, {Field::Kind::Table});
    cx.outer.child(*table.outer, {});
    const Ref first = cx.emit(Op::Add, positionOf(cx, table), cx.whole(1));
    const Ref mask = cx.emit(Op::Subtract, outerLength(cx, table), cx.whole(1));
    const Ref place = cx.emit(Op::Variable, cx.emit(Op::And, cx.emit(Op::Add, key.ref, key.ref), mask));
    const auto wordOfPair = [&](uint64_t offset) {
        const Ref position = cx.emit(Op::Add, first, cx.emit(Op::Get, place));
        return cx.draft.data(ir::Type::Whole, cx.emit(Op::Add, position, cx.whole(offset)));
    };
    repeatWhile(
        cx,
        [&] {
            const Ref word = wordOfPair(0);
            const Ref taken = cx.emit(Op::NotEqual, word, cx.whole(Value::none().bits()));
            return cx.emit(Op::And, taken, cx.emit(Op::NotEqual, word, key.ref));
        },
        [&] {
            const Ref next = cx.emit(Op::Add, cx.emit(Op::Get, place), cx.whole(2));
            cx.emit(Op::Set, place, cx.emit(Op::And, next, mask));
        });
    const Ref found = cx.emit(Op::Equal, wordOfPair(0), key.ref);
    const Ref word = cx.emit(Op::Select, found, wordOfPair(1), cx.whole(Value::failed().bits()));
    return fromWord(cx, word, values.types | kAbsent, &values);
}

std::optional<Symbolic> localCopy(Context& cx, const Symbolic& container, std::optional<size_t> items) {
    if (container.types != kMaps && container.types != kArrays)
        return std::nullopt;
    Object copy;
    if (container.types == kMaps) {
        const std::optional<std::vector<String*>> keys = cx.outer.commonKeys(*container.outer);
        if (!keys)
            return std::nullopt;
        copy.kind = Object::Kind::Record;
        copy.keys = *keys;
        for (String* key : *keys)
            copy.items.push_back(outerField(cx, container, {.kind = Field::Kind::Key, .key = key}));
    } else if (items && items == cx.outer.commonLength(*container.outer)) {
        for (size_t i = 0; i < *items; ++i)
            copy.items.push_back(outerElement(cx, container, cx.whole(i)));
    } else {
        return makeArrayOf(cx, outerLength(cx, container),
                           [&](Ref index) { return outerElement(cx, container, index); });
    }
    return cx.newLocal(std::move(copy));
}

} // namespace ash::kernel
