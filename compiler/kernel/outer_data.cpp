#include "compiler/kernel/outer_data.h"

#include "vm/scan.h"

#include <algorithm>
#include <utility>

namespace ash::kernel {

namespace {

// Numbers are scanned and copied in bulk.
constexpr size_t kNumbersPerValue = 64;

// In place, a set's types are guessed from about so many values, and at least the second from each array.
constexpr size_t kValuesForGuess = 1024;
constexpr size_t kElementsForGuess = 16;

// Its multiples spread evenly over a range, and fall in with no period of the data.
constexpr uint64_t kGoldenRatio = 0x9E3779B9;

// A pointer to the member would not be inlined into a sort.
constexpr auto kAddress = [](Value object) { return object.bits(); };

bool includes(const OuterSet& a, const OuterSet& b) {
    return std::ranges::includes(a.objects, b.objects, {}, kAddress, kAddress);
}

std::optional<size_t> lengthOfAll(const OuterSet& set) {
    std::optional<size_t> length;
    for (const Value object : set.objects) {
        if (object.isArray() && length.value_or(object.array()->count) != object.array()->count)
            return std::nullopt;
        if (object.isArray())
            length = object.array()->count;
    }
    return length;
}

std::optional<std::vector<String*>> keysOfAll(const OuterSet& set) {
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

// False if a function of the set is none of its targets.
bool groupByTarget(OuterSet& set) {
    for (const Target& target : set.targets)
        if (target.functions != &set)
            target.functions->objects.clear();
    return std::ranges::all_of(std::as_const(set.objects), [&](Value object) {
        if (!object.isFunction())
            return true;
        const auto target = std::ranges::find(set.targets, object.function()->prototype, &Target::prototype);
        if (target != set.targets.end() && target->functions != &set)
            target->functions->objects.push_back(object);
        return target != set.targets.end();
    });
}

} // namespace

void OuterData::chargeBudget(size_t values) {
    valuesRead += values;
    if (valuesRead > budget)
        throw OverBudget{};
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
        if (inPlace && value.isString() && set.texts.size() <= kMostGuessedTexts &&
            std::ranges::none_of(set.texts,
                                 [&](const String* seen) { return sameText(seen, value.string()); }))
            set.texts.push_back(value.string());
    }
}

// Fewer types than the kernel allows for do no harm, unless the value is an argument of that type.
template <typename Fill>
OuterSet& OuterData::addSet(bool readsAgain, Fill fillSet) {
    OuterSet& set = sets.emplace_back();
    fillSet(set);
    if (readsAgain)
        assume([&set, fillSet, types = set.types, isOne = set.only.has_value()] {
            set.types = 0;
            set.objects.clear();
            set.texts.clear();
            set.only.reset();
            fillSet(set);
            return set.only.has_value() == isOne && (isOne ? set.types == types : (set.types & ~types) == 0);
        });
    return set;
}

void OuterData::fill(OuterSet& set, Value value) {
    set.only = value;
    collect(set, {&value, 1});
}

OuterSet& OuterData::variable(const Value& home) {
    OuterSet*& set = roots[&home];
    if (!set)
        set = &addSet(true, [this, &home](OuterSet& made) { fill(made, home); });
    return *set;
}

OuterSet& OuterData::constant(Value object) {
    OuterSet*& set = roots[object.object()];
    if (!set)
        set = &addSet(true, [this, object](OuterSet& made) { fill(made, object); });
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
    case Field::Kind::Length: return Value::count(object.array()->count);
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
    if (inPlace)
        throw NeedsCopy{};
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

void OuterData::fill(OuterSet& set, const OuterSet& parent, Field field) {
    const size_t guesses =
        std::max(kValuesForGuess / std::max<size_t>(parent.objects.size(), 1), kElementsForGuess);
    for (const Value object : parent.objects) {
        if (inPlace && set.objects.size() >= kValuesForGuess)
            break;
        if (!field.isOf(object))
            continue;
        if (field.kind != Field::Kind::Elements) {
            const Value value = read(object, field);
            collect(set, {&value, 1});
            if (parent.only)
                set.only = value;
        } else if (const std::span<const Value> all = object.array()->elements();
                   !inPlace || all.size() <= guesses) {
            collect(set, all);
        } else {
            for (size_t i = 0; i < guesses; ++i)
                collect(set, all.subspan((i * kGoldenRatio & UINT32_MAX) * all.size() >> 32, 1));
        }
    }
    if (!std::ranges::is_sorted(set.objects, {}, kAddress))
        std::ranges::sort(set.objects, {}, kAddress);
    const auto repeats = std::ranges::unique(set.objects, {}, kAddress);
    set.objects.erase(repeats.begin(), repeats.end());
}

OuterSet& OuterData::child(OuterSet& parent, Field field) {
    if (const auto known = parent.children.find(field); known != parent.children.end())
        return *known->second;
    const bool isLoaded = !parent.only || field.kind == Field::Kind::Elements;
    OuterSet& set =
        addSet(!(inPlace && isLoaded), [this, &parent, field](OuterSet& made) { fill(made, parent, field); });
    if (!set.only && !inPlace)
        reads.emplace_back(&parent, field);
    return *(parent.children[field] = &set);
}

void OuterData::fill(OuterSet& set, const OuterSet& a, const OuterSet& b) {
    chargeBudget(a.objects.size() + b.objects.size());
    set.types = a.types | b.types;
    std::ranges::set_union(a.objects, b.objects, std::back_inserter(set.objects), {}, kAddress, kAddress);
}

OuterSet* OuterData::unite(OuterSet* a, OuterSet* b) {
    if (!a || !b || a == b)
        return a ? a : b;
    OuterSet*& both = unions[{a, b}];
    if (both)
        return both;
    if (a->only || !includes(*a, *b))
        return both = &addSet(!inPlace, [this, a, b](OuterSet& made) { fill(made, *a, *b); });
    chargeBudget(a->objects.size() + b->objects.size());
    if (!inPlace)
        assume([a, b] { return includes(*a, *b); });
    return both = a;
}

std::optional<size_t> OuterData::commonLength(const OuterSet& set) {
    if (inPlace && !set.only)
        throw NeedsCopy{};
    const std::optional<size_t> length = lengthOfAll(set);
    if (length && withCommonLength.insert(&set).second)
        assume([&set, length] { return lengthOfAll(set) == length; });
    return length;
}

std::optional<std::vector<String*>> OuterData::commonKeys(const OuterSet& set) {
    if (inPlace && !set.only)
        throw NeedsCopy{};
    std::optional<std::vector<String*>> keys = keysOfAll(set);
    if (!keys)
        return keys;
    for (String*& key : *keys)
        key = vm.program.constant(key->view());
    if (withCommonKeys.insert(&set).second)
        assume([&set, expected = *keys] {
            const std::optional<std::vector<String*>> found = keysOfAll(set);
            return found && std::ranges::equal(*found, expected, sameText);
        });
    return keys;
}

size_t OuterData::targetNumber(const Prototype* prototype) {
    return targetNumbers.try_emplace(prototype, targetNumbers.size()).first->second;
}

const std::vector<Target>& OuterData::targetsOf(OuterSet& set) {
    if (!set.targets.empty())
        return set.targets;
    if (inPlace && !set.only)
        throw NeedsCopy{};
    std::set<const Prototype*> prototypes;
    for (const Value object : set.objects)
        if (object.isFunction())
            prototypes.insert(object.function()->prototype);
    for (const Prototype* prototype : prototypes)
        set.targets.push_back(
            {prototype, prototypes.size() == 1 ? &set : &sets.emplace_back(OuterSet{kFunctions})});
    // Not by address, so that every run makes the same kernel.
    std::ranges::sort(set.targets, {}, [](const Target& target) {
        const Prototype& code = *target.prototype;
        return std::pair(code.builtin ? code.builtin->name() : code.file->name, code.declaration.offset);
    });
    for (Target& target : set.targets)
        target.number = targetNumber(target.prototype);
    groupByTarget(set);
    assume([&set] { return groupByTarget(set); });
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

size_t OuterData::addArgument(OuterSet& set) {
    const size_t word = set.words.emplace_back(addArgument(set.only.value_or(Value::none())));
    assume([this, &set, word] {
        arguments[word] = set.only.value_or(Value::none());
        return true;
    });
    return word;
}

std::vector<uint64_t> OuterData::argumentsFromElements() const {
    std::vector<uint64_t> words;
    std::vector<const OuterSet*> waiting;
    if (const auto root = roots.find(&elements); root != roots.end())
        waiting.push_back(root->second);
    while (!waiting.empty()) {
        const OuterSet& set = *waiting.back();
        waiting.pop_back();
        if ((set.types & (kNumbers | kContainers)) != 0)
            words.insert(words.end(), set.words.begin(), set.words.end());
        for (const auto& [field, child] : set.children)
            if (field.isElement() || field.kind == Field::Kind::Key || field.kind >= Field::Kind::Values)
                waiting.push_back(child);
    }
    return words;
}

size_t OuterData::baseWord() {
    if (!base)
        base = addArgument(Value(0.0));
    return *base;
}

bool OuterData::readAgain(Value newFunction, Value newElements, size_t newBudget) {
    function = newFunction;
    elements = newElements;
    budget = newBudget;
    valuesRead = 0;
    views.clear();
    strings.clear();
    stringNumbers.clear();
    return std::ranges::all_of(steps, [](const std::function<bool()>& step) { return step(); });
}

void OuterData::release() {
    for (OuterSet& set : sets)
        set.objects = std::vector<Value>();
    views.clear();
    stringNumbers = decltype(stringNumbers)();
    strings = std::vector<String*>();
}

uint64_t OuterData::numberOf(String* string) {
    const auto [entry, added] = stringNumbers.try_emplace(string->view(), strings.size());
    if (added)
        strings.push_back(string);
    return entry->second;
}

} // namespace ash::kernel
