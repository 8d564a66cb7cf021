#include "compiler/kernel/shape.h"

#include "compiler/kernel/heap.h"
#include "runtime/math/exact.h"

#include <algorithm>
#include <unordered_set>

namespace ash::kernel {

namespace {

// Numbers from a row. Past its end they are 0.
class Cursor {
public:
    explicit Cursor(std::span<const double> numbers) : numbers(numbers) {}

    double next() { return numbers.empty() ? 0 : take(1)[0]; }
    uint64_t nextWhole() { return static_cast<uint64_t>(pyre::toInteger(next())); }
    size_t nextLength() { return std::min<uint64_t>(nextWhole(), numbers.size()); }
    size_t left() const { return numbers.size(); }

    std::span<const double> take(size_t count) {
        const std::span<const double> taken = numbers.first(std::min(count, numbers.size()));
        numbers = numbers.subspan(taken.size());
        return taken;
    }

private:
    std::span<const double> numbers;
};

class Reader {
public:
    Reader(Vm& vm, const Translation& translation, std::span<const double> row)
        : vm(vm), translation(translation), shapes(translation.shape.pools),
          fixed(row.first(translation.fixedWidth)), rest(row.subspan(translation.fixedWidth)) {}

    Value run() {
        if (!shapes.empty())
            findObjects();
        const Value result = read(translation.shape);
        while (!unfilled.empty()) {
            const auto [object, shape] = unfilled.back();
            unfilled.pop_back();
            fill(*object, *shape);
        }
        return translation.shape.kind == Shape::Kind::Single ? shallowCopy(vm, result) : result;
    }

    size_t unused() const { return std::min(rest.left(), afterObjects); }

private:
    struct Stored {
        uint64_t handle = 0;
        size_t length = 0;
        std::span<const double> contents;
        Value value = Value::failed(); // once something refers to it
    };

    static void skipElements(const Shape& shape, Cursor& fixed, Cursor& rest) {
        if (shape.kind == Shape::Kind::Single)
            fixed.take(shape.encoding.width());
        else if (shape.kind == Shape::Kind::Elements)
            rest.take(std::min<uint64_t>(fixed.nextWhole(), rest.left()) * shape.encoding.width());
        for (const Shape& part : shape.parts)
            skipElements(part, fixed, rest);
    }

    void findObjects() {
        Cursor parts = fixed;
        Cursor cursor = rest;
        skipElements(translation.shape, parts, cursor);
        for (const PoolShape& shape : shapes) {
            std::vector<Stored>& objects = pools.emplace_back();
            while (const uint64_t handle = cursor.nextWhole()) {
                const size_t length = shape.length ? *shape.length : cursor.nextLength();
                objects.push_back({handle, length, cursor.take(shape.widthOf(length))});
            }
        }
        afterObjects = cursor.left();
    }

    Value read(const Shape& shape) {
        if (shape.kind == Shape::Kind::Single)
            return decode(fixed, shape.encoding);
        if (shape.kind == Shape::Kind::Record) {
            std::array<Value, kMostSharedKeys> values;
            for (size_t i = 0; i < shape.parts.size(); ++i)
                values[i] = read(shape.parts[i]);
            return Value(newMap(vm.heap, shape.keys, values.data()));
        }
        const bool isList = shape.kind == Shape::Kind::List;
        const size_t length =
            isList ? shape.parts.size() : std::min<uint64_t>(fixed.nextWhole(), rest.left());
        Array* array = newArray(vm.heap, length);
        for (size_t i = 0; i < length; ++i)
            array->items[i] = isList ? read(shape.parts[i]) : decode(rest, shape.encoding);
        array->count = static_cast<uint32_t>(length);
        return Value(array);
    }

    Value decode(Cursor& cursor, const Encoding& encoding) {
        if (encoding.types == kNumbers)
            return Value::foreign(cursor.next());
        const Value word = Value::fromBits(Encoding::kLeastTag | cursor.nextWhole());
        const double number = encoding.width() == 2 ? cursor.next() : 0;
        const uint64_t payload = word.bits() & kPayloadMask;
        switch (word.type()) {
        case Type::Number: return Value::foreign(number);
        case Type::Boolean: return Value::boolean(word.truth());
        case Type::String:
            return payload < translation.strings.size() ? Value(translation.strings[payload]) : Value::none();
        case Type::Array:
        case Type::Map:
            if (encoding.pool && (payload & kOnHeap) != 0)
                return objectAt(*encoding.pool, payload - kOnHeap, word.type());
            [[fallthrough]];
        case Type::Function: return translation.outer->objectAt(payload);
        default: return Value::none();
        }
    }

