#include "stdlib/derivatives/inputs.h"

#include "stdlib/compute/checks.h"
#include "stdlib/compute/outcomes.h"
#include "vm/builtin_call.h"
#include "vm/text.h"

#include <algorithm>
#include <cmath>

namespace ash {

namespace {

// These also end the walk of a value that holds itself, or the same array again and again.
constexpr size_t kMostDepth = 32;
constexpr size_t kMostParts = size_t{1} << 22;

// As `cholesky` judges it.
constexpr double kMostAsymmetry = 1e-8;

template <typename Visit>
void forEachPart(Value value, const Visit& visit) {
    if (value.isArray())
        std::ranges::for_each(value.array()->elements(), visit);
    else if (value.isMap())
        value.map()->forEach([&](String* key, Value) { visit(*value.map()->find(key)); });
}

Value checkedSize(Value whole, const std::string& name, size_t most) {
    size_t parts = 0, numbers = 0;
    const std::function<void(Value, size_t)> count = [&](Value value, size_t depth) {
        if (depth > kMostDepth)
            throw Refusal{name + " has arrays and maps over " + std::to_string(kMostDepth) + " deep"};
        numbers += value.isNumber() ? 1 : 0;
        ++parts;
        if (numbers > most || parts > kMostParts)
            throw Refusal{
                name + " has over " +
                (numbers > most ? std::to_string(most) + " numbers" : std::to_string(kMostParts) + " parts") +
                "; let the function read those that need no derivative from outside"};
        forEachPart(value, [&](Value part) { count(part, depth + 1); });
    };
    count(whole, 0);
    if (numbers == 0)
        throw Refusal{name + " is " + describe(whole) + ", not a number or arrays and maps with numbers"};
    return whole;
}

template <typename Leaf>
Value rebuilt(Vm& vm, Value value, const Leaf& leaf) {
    if (value.isArray()) {
        Array* array = newArray(vm.heap, value.array()->count);
        for (const Value element : value.array()->elements())
            push(vm.heap, array, rebuilt(vm, element, leaf));
        return Value(array);
    }
    if (!value.isMap())
        return leaf(value);
    Map* map = vm.emptyMap();
    value.map()->forEach([&](String* key, Value part) { store(vm.heap, map, key, rebuilt(vm, part, leaf)); });
    return Value(map);
}

// Counts `skipped` down over the numbers before the wanted one.
bool findPath(Value value, size_t& skipped, std::string& path) {
    if (value.isNumber())
        return skipped-- == 0;
    for (size_t i = 0; value.isArray() && i < value.array()->count; ++i)
        if (findPath(value.array()->items[i], skipped, path))
            return path.insert(0, "[" + std::to_string(i) + "]"), true;
    bool found = false;
    if (value.isMap())
        value.map()->forEach([&](String* key, Value part) {
            if (!found && findPath(part, skipped, path)) {
                path.insert(0, stepToKey(key->view()));
                found = true;
            }
        });
    return found;
}

} // namespace

Value deepCopy(Vm& vm, Value value) {
    return rebuilt(vm, value, std::identity());
}

Inputs::Inputs(Vm& vm, Value given, const char* name, size_t most)
    : vm(vm), name(name), root(deepCopy(vm, checkedSize(given, name, most))), keepRoot(vm, root) {
    collect(root);
}

void Inputs::collect(Value& value) {
    const size_t first = cells.size();
    if (value.isNumber()) {
        cells.push_back(&value);
        given.push_back(value.number());
        twins.push_back(first);
    }
    forEachPart(value, [&](Value& part) { collect(part); });
    if (value.isArray())
        findTwins(*value.array(), first);
}

void Inputs::findTwins(const Array& rows, size_t first) {
    const size_t n = rows.count;
    const auto isRow = [&](Value row) {
        return row.isArray() && row.array()->count == n && firstNonNumber(*row.array()) == n;
    };
    if (!std::ranges::all_of(rows.elements(), isRow))
        return;
    const auto at = [&](size_t i, size_t j) { return given[first + i * n + j]; };
    for (size_t i = 0; i < n; ++i)
        for (size_t j = 0; j < i; ++j)
            if (!(std::abs(at(i, j) - at(j, i)) <= kMostAsymmetry * std::sqrt(std::abs(at(i, i) * at(j, j)))))
                return;
    for (size_t i = 0; i < n; ++i)
        for (size_t j = 0; j < i; ++j)
            twins[first + i * n + j] = first + j * n + i;
}

Value Inputs::shapedLike(const std::function<double(size_t input)>& numberOf) const {
    size_t input = 0;
    return rebuilt(vm, root, [&](Value leaf) {
        return leaf.isNumber() ? Value::foreign(numberOf(input++)) : Value::none();
    });
}

std::string Inputs::nameOf(size_t input) const {
    std::string path;
    findPath(root, input, path);
    return "`" + (path.starts_with('.') ? path.substr(1) : name + path) + "`";
}

} // namespace ash
