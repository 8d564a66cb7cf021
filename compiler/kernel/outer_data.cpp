#include "compiler/kernel/outer_data.h"

#include "vm/scan.h"

#include <algorithm>
#include <numeric>

namespace ash::kernel {

namespace {

// Numbers are scanned and copied in bulk.
constexpr size_t kNumbersPerValue = 64;

bool byAddress(Value a, Value b) {
    return a.bits() < b.bits();
}

bool isElement(Field field) {
    return field.kind <= Field::Kind::Element;
}

bool has(Value object, Field field) {
    return object.is(isElement(field)                     ? Type::Array
                     : field.kind == Field::Kind::Capture ? Type::Function
                                                          : Type::Map);
}

bool holdsOnlyNumbers(std::span<const Value> values) {
    return !holdsTypeFrom(Type::Boolean, values);
}

} // namespace

void OuterData::spend(size_t values) {
    if (values > budget)
        throw OverBudget{};
    budget -= values;
}

void OuterData::collect(OuterSet& set, std::span<const Value> values) {
    spend(1 + values.size() / kNumbersPerValue);
    if (values.size() > 1 && holdsOnlyNumbers(values)) {
        set.types |= kNumbers;
        return;
    }
    spend(values.size());
    for (const Value value : values) {
        set.types |= setOf(value.type());
        if (value.isObject() && !value.isString())
            set.objects.push_back(value);
    }
}

OuterSet& OuterData::root(const void* origin, Value value) {
    OuterSet*& set = roots[origin];
    if (!set) {
        set = &sets.emplace_back(OuterSet{.only = value});
        collect(*set, {&value, 1});
    }
    return *set;
}

Value OuterData::tableOf(const Map& map) {
    const size_t length = 2 * std::bit_ceil(2 * size_t{map.count()} + 1);
    Array* table = newArray(vm.heap, std::vector(length, Value::none()));
    map.forEach([&](String* key, Value value) {
        size_t place = 2 * numberOf(key) % length;
        while (!table->items[place].isNone())
            place = (place + 2) % length;
        table->items[place] = Value(key);
        table->items[place + 1] = value;
    });
    return Value(table);
}

Value OuterData::read(Value object, Field field) {
    switch (field.kind) {
    case Field::Kind::Element:
        return field.index < object.array()->count ? object.array()->items[field.index] : Value::failed();
    case Field::Kind::Capture:
        return field.index < object.function()->prototype->captures
                   ? object.function()->captured()[field.index]
                   : Value::failed();
    case Field::Kind::Key: {
        const Value* found = object.map()->find(field.key);
        return found ? *found : Value::failed();
    }
    case Field::Kind::Count: return Value::count(object.map()->count());
    default: break;
    }
    const auto [view, added] = views.try_emplace({object.object(), field.kind}, Value::none());
    if (!added)
        return view->second;
    spend(object.map()->count());
    if (field.kind == Field::Kind::Table)
        return view->second = tableOf(*object.map());
    Array* list = newArray(vm.heap, object.map()->count());
    object.map()->forEach([&](String* key, Value value) {
        push(vm.heap, list, field.kind == Field::Kind::Keys ? Value(key) : value);
    });
    return view->second = Value(list);
}

OuterSet& OuterData::child(OuterSet& parent, Field field) {
    if (const auto known = parent.children.find(field); known != parent.children.end())
        return *known->second;
    OuterSet& set = sets.emplace_back();
    for (const Value object : parent.objects) {
        if (!has(object, field))
            continue;
        if (field.kind == Field::Kind::Elements) {
            collect(set, object.array()->elements());
            continue;
        }
        const Value value = read(object, field);
        collect(set, {&value, 1});
        if (parent.only)
            set.only = value;
    }
    if (!std::ranges::is_sorted(set.objects, byAddress))
        std::ranges::sort(set.objects, byAddress);
    const auto repeats = std::ranges::unique(set.objects, {}, &Value::bits);
    set.objects.erase(repeats.begin(), repeats.end());
    if (!set.only)
        reads.emplace_back(&parent, field);
    return *(parent.children[field] = &set);
}

OuterSet* OuterData::unite(OuterSet* a, OuterSet* b) {
    if (!a || !b || a == b)
        return a ? a : b;
    spend(a->objects.size() + b->objects.size());
    if (!a->only && std::ranges::includes(a->objects, b->objects, byAddress))
        return a;
    OuterSet& set = sets.emplace_back(OuterSet{static_cast<TypeSet>(a->types | b->types)});
    std::ranges::set_union(a->objects, b->objects, std::back_inserter(set.objects), byAddress);
    return &set;
}

size_t OuterData::slotOf(Field field) {
    return field.kind == Field::Kind::Capture ? field.index
                                              : slots.try_emplace(field, slots.size()).first->second;
}

size_t OuterData::addArgument(Value value) {
    arguments.push_back(value);
    return arguments.size() - 1;
}

uint64_t OuterData::numberOf(String* string) {
    const auto [entry, added] = stringNumbers.try_emplace(string->view(), strings.size());
    if (added)
        strings.push_back(string);
    return entry->second;
}

// Gives an object its position when it is first met, so its size has to be settled by then.
OuterData::Packed& OuterData::packedOf(Value object) {
    Packed& entry = packed[object.object()];
    if (entry.position == 0) {
        entry.position = words.size();
        words.resize(words.size() + entry.words);
        words[entry.position] = object.isArray() ? object.array()->count : 0;
    }
    return entry;
}

uint64_t OuterData::encode(Value value) {
    if (!value.isObject())
        return value.bits();
    return Value::tagOf(value.type()) |
           (value.isString() ? numberOf(value.string()) : packedOf(value).position);
}

template <typename Visit>
void OuterData::forEachRead(Visit visit) {
    for (const auto& [set, field] : reads) {
        const size_t slot = isElement(field) ? 0 : slotOf(field);
        for (const Value object : set->objects)
            if (has(object, field))
                visit(object, field, slot);
    }
}

std::vector<uint64_t> OuterData::pack() {
    // All elements are packed at once, however many ways they are read.
    for (auto& [set, field] : reads)
        field = isElement(field) ? Field{} : field;
    std::map<std::pair<const OuterSet*, Field>, bool> seen;
    std::erase_if(reads, [&](const auto& read) { return !seen.emplace(read, true).second; });

    forEachRead([&](Value object, Field field, size_t slot) {
        size_t& size = packed[object.object()].words;
        size = std::max(size, 1 + (isElement(field) ? object.array()->count : slot));
    });
    words.reserve(
        std::accumulate(packed.begin(), packed.end(), 2 * arguments.size() + 1,
                        [](size_t total, const auto& entry) { return total + entry.second.words; }));
    words.resize(arguments.size() + 1); // so that no position is 0
    const auto put = [&](size_t position, Value value) {
        const uint64_t word = encode(value);
        words[position] = word;
    };
    for (size_t i = 0; i < arguments.size(); ++i)
        put(i, arguments[i]);
    forEachRead([&](Value object, Field field, size_t slot) {
        const size_t position = packedOf(object).position;
        if (!isElement(field))
            return put(position + slot, read(object, field));
        const std::span<const Value> elements = object.array()->elements();
        if (holdsOnlyNumbers(elements))
            std::ranges::transform(elements, words.data() + position + 1, &Value::bits);
        else
            for (size_t i = 0; i < elements.size(); ++i)
                put(position + 1 + i, elements[i]);
    });
    return std::move(words);
}

} // namespace ash::kernel
