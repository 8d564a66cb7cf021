// Copies what a kernel reads of the heap into its data, in the layout that outer_data.h gives.
#include "compiler/kernel/outer_data.h"
#include "vm/scan.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

namespace ash::kernel {

class Packer {
public:
    explicit Packer(OuterData& outer) : outer(outer) {
        // All elements are packed at once, however many ways they are read.
        std::set<std::pair<const OuterSet*, Field>> seen;
        std::set<const OuterSet*> sets;
        for (const auto& [set, field] : outer.reads) {
            if (const Field whole = field.isElement() ? Field{} : field; seen.emplace(set, whole).second)
                reads.emplace_back(set, whole);
            if (!sets.insert(set).second)
                continue;
            const auto added = objects.insert(objects.end(), set->objects.begin(), set->objects.end());
            std::ranges::inplace_merge(objects, added, {}, &Value::bits);
        }
        const auto repeats = std::ranges::unique(objects, {}, &Value::bits);
        objects.erase(repeats.begin(), repeats.end());
    }

    std::vector<uint64_t> run() {
        layOut();
        for (size_t i = 0; i < outer.arguments.size(); ++i)
            put(i, outer.arguments[i]);
        if (outer.base)
            words[*outer.base] = reinterpret_cast<uintptr_t>(words.data()) / sizeof(uint64_t);
        forEachRead([&](Value object, size_t index, Field field, size_t slot) {
            if (!field.isElement())
                return put(positions[index] + slot, outer.read(object, field));
            const std::span<const Value> elements = object.array()->elements();
            const size_t first = positions[index] + 1;
            if (!holdsTypeFrom(Type::None, elements))
                std::ranges::transform(elements, words.data() + first, &Value::bits);
            else
                for (size_t i = 0; i < elements.size(); ++i)
                    put(first + i, elements[i]);
        });
        if (outer.order)
            appendOrder(*outer.order);
        return std::move(words);
    }

private:
    void appendOrder(size_t argument) {
        std::vector<size_t> numbers(outer.strings.size());
        std::iota(numbers.begin(), numbers.end(), 0);
        std::ranges::sort(numbers, {}, [&](size_t number) { return outer.strings[number]->view(); });
        const size_t table = words[argument] = words.size();
        words.resize(table + 2 * numbers.size());
        for (size_t rank = 0; rank < numbers.size(); ++rank) {
            words[table + 2 * numbers[rank]] = rank;
            words[table + 2 * rank + 1] = Value::tagOf(Type::String) | numbers[rank];
        }
    }

    // Objects are mostly met in the order of their addresses, so the one after the latest is tried first.
    size_t indexOf(Value object, size_t& latest) const {
        ++latest;
        if (latest >= objects.size() || objects[latest].bits() != object.bits())
            latest = std::ranges::lower_bound(objects, object.bits(), {}, &Value::bits) - objects.begin();
        return latest;
    }

    template <typename Visit>
    void forEachRead(Visit visit) {
        size_t latest = 0;
        for (const auto& [set, field] : reads) {
            const size_t slot = field.isElement() ? 0 : outer.slotOf(field);
            for (const Value object : set->objects)
                if (field.isOf(object))
                    visit(object, indexOf(object, latest), field, slot);
        }
    }

    void layOut() {
        std::vector<size_t> sizes(objects.size(), 1);
        forEachRead([&](Value object, size_t index, Field field, size_t slot) {
            sizes[index] = std::max(sizes[index], 1 + (field.isElement() ? object.array()->count : slot));
        });
        size_t end = outer.arguments.size();
        positions = std::move(sizes);
        for (size_t& position : positions)
            end += std::exchange(position, end);
        words.reserve(end + outer.arguments.size());
        words.resize(end);
        for (size_t i = 0; i < objects.size(); ++i)
            words[positions[i]] = firstWordOf(objects[i]);
    }

    static uint64_t firstWordOf(Value object) { return object.isArray() ? object.array()->count : 0; }

    // An object that is not looked into still has an identity, and an array its length.
    size_t positionOf(Value object) {
        if (const size_t index = indexOf(object, latestPut);
            index < objects.size() && objects[index].bits() == object.bits())
            return positions[index];
        const auto [entry, added] = unread.try_emplace(object.object(), words.size());
        if (added)
            words.push_back(firstWordOf(object));
        return entry->second;
    }

    void put(size_t position, Value value) {
        value = value.isNone() ? Value::none() : value; // a kernel compares words
        const uint64_t word =
            !value.isObject() || (outer.inPlace && !value.isString())
                ? value.bits()
                : Value::tagOf(value.type()) |
                      (value.isString() ? outer.numberOf(value.string()) : positionOf(value));
        words[position] = word;
        if (outer.packedObjects && value.isObject() && !value.isString())
            outer.packedObjects->emplace(word & kPayloadMask, value);
    }

    OuterData& outer;
    std::vector<std::pair<const OuterSet*, Field>> reads;
    std::vector<Value> objects; // that are looked into, by address
    std::vector<size_t> positions;
    std::unordered_map<const void*, size_t> unread;
    std::vector<uint64_t> words;
    size_t latestPut = 0;
};

size_t OuterData::orderWord() {
    if (inPlace)
        throw NeedsCopy{};
    order = order ? *order : addArgument(Value(0.0));
    return *order;
}

void OuterData::keepObjects() {
    if (inPlace)
        throw NeedsCopy{};
    packedObjects.emplace();
}

Value OuterData::objectAt(uint64_t position) const {
    return packedObjects && packedObjects->contains(position) ? packedObjects->at(position) : Value::none();
}

std::vector<uint64_t> OuterData::pack() {
    if (packedObjects)
        packedObjects.emplace();
    return Packer(*this).run();
}

} // namespace ash::kernel