    // Made empty, and filled later, so that chains of any length take no stack.
    Value objectAt(size_t pool, uint64_t handle, Type type) {
        const auto found = std::ranges::partition_point(
            pools[pool], [&](const Stored& object) { return object.handle < handle; });
        if (found == pools[pool].end())
            return Value::none();
        if (!found->value.isFailed())
            return found->value;
        unfilled.emplace_back(&*found, &shapes[pool]);
        if (type == Type::Array)
            return found->value = Value(newArray(vm.heap, found->length));
        if (!shapes[pool].keys)
            return found->value = Value(vm.emptyMap());
        const std::array<Value, kMostSharedKeys> zeros{};
        return found->value = Value(newMap(vm.heap, shapes[pool].keys, zeros.data()));
    }

    void fill(const Stored& object, const PoolShape& shape) {
        Cursor cursor(object.contents);
        for (size_t i = 0; i < object.length; ++i) {
            const Value key = shape.writesKeys ? decode(cursor, {kStrings}) : Value::none();
            const Value value = decode(cursor, shape.slotAt(i));
            if (object.value.isArray())
                push(vm.heap, object.value.array(), value);
            else if (shape.keys)
                object.value.map()->values[i] = value;
            else if (key.isString())
                store(vm.heap, object.value.map(), key.string(), value);
        }
    }

    Vm& vm;
    const Translation& translation;
    const std::vector<PoolShape>& shapes;
    Cursor fixed;
    Cursor rest;
    size_t afterObjects = SIZE_MAX;
    std::vector<std::vector<Stored>> pools; // each by ascending handle
    std::vector<std::pair<Stored*, const PoolShape*>> unfilled;
};

template <typename Visit>
void forEachItem(Value container, Visit visit) {
    size_t index = 0;
    if (container.isMap())
        container.map()->forEach([&](String*, Value item) { visit(index++, item); });
    for (; container.isArray() && index < container.array()->count; ++index)
        visit(index, container.array()->items[index]);
}

class Measure {
public:
    explicit Measure(const Shape& outermost) : shapes(outermost.pools) {}

    size_t run(const Shape& shape, Value result) {
        add(shape, result);
        while (!waiting.empty()) {
            const auto [object, pool] = waiting.back();
            waiting.pop_back();
            const PoolShape& layout = shapes[pool];
            width += layout.length ? 1 : 2;
            forEachItem(object, [&](size_t index, Value item) {
                const Encoding encoding = layout.slots.empty() ? Encoding{} : layout.slotAt(index);
                width += encoding.width() + (layout.writesKeys ? 1 : 0);
                follow(encoding, item);
            });
        }
        return width + shapes.size();
    }

private:
    void follow(const Encoding& encoding, Value value) {
        if (encoding.pool && (value.isArray() || value.isMap()) && seen.insert(value.object()).second)
            waiting.emplace_back(value, *encoding.pool);
    }

    void add(const Shape& shape, Value value) {
        if (shape.kind == Shape::Kind::Single)
            return follow(shape.encoding, value);
        forEachItem(value, [&](size_t index, Value item) {
            if (index < shape.parts.size())
                return add(shape.parts[index], item);
            width += shape.encoding.width();
            follow(shape.encoding, item);
        });
    }

    const std::vector<PoolShape>& shapes;
    size_t width = 0;
    std::unordered_set<const void*> seen;
    std::vector<std::pair<Value, size_t>> waiting;
};

} // namespace

size_t PoolShape::widthOf(size_t count) const {
    size_t width = writesKeys ? count : 0;
    for (const Encoding& slot : slots)
        width += slot.width() * (slots.size() == 1 ? count : 1);
    return width;
}

Value shallowCopy(Vm& vm, Value value) {
    if (value.isArray())
        return Value(newArray(vm.heap, value.array()->elements()));
    if (!value.isMap())
        return value;
    const Map& map = *value.map();
    if (map.table->shared)
        return Value(newMap(vm.heap, map.table, map.values));
    Map* copy = vm.emptyMap();
    map.forEach([&](String* key, Value item) { store(vm.heap, copy, key, item); });
    return Value(copy);
}

Value readResult(Vm& vm, const Translation& translation, std::span<const double> row, size_t* used) {
    Reader reader(vm, translation, row);
    const Value result = reader.run();
    if (used)
        *used = row.size() - reader.unused();
    return result;
}

size_t widthOfResult(const Translation& translation, Value result) {
    return translation.fixedWidth + Measure(translation.shape).run(translation.shape, result);
}

} // namespace ash::kernel
