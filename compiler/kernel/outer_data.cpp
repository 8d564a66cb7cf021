#include "compiler/kernel/outer_data.h"

#include "vm/scan.h"

#include <algorithm>

namespace ash::kernel {

namespace {

// Numbers are scanned and copied in bulk.
constexpr size_t kNumbersPerValue = 64;

// A pointer to the member would not be inlined into a sort.
constexpr auto kAddress = [](Value object) { return object.bits(); };

} // namespace

void OuterData::chargeBudget(size_t values) {
    if (values > budget)
        throw OverBudget{};
    budget -= values;
}

void OuterData::collect(OuterSet& set, std::span<const Value> values) {
    chargeBudget(1 + values.size() / kNumbersPerValue);
    if (values.size() > 1 && !holdsTypeFrom(Type::Boolean, values)) {
        set.types |= kNumbers;
        return;
    }
    chargeBudget(values.size());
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
    case Field::Kind::Target: return Value::count(targetNumber(object.function()->prototype));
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
    chargeBudget(object.map()->count());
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
        if (!field.isOf(object))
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
    if (!std::ranges::is_sorted(set.objects, {}, kAddress))
        std::ranges::sort(set.objects, {}, kAddress);
    const auto repeats = std::ranges::unique(set.objects, {}, kAddress);
    set.objects.erase(repeats.begin(), repeats.end());
    if (!set.only)
        reads.emplace_back(&parent, field);
    return *(parent.children[field] = &set);
}

OuterSet* OuterData::unite(OuterSet* a, OuterSet* b) {
    if (!a || !b || a == b)
        return a ? a : b;
    chargeBudget(a->objects.size() + b->objects.size());
    if (!a->only && std::ranges::includes(a->objects, b->objects, {}, kAddress, kAddress))
        return a;
    OuterSet& set = sets.emplace_back(OuterSet{static_cast<TypeSet>(a->types | b->types)});
    std::ranges::set_union(a->objects, b->objects, std::back_inserter(set.objects), {}, kAddress, kAddress);
    return &set;
}

size_t OuterData::targetNumber(const Prototype* prototype) {
    return targetNumbers.try_emplace(prototype, targetNumbers.size()).first->second;
}

const std::vector<Target>& OuterData::targetsOf(OuterSet& set) {
    if (!set.targets.empty())
        return set.targets;
    std::map<const Prototype*, std::vector<Value>> groups;
    for (const Value object : set.objects)
        if (object.isFunction())
            groups[object.function()->prototype].push_back(object);
    for (auto& [prototype, functions] : groups)
        set.targets.push_back(
            {prototype,
             groups.size() == 1 ? &set : &sets.emplace_back(OuterSet{kFunctions, std::move(functions)})});
    // Not by address, so that every run makes the same kernel.
    std::ranges::sort(set.targets, {}, [](const Target& target) {
        const Prototype& code = *target.prototype;
        return std::pair(code.builtin ? code.builtin->name() : code.file->name, code.declaration.offset);
    });
    for (Target& target : set.targets)
        target.number = targetNumber(target.prototype);
    return set.targets;
}

size_t OuterData::slotOf(Field field) {
    if (field.kind == Field::Kind::Target || field.kind == Field::Kind::Capture)
        return field.kind == Field::Kind::Target ? 0 : 1 + field.index;
    return slots.try_emplace(field, slots.size()).first->second;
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

} // namespace ash::kernel
