#include "vm/operators.h"

#include "vm/formula/formula.h"
#include "vm/operation.h"
#include "vm/suggest.h"
#include "vm/text.h"

namespace ash {

namespace {

constexpr const char* kOperatorContexts[] = {"'+'", "'-'", "'*'", "'/'",  "'%'", "'**'",
                                             "'&'", "'|'", "'^'", "'<<'", "'>>'"};

bool isNumeric(Value value) {
    return value.isNumber() || value.isBoolean();
}

double toNumber(Value numeric) {
    return numeric.isBoolean() ? static_cast<double>(numeric.truth()) : numeric.number();
}

std::string explainOperands(const Failure& failure) {
    const Value a = failure.culprits[0];
    const Value b = failure.culprits[1];
    std::string note = "the operands are " + describe(a) + " and " + describe(b);
    if ((a.isString() && b.isNumber()) || (a.isNumber() && b.isString()))
        note += "\nstr() turns a number into text, and num() text into a number";
    return note;
}

std::string explainComparison(const Failure& failure) {
    return explainOperands(failure) +
           (holdsArray(failure.culprits)
                ? "\na condition needs one answer: test min(xs), max(xs) or sum(xs > 0)\nwhere(flags, a, b) "
                  "chooses by element, and (a > 0) & (b > 0) joins flags"
                : "");
}

std::string explainOperand(const Failure& failure) {
    return "the value is " + describe(failure.culprits[0]);
}

std::string explainEach(const Failure& failure) {
    return explainOperand(failure) +
           (failure.culprits[0].isNumber() ? "\nto count up to it, write range(...)" : "");
}

std::string explainCondition(const Failure& failure) {
    const Value condition = failure.culprits[0];
    return "a condition is a boolean, a number or none, but this is " + describe(condition) +
           (condition.isFunction() ? "\nto call it, add (...)"
                                   : "\nto ask whether it is empty, test len(...) == 0");
}

std::string explainIndex(const Failure& failure) {
    const bool mayMeanMethod = failure.culprits[0].isArray() && failure.culprits[1].isString();
    return std::string(typeWithArticle(failure.culprits[0].type())) + " cannot be indexed with " +
           describe(failure.culprits[1]) +
           (mayMeanMethod ? "\nan array has no fields or methods; write len(xs), push(xs, x) and so on" : "");
}

std::string explainContainer(const Failure& failure) {
    return "only an array, a map or a string can be indexed, but this is " + describe(failure.culprits[0]);
}

std::string explainBounds(const Failure& failure) {
    const Value container = failure.culprits[0];
    const Value index = failure.culprits[1];
    std::string note = "the index is " + preview(index) + ", but the " + typeName(container.type()) +
                       " has " +
                       (container.isArray() ? counted(container.array()->count, "element")
                                            : counted(container.string()->length, "byte"));
    if (container.isArray() && index.number() == container.array()->count)
        note += "\nindices start at 0, and only push(array, value) makes an array longer";
    if (index.number() < 0)
        note += "\nnegative indices do not count from the end; the last one is len(...) - 1";
    return note;
}

std::string explainMissingKey(const Failure& failure) {
    const Map* map = failure.culprits[0].map();
    const Value key = failure.culprits[1];
    Suggester suggester(key.string()->view());
    std::string listed;
    size_t seen = 0;
    map->forEach([&](String* candidate, Value) {
        suggester.consider(candidate->view());
        if (++seen <= 8)
            listed += (seen > 1 ? ", " : "") + preview(Value(candidate));
    });
    std::string note = "the map has no key " + preview(key);
    note += seen == 0 ? "; it is empty" : "; it has " + listed + (seen > 8 ? ", ..." : "");
    if (!suggester.best().empty())
        note += "\ndid you mean \"" + std::string(suggester.best()) + "\"?";
    return note;
}

std::string explainArity(const Failure& failure) {
    const Prototype& prototype = *failure.culprits[0].function()->prototype;
    return "the function is " + signatureOf(prototype) + ", from " + prototype.file->name + ":" +
           std::to_string(prototype.file->lineOf(prototype.declaration.offset));
}

Value invalidOperand(Vm& vm, const char* context, Failure::Explain explain,
                     std::initializer_list<Value> culprits) {
    return vm.raise(std::string("invalid operand type in ") + context, explain, culprits);
}

[[gnu::cold]] Value raiseBitOperand(Vm& vm, const char* context, double operand) {
    const auto explain = [](const Failure& failure) -> std::string {
        const std::string advice = hasFraction(failure.culprits[0].number())
                                       ? "floor() or round() makes a number whole"
                                       : "x % 2 ** 32 keeps the low bits of a large number";
        return failure.culprits[1].truth() ? "'^' is exclusive or; a power is written with '**'\n" + advice
                                           : advice;
    };
    return vm.raise(std::string(context) + " takes whole numbers that fit 64 bits, not " + exactly(operand),
                    explain, {Value(operand), Value::boolean(context[1] == '^')});
}

[[gnu::cold]] Value raiseUnsuited(Vm& vm, Operator op, double a, double b) {
    const char* context = kOperatorContexts[static_cast<int>(op)];
    if (!pyre::isInteger(a) || !pyre::isInteger(b))
        return raiseBitOperand(vm, context, pyre::isInteger(a) ? b : a);
    const auto explain = [](const Failure&) -> std::string {
        return "x * 2 ** n scales by any power of two";
    };
    return vm.raise(std::string(context) + " shifts by 0 to 63 bits, not " + exactly(b), explain);
}

template <typename Compare>
Value compare(Vm& vm, Value a, Value b, Compare holds) {
    if (a.isString() && b.isString())
        return Value::boolean(holds(a.string()->view(), b.string()->view()));
    if (!isNumeric(a) || !isNumeric(b))
        return invalidOperand(vm, "comparison", explainComparison, {a, b});
    return Value::boolean(holds(toNumber(a), toNumber(b)));
}

// False after raising.
bool findPosition(Vm& vm, Value container, Value index, size_t count, size_t& position) {
    if (!isNumeric(index)) {
        invalidOperand(vm, container.isArray() ? "array index" : "string index", explainIndex,
                       {container, index});
        return false;
    }
    if (hasFraction(toNumber(index))) {
        raiseFraction(vm, "the index", index.number());
        return false;
    }
    position = static_cast<size_t>(pyre::toInteger(toNumber(index)));
    if (position >= count)
        raiseOutOfBounds(vm, container, index);
    return position < count;
}

Value raiseBadKey(Vm& vm, Value map, Value key) {
    return vm.raise("map keys must be strings", explainIndex, {map, key});
}

// A key that was made at run time gives way to the equal constant, so that the next look hits by address.
void remember(Map* map, String* key, uint32_t found, uint16_t& slot) {
    if (!map->table->shared)
        map->table->keys()[found] = key;
    slot = static_cast<uint16_t>(found);
}

} // namespace

Value applyOperator(Vm& vm, Operator op, Value a, Value b) {
    if (op == Operator::Add && a.isString() && b.isString())
        return Value(concatenate(vm.heap, a.string(), b.string()));
    if ((a.isArray() || b.isArray()) && elementwiseOf(op) != Elementwise::None)
        return applyByElement(vm, elementwiseOf(op), std::array{a, b});
    if (!isNumeric(a) || !isNumeric(b))
        return invalidOperand(vm, kOperatorContexts[static_cast<int>(op)], explainOperands, {a, b});
    if (!suitsOperator(op, toNumber(a), toNumber(b)))
        return raiseUnsuited(vm, op, toNumber(a), toNumber(b));
    return Value(calculate(op, toNumber(a), toNumber(b)));
}

Value negate(Vm& vm, Value operand) {
    if (operand.isArray())
        return applyByElement(vm, Elementwise::Negate, {&operand, 1});
    if (!isNumeric(operand))
        return invalidOperand(vm, "unary '-'", explainOperand, {operand});
    return Value(-toNumber(operand));
}

Value invertBits(Vm& vm, Value operand) {
    if (operand.isArray())
        return applyByElement(vm, Elementwise::Not, {&operand, 1});
    if (!isNumeric(operand))
        return invalidOperand(vm, "'~'", explainOperand, {operand});
    if (!pyre::isInteger(toNumber(operand)))
        return raiseBitOperand(vm, "'~'", operand.number());
    return Value(static_cast<double>(~pyre::toInteger(toNumber(operand))));
}

Value truthOf(Vm& vm, Value condition) {
    if (condition.isObject())
        return invalidOperand(vm, "condition", explainCondition, {condition});
    return Value::boolean(!condition.isNone() && toNumber(condition) != 0);
}

Value isLess(Vm& vm, Value a, Value b) {
    return compare(vm, a, b, std::less<>());
}

Value isAtMost(Vm& vm, Value a, Value b) {
    return compare(vm, a, b, std::less_equal<>());
}

Value compareValues(Vm& vm, Elementwise lessOrAtMost, Value a, Value b) {
    if (a.isArray() || b.isArray())
        return applyByElement(vm, lessOrAtMost, std::array{a, b});
    return lessOrAtMost == Elementwise::Less ? isLess(vm, a, b) : isAtMost(vm, a, b);
}

Value getIndex(Vm& vm, Value container, Value key) {
    size_t position = 0;
    switch (container.type()) {
    case Type::Array:
        if (!findPosition(vm, container, key, container.array()->count, position))
            return Value::failed();
        return container.array()->items[position];
    case Type::Map:
        if (!key.isString())
            return raiseBadKey(vm, container, key);
        if (const Value* found = container.map()->find(key.string()))
            return *found;
        return vm.raise("key not found", explainMissingKey, {container, key});
    case Type::String:
        if (key.isString())
            return container;
        if (!findPosition(vm, container, key, container.string()->length, position))
            return Value::failed();
        return vm.character(container.string()->bytes[position]);
    default: return invalidOperand(vm, "indexing", explainContainer, {container});
    }
}

Value setIndex(Vm& vm, Value container, Value key, Value value) {
    size_t position = 0;
    switch (container.type()) {
    case Type::Array:
        if (!findPosition(vm, container, key, container.array()->count, position))
            return Value::failed();
        return container.array()->items[position] = value;
    case Type::Map:
        if (!key.isString())
            return raiseBadKey(vm, container, key);
        store(vm.heap, container.map(), key.string(), value);
        return value;
    case Type::String: return vm.raise("cannot assign to a string index");
    default: return invalidOperand(vm, "index-assign", explainContainer, {container});
    }
}

Value getField(Vm& vm, Value container, String* key, uint16_t& slot) {
    const uint32_t found = container.isMap() ? container.map()->table->find(key) : KeyTable::kAbsent;
    if (found == KeyTable::kAbsent)
        return getIndex(vm, container, Value(key));
    remember(container.map(), key, found, slot);
    return container.map()->values[found];
}

Value setField(Vm& vm, Value container, String* key, uint16_t& slot, Value value) {
    if (!container.isMap())
        return setIndex(vm, container, Value(key), value);
    remember(container.map(), key, store(vm.heap, container.map(), key, value), slot);
    return value;
}

Value sequenceOf(Vm& vm, Value source) {
    if (source.isArray() || source.isString())
        return source;
    if (source.isMap())
        return Value(startKeyWalk(vm.heap, source.map()));
    return vm.raise("each expects an array, map, or string", explainEach, {source});
}

Value say(Vm& vm, Value value) {
    std::string text;
    if (!value.isString() && !appendText(text, value, NumberStyle::Rounded))
        return vm.stop(Failure::Kind::Interrupted);
    const int error = vm.output.writeLine(value.isString() ? value.string()->view() : text);
    return error == 0 ? value : vm.stopForOutput(error);
}

Value raiseBadCall(Vm& vm, Value callee, size_t argumentCount) {
    if (!callee.isFunction()) {
        const auto explain = [](const Failure& failure) {
            return "only a function can be called, but this is " + describe(failure.culprits[0]);
        };
        return invalidOperand(vm, "call", explain, {callee});
    }
    return vm.raise("function expected " + std::to_string(callee.function()->prototype->arity) +
                        " args, got " + std::to_string(argumentCount),
                    explainArity, {callee});
}

Value raiseOutOfBounds(Vm& vm, Value container, Value index) {
    return vm.raise("index out of bounds", explainBounds, {container, index});
}

Value raiseFraction(Vm& vm, std::string_view role, double number) {
    return vm.raise(std::string(role) + " is " + exactly(number) +
                    ", not a whole number; use floor() or round()");
}

} // namespace ash
