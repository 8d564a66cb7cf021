#include "stdlib/compute/outcomes.h"

#include "vm/text.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace ash {

namespace {

using Kind = Outline::Kind;

// These also end the walk of an outcome that holds itself, or the same empty array again and again.
constexpr size_t kMostDepth = 32;
constexpr size_t kMostParts = 4 * pyre::ir::kMostColumns;

// What is wrong with a part of an outcome.
struct Flaw {
    Value culprit;
    std::string found, wanted;
    std::string path{}; // grows on the way out
};

std::string stepTo(const Outline& outline, size_t index) {
    if (outline.kind == Kind::Array)
        return "[" + std::to_string(index) + "]";
    return stepToKey(outline.keys[index]->view());
}

std::string withoutDot(const std::string& path) {
    return path.substr(path.starts_with('.') ? 1 : 0);
}

void raise(const Samples& samples, uint64_t index, const Flaw& flaw) {
    samples.refuse(index, flaw.culprit,
                   flaw.found + (flaw.path.empty() ? "" : " in `" + withoutDot(flaw.path) + "`"),
                   flaw.wanted);
}

template <typename Visit>
void within(const Outline& outline, size_t index, const Visit& visit) try {
    visit();
} catch (Flaw& flaw) {
    flaw.path.insert(0, stepTo(outline, index));
    throw;
}

class Outliner {
public:
    explicit Outliner(Vm& vm) : vm(vm) {}

    Outline of(Value value, size_t depth) {
        if (++parts > kMostParts || numbers > pyre::ir::kMostColumns || depth > kMostDepth)
            throw std::length_error(depth > kMostDepth
                                        ? "arrays and maps over " + std::to_string(kMostDepth) + " deep"
                                        : "over " + std::to_string(pyre::ir::kMostColumns) + " parts");
        if (value.isNumber() || value.isBoolean())
            return ++numbers, Outline{};
        if (!value.isArray() && !value.isMap())
            throw Flaw{value, typeWithArticle(value.type()), "a number, or an array or map of numbers"};
        Outline outline{value.isMap() ? Kind::Map : Kind::Array, 0};
        const auto add = [&](Value part) {
            within(outline, outline.length++, [&] { outline.parts.push_back(of(part, depth + 1)); });
            outline.width += outline.parts.back().width;
        };
        if (value.isMap()) {
            value.map()->forEach([&](String* key, Value part) {
                outline.keys.push_back(vm.program.constant(key->view()));
                add(part);
            });
            return outline;
        }
        std::ranges::for_each(value.array()->elements(), add);
        if (outline.length > 0 &&
            std::ranges::adjacent_find(outline.parts, std::not_equal_to()) == outline.parts.end())
            outline.parts = {Outline(outline.parts[0])};
        return outline;
    }

private:
    Vm& vm;
    size_t parts = 0, numbers = 0;
};

[[noreturn]] void refuseShape(Value value, const Outline& outline) {
    const char* const like = " as for sample 0";
    if (outline.kind == Kind::Number)
        throw Flaw{value, value.isNumber() ? "nan" : typeWithArticle(value.type()), "a number or a boolean"};
    if (outline.kind == Kind::Array)
        throw Flaw{value,
                   value.isArray() ? "an array of " + counted(value.array()->count, "element")
                                   : typeWithArticle(value.type()),
                   "an array of " + counted(outline.length, "element") + like};
    if (!value.isMap())
        throw Flaw{value, typeWithArticle(value.type()), std::string("a map") + like};
    for (String* key : outline.keys)
        if (!value.map()->find(key))
            throw Flaw{value, "a map without the key " + inQuotes(key->view()),
                       std::string("one with it") + like};
    std::string_view extra;
    value.map()->forEach([&](String* key, Value) {
        if (std::ranges::none_of(outline.keys, [&](const String* known) { return sameText(known, key); }))
            extra = key->view();
    });
    throw Flaw{value, "a map with the key " + inQuotes(extra), std::string("one without it") + like};
}

void writeParts(Value value, const Outline& outline, double*& row) {
    if (outline.kind == Kind::Number) {
        if (std::isnan(value.number()) && !value.isBoolean())
            refuseShape(value, outline);
        *row++ = !value.isBoolean() ? value.number() : value.truth() ? 1 : 0;
        return;
    }
    const bool isMap = outline.kind == Kind::Map;
    if (isMap ? !value.isMap() || value.map()->count() != outline.length
              : !value.isArray() || value.array()->count != outline.length)
        refuseShape(value, outline);
    for (size_t i = 0; i < outline.length; ++i) {
        const Value* part = isMap ? value.map()->find(outline.keys[i]) : &value.array()->items[i];
        if (!part)
            refuseShape(value, outline);
        within(outline, i, [&] { writeParts(*part, outline.part(i), row); });
    }
}

Value build(Vm& vm, const Outline& outline, const std::function<Value(size_t)>& leaf, size_t& column) {
    if (outline.kind == Kind::Number)
        return leaf(column++);
    const Value whole =
        outline.kind == Kind::Map ? Value(vm.emptyMap()) : Value(newArray(vm.heap, outline.length));
    for (size_t i = 0; i < outline.length; ++i) {
        const Value part = build(vm, outline.part(i), leaf, column);
        if (whole.isMap())
            store(vm.heap, whole.map(), outline.keys[i], part);
        else
            push(vm.heap, whole.array(), part);
    }
    return whole;
}

} // namespace

std::shared_ptr<const Outline> outlineOf(const Samples& samples, Vm& vm, Value outcome) try {
    auto outline = std::make_shared<const Outline>(Outliner(vm).of(outcome, 0));
    if (outline->width > pyre::ir::kMostColumns)
        throw std::length_error("over " + std::to_string(pyre::ir::kMostColumns) + " parts");
    if (outline->width == 0)
        throw Flaw{outcome, "no number at all", "a number, or an array or map of numbers"};
    return outline;
} catch (const Flaw& flaw) {
    raise(samples, 0, flaw);
    return nullptr;
} catch (const std::length_error& excess) {
    samples.refuse(0, Value::none(), excess.what(), "an outcome within that limit");
    return nullptr;
}

bool writeRow(const Samples& samples, uint64_t index, Value outcome, const Outline& outline,
              double* row) try {
    writeParts(outcome, outline, row);
    return true;
} catch (const Flaw& flaw) {
    raise(samples, index, flaw);
    return false;
}

Value shapedLike(Vm& vm, const Outline& outline, const std::function<Value(size_t column)>& leaf) {
    size_t column = 0;
    return build(vm, outline, leaf, column);
}

std::string stepToKey(std::string_view key) {
    const auto isLetter = [](char c) { return c == '_' || std::isalnum(static_cast<unsigned char>(c)) != 0; };
    return !key.empty() && std::ranges::all_of(key, isLetter) ? "." + std::string(key)
                                                              : "[" + inQuotes(key) + "]";
}

std::string nameOfColumn(const Outline& outline, size_t column) {
    std::string path;
    for (const Outline* here = &outline; here->kind != Kind::Number;) {
        size_t index = 0;
        for (; column >= here->part(index).width; ++index)
            column -= here->part(index).width;
        path += stepTo(*here, index);
        here = &here->part(index);
    }
    return withoutDot(path);
}

} // namespace ash
