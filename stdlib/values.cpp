#include "runtime/math/exact.h"
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "vm/text.h"

namespace ash {

namespace {

Value toText(Vm& vm, Value value, NumberStyle style) {
    if (value.isString())
        return value;
    if (value.isNumber()) {
        NumberBuffer buffer;
        return vm.string(formatNumber(value.number(), style, buffer));
    }
    std::string text;
    return appendText(text, value, style) ? vm.string(text) : vm.stop(Failure::Kind::Interrupted);
}

Value len(Vm& vm, Arguments args) {
    if (!matches<kAny>(args))
        return misuse(vm, args, "len() expects 1 argument");
    switch (args[0].type()) {
    case Type::String: return Value::count(args[0].string()->length);
    case Type::Array: return Value::count(args[0].array()->count);
    case Type::Map: return Value::count(args[0].map()->count());
    default: return misuse(vm, args, "len() expects a string, array, or map");
    }
}

Value type(Vm& vm, Arguments args) {
    return matches<kAny>(args) ? Value(vm.nameOf(args[0].type()))
                               : misuse(vm, args, "type() expects 1 argument");
}

Value str(Vm& vm, Arguments args) {
    return matches<kAny>(args) ? toText(vm, args[0], NumberStyle::Rounded)
                               : misuse(vm, args, "str() expects 1 argument");
}

Value exact(Vm& vm, Arguments args) {
    return matches<kAny>(args) ? toText(vm, args[0], NumberStyle::Exact)
                               : misuse(vm, args, "exact() expects 1 argument");
}

Value num(Vm& vm, Arguments args) {
    if (!matches<kString>(args) && !matches<kString, kAny>(args))
        return misuse(vm, args, "num() expects a string");
    if (const std::optional<double> number = tryParseNumber(textOf(args[0])))
        return Value::foreign(*number);
    if (args.size() == 2)
        return args[1];
    const auto explain = [](const Failure&) -> std::string {
        return "a number is written as in a script: 20000, 20_000, 2e4 or 0.01, with no comma, unit or %\n"
               "num(text, fallback) gives the fallback for any other text";
    };
    return vm.raise("num: " + preview(args[0]) + " is not a number", explain);
}

Value squareRoot(Vm& vm, Arguments args) {
    return matches<kNumber>(args) ? Value(std::sqrt(args[0].number()))
                                  : misuse(vm, args, "sqrt() expects a number");
}

Value magnitude(Vm& vm, Arguments args) {
    return matches<kNumber>(args) ? Value(std::fabs(args[0].number()))
                                  : misuse(vm, args, "abs() expects a number");
}

Value roundDown(Vm& vm, Arguments args) {
    return matches<kNumber>(args) ? Value(pyre::floorOf(args[0].number()))
                                  : misuse(vm, args, "floor() expects a number");
}

constexpr Builtin kBuiltins[] = {
    {"len(value)", "The bytes of a string, the elements of an array or the keys of a map.", len, Opcode::Len},
    {"type(value)", R"("number", "boolean", "none", "string", "array", "map" or "function".)", type},
    {"str(value)", "The text that `say` prints, with numbers rounded.", str},
    {"exact(value)", "As `str`, but each number has the shortest digits that read back to the same bits.",
     exact},
    {"num(text), or num(text, fallback)",
     "The decimal or hex number, `inf` or `nan` that the whole text spells. Other text is an error, or gives "
     "the fallback.",
     num},
    {"sqrt(number)", "The square root.", squareRoot, Opcode::Sqrt},
    {"abs(number)", "The number without its sign.", magnitude, Opcode::Abs},
    {"floor(number)", "The largest whole number that is not above it.", roundDown, Opcode::Floor},
};

} // namespace

BuiltinGroup valueBuiltins() {
    return {"Values and numbers", kBuiltins};
}

} // namespace ash
