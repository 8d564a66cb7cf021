#include "compiler/kernel/builtins.h"
#include "compiler/kernel/containers.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"
#include "runtime/math/exact.h"
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "vm/call_hints.h"
#include "vm/text.h"

#include <algorithm>

namespace ash {

namespace {

using kernel::Context;
using kernel::Symbolic;
using kernel::SymbolicArguments;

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

Value len(const BuiltinCall& call) {
    if (!matches<kAny>(call.args))
        return call.misuse("len() expects 1 argument");
    switch (call.args[0].type()) {
    case Type::String: return Value::count(call.args[0].string()->length);
    case Type::Array: return Value::count(call.args[0].array()->count);
    case Type::Map: return Value::count(call.args[0].map()->count());
    default: return call.misuse("len() expects a string, array, or map");
    }
}

Symbolic lenInKernel(Context& cx, SymbolicArguments args) {
    return kernel::length(cx, args[0]);
}

Value type(const BuiltinCall& call) {
    return matches<kAny>(call.args) ? Value(call.vm.nameOf(call.args[0].type()))
                                    : call.misuse("type() expects 1 argument");
}

Symbolic typeInKernel(Context& cx, SymbolicArguments args) {
    const Symbolic& value = args[0];
    cx.shortcuts.skipsBranches = true;
    Symbolic name;
    for (TypeSet rest = value.types; rest != 0; rest &= rest - 1) {
        const auto type = static_cast<Type>(std::countr_zero(rest));
        const Symbolic candidate = constantValue(cx, Value(cx.vm.nameOf(type)));
        if (rest == value.types)
            name = candidate;
        else
            name = {
                Symbolic::Form::Plain, kStrings,
                cx.emit(kernel::Op::Select, hasType(cx, value.ref, setOf(type)), candidate.ref, name.ref)};
    }
    return name;
}

Value str(const BuiltinCall& call) {
    return matches<kAny>(call.args) ? toText(call.vm, call.args[0], NumberStyle::Rounded)
                                    : call.misuse("str() expects 1 argument");
}

Value exact(const BuiltinCall& call) {
    return matches<kAny>(call.args) ? toText(call.vm, call.args[0], NumberStyle::Exact)
                                    : call.misuse("exact() expects 1 argument");
}

Symbolic textInKernel(Context& /*cx*/, SymbolicArguments /*args*/) {
    return Symbolic::computedString();
}

Value num(const BuiltinCall& call) {
    if (!matches<kString>(call.args) && !matches<kString, kAny>(call.args))
        return call.misuse("num() expects a string");
    if (const std::optional<double> number = tryParseNumber(textOf(call.args[0])))
        return Value::foreign(*number);
    if (call.args.size() == 2)
        return call.args[1];
    const auto explain = [](const Failure&) -> std::string {
        return "a number is written as in a script: 20000, 20_000, 2e4 or 0.01, with no comma, unit or %\n"
               "num(text, fallback) gives the fallback for any other text";
    };
    return call.vm.raise("num: " + preview(call.args[0]) + " is not a number", explain);
}

Guess numHints(CallHints& call) {
    return call.either({kNumbers}, call[1]);
}

Value squareRoot(const BuiltinCall& call) {
    return matches<kNumber>(call.args) ? Value(std::sqrt(call.args[0].number()))
                                       : byElementOr(call, "a number");
}

Value magnitude(const BuiltinCall& call) {
    return matches<kNumber>(call.args) ? Value(std::fabs(call.args[0].number()))
                                       : byElementOr(call, "a number");
}

Value roundDown(const BuiltinCall& call) {
    return matches<kNumber>(call.args) ? Value(pyre::floorOf(call.args[0].number()))
                                       : byElementOr(call, "a number");
}

constexpr Type kScriptTypes[] = {Type::Number, Type::Boolean, Type::String,
                                 Type::Array,  Type::Map,     Type::Function};

Type typeNamed(const String* name) {
    const auto* found = std::ranges::find(kScriptTypes, name->view(),
                                          [](Type type) { return std::string_view(typeName(type)); });
    return found == std::end(kScriptTypes) ? Type::None : *found;
}

Value expect(const BuiltinCall& call) {
    if (!matches<kAny, kString, kString>(call.args))
        return call.fail("expected a value, a type and a name");
    const Type wanted = typeNamed(call.args[1].string());
    return call.args[0].type() == wanted
               ? Value::none()
               : call.failType(std::string(textOf(call.args[2])), call.args[0], typeWithArticle(wanted));
}

Symbolic expectInKernel(Context& cx, SymbolicArguments args) {
    narrow(cx, args[0], setOf(typeNamed(args[1].text)));
    return constantValue(cx, Value::none());
}

constexpr Builtin kBuiltins[] = {
    {"_expect(value, type, name)",
     "Raises unless the value has the type, which is a string in the source.",
     expect,
     3,
     kNones,
     {.kernel = {expectInKernel}}},
    {"len(value)",
     "The bytes of a string, the elements of an array or the keys of a map.",
     len,
     1,
     kNumbers,
     {.kernel = {lenInKernel}, .opcode = Opcode::Len}},
    {"type(value)",
     R"("number", "boolean", "none", "string", "array", "map" or "function".)",
     type,
     1,
     kStrings,
     {.kernel = {typeInKernel}}},
    {"str(value)",
     "The text that `say` prints, with numbers rounded.",
     str,
     1,
     kStrings,
     {.kernel = {textInKernel}}},
    {"exact(value)",
     "As `str`, but each number has the shortest digits that read back to the same bits.",
     exact,
     1,
     kStrings,
     {.kernel = {textInKernel}}},
    {"num(text), or num(text, fallback)",
     "The decimal or hex number, `inf` or `nan` that the whole text spells. Other text is an error, or gives "
     "the fallback.",
     num,
     {1, 2},
     kNumbers,
     {.hints = numHints, .hasFallback = true}},
    {"sqrt(number)",
     "The square root.",
     squareRoot,
     1,
     kNumbers | kArrays,
     {.opcode = Opcode::Sqrt, .elementwise = Elementwise::Sqrt}},
    {"abs(number)",
     "The number without its sign.",
     magnitude,
     1,
     kNumbers | kArrays,
     {.opcode = Opcode::Abs, .elementwise = Elementwise::Abs}},
    {"floor(number)",
     "The largest whole number that is not above it.",
     roundDown,
     1,
     kNumbers | kArrays,
     {.opcode = Opcode::Floor, .elementwise = Elementwise::Floor}},
};

} // namespace

BuiltinGroup valueBuiltins() {
    return {"Values and numbers", kBuiltins};
}

} // namespace ash
