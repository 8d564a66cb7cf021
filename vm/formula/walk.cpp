#include "vm/formula/walk.h"

#include "vm/formula/element.h"
#include "vm/limits.h"
#include "vm/text.h"

#include <algorithm>

namespace ash {

namespace {

std::string shapeText(Value array) {
    if (depthOf(array) == 1)
        return "a flat array of " + std::to_string(array.array()->count);
    std::string text;
    for (size_t level = depthOf(array); level > 0; --level) {
        text += (text.empty() ? "" : "x") + std::to_string(array.array()->count);
        array = level > 1 ? array.array()->items[0] : array;
    }
    return text;
}

template <typename Apply>
class Walk {
public:
    Walk(Vm& vm, std::string_view name, Arguments whole, const Apply& apply)
        : vm(vm), name(name), whole(whole), apply(apply) {}

    Value run(Arguments operands, const ElementPlace* place, size_t level) const {
        std::array<size_t, 3> depths{};
        std::ranges::transform(operands, depths.begin(), depthOf);
        const auto deepest = static_cast<size_t>(std::ranges::max_element(depths) - depths.begin());
        if (depths[deepest] == 0)
            return apply(operands, place);
        if (level + depths[deepest] > kMaxArrayDepth)
            return vm.raise(std::string(name) + ": an array holds itself, or arrays more than " +
                            std::to_string(kMaxArrayDepth) + " deep");
        const size_t count = operands[deepest].array()->count;
        bool sharesRow = false;
        for (size_t i = 0; i < operands.size(); ++i) {
            const bool isPaired = depths[i] == depths[deepest];
            if (isPaired ? operands[i].array()->count != count : depths[i] > 1)
                return refuseShapes(operands, i, deepest, place);
            sharesRow = sharesRow || (!isPaired && depths[i] == 1);
        }

        Array* results = newArray(vm.heap, count);
        std::array<Value, 3> elements{};
        for (ElementPlace inner{place, 0}; inner.index < count; ++inner.index) {
            if (isInterrupted())
                return vm.stop(Failure::Kind::Interrupted);
            bool hasArray = false;
            for (size_t i = 0; i < operands.size(); ++i) {
                const bool isPaired = depths[i] == depths[deepest];
                elements[i] = isPaired ? operands[i].array()->items[inner.index] : operands[i];
                hasArray = hasArray || elements[i].isArray();
                if (isPaired && sharesRow && !elements[i].isArray())
                    return vm.raise(std::string(name) + ": the element" + placeText(&inner) + " is " +
                                    typeWithArticle(elements[i].type()) + ", not a row");
            }
            const Arguments some(elements.data(), operands.size());
            const Value result = hasArray ? run(some, &inner, level + 1) : apply(some, &inner);
            if (result.isFailed())
                return result;
            results->items[results->count++] = result;
        }
        return Value(results);
    }

private:
    [[gnu::cold]] Value refuseShapes(Arguments operands, size_t one, size_t other,
                                     const ElementPlace* place) const {
        const auto both = [&](Arguments arrays) {
            return shapeText(arrays[std::min(one, other)]) + " and " +
                   shapeText(arrays[std::max(one, other)]);
        };
        std::string message = std::string(name) + ": the shapes differ: ";
        // Past the first row, it is that row which differs from the others.
        const bool isFirst = indicesOf(place).find_first_not_of("[0]") == std::string::npos;
        const bool showsWhole = isFirst && whole[one].isArray() && whole[other].isArray();
        message += showsWhole ? both(whole) : both(operands) + placeText(place);
        return vm.raise(message, [](const Failure&) -> std::string {
            return "arrays go together if their shapes are equal, or if one is flat and as long as each row "
                   "of the "
                   "other\nconcat(a, b) joins two arrays";
        });
    }

    Vm& vm;
    std::string_view name;
    Arguments whole;
    const Apply& apply;
};

Value asNumber(Value value) {
    return value.isBoolean() ? Value(value.truth() ? 1.0 : 0.0) : value;
}

class Operation {
public:
    Operation(Vm& vm, Elementwise op, Arguments whole)
        : vm(vm), op(op), whole(whole), info(infoOf(op)), function(functionOf(op)), rules(rulesOf(op)) {}

    Value operator()(Arguments elements, const ElementPlace* place) const {
        if (info.takes[0] == 'o' && elements[0].isString() && elements[1].isString()) {
            const int order = elements[0].string()->view().compare(elements[1].string()->view());
            return Value::boolean(op == Elementwise::Less ? order < 0 : order <= 0);
        }
        std::array<Value, 3> taken{};
        for (size_t i = 0; i < elements.size(); ++i) {
            const char kind = info.takes[i];
            taken[i] = kind == 'c' || kind == 'o' ? asNumber(elements[i]) : elements[i];
            const bool fits = kind == 'f'   ? taken[i].isBoolean()
                              : kind == 'v' ? !taken[i].isMap() && !taken[i].isFunction()
                                            : taken[i].isNumber();
            if (!fits || (rules[i] && !rules[i]->allows(taken[i].number())))
                return refuse(i, taken[i], place);
        }
        return function(taken[0], taken[1], taken[2]);
    }

private:
    [[gnu::cold]] Value refuse(size_t operand, Value found, const ElementPlace* place) const {
        const char kind = info.takes[operand];
        const pyre::ParameterRule* rule = rules[operand];
        const char* wanted = rule          ? rule->wanted
                             : kind == 'f' ? "a boolean"
                             : kind == 'v' ? "a number, a boolean, a string or none"
                                           : "a number";
        const std::string subject = rule                        ? rule->name
                                    : op <= Elementwise::AtMost ? "an operand"
                                                                : "an argument";
        const std::string text = rule && found.isNumber() ? exactly(found.number()) : describe(found);
        const auto explain = [](const Failure& failure) -> std::string {
            return failure.culprits[0].isString()
                       ? "str() turns an array into text, and num() text into a number"
                   : failure.culprits[0].isNone() ? "leave missing values out first, with filter()"
                                                  : "";
        };
        return vm.raise(std::string(info.name) + ": " + subject +
                            placeText(whole[operand].isArray() ? place : nullptr) + " is " + text + ", not " +
                            wanted,
                        explain, {found});
    }

    Vm& vm;
    Elementwise op;
    Arguments whole;
    const ElementwiseInfo& info;
    ElementFunction function;
    std::array<const pyre::ParameterRule*, 3> rules;
};

} // namespace

size_t depthOf(Value value) {
    size_t depth = 0;
    for (; value.isArray() && depth <= kMaxArrayDepth; ++depth)
        value = value.array()->count > 0 ? value.array()->items[0] : Value::none();
    return depth;
}

std::string indicesOf(const ElementPlace* place) {
    std::string indices;
    for (; place; place = place->outer)
        indices.insert(0, "[" + std::to_string(place->index) + "]");
    return indices;
}

std::string placeText(const ElementPlace* place) {
    return place ? " at " + indicesOf(place) : "";
}

Value walkElements(Vm& vm, std::string_view name, Arguments operands, const ElementVisitor& apply) {
    return Walk(vm, name, operands, apply).run(operands, nullptr, 0);
}

Value walkElements(Vm& vm, Elementwise op, Arguments operands) {
    const Operation operation(vm, op, operands);
    return Walk(vm, infoOf(op).name, operands, operation).run(operands, nullptr, 0);
}

} // namespace ash
