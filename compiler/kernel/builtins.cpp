#include "compiler/kernel/builtins.h"

#include "compiler/kernel/containers.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"

#include <algorithm>

namespace ash::kernel {

namespace {

struct Entry {
    std::string_view name;
    size_t least;
    size_t most;
    Known (*translate)(Context& cx, KnownArguments arguments);
};

std::array<Ref, 3> realsOf(Context& cx, KnownArguments arguments) {
    std::array<Ref, 3> reals{kNoRef, kNoRef, kNoRef};
    for (size_t i = 0; i < arguments.size(); ++i)
        reals[i] = strictNumber(cx, arguments[i]);
    return reals;
}

template <Op kOp>
Known primitive(Context& cx, KnownArguments arguments) {
    const auto [a, b, c] = realsOf(cx, arguments);
    return Known::number(cx.emit(kOp, a, b, c));
}

Known isNan(Context& cx, KnownArguments arguments) {
    const Ref x = strictNumber(cx, arguments[0]);
    return Known::boolean(cx.emit(Op::NotEqual, x, x));
}

Known typeOf(Context& cx, KnownArguments arguments) {
    const Known& value = arguments[0];
    cx.reliance.dropsPaths = true;
    Known name;
    for (TypeSet rest = value.types; rest != 0; rest &= rest - 1) {
        const auto type = static_cast<Type>(std::countr_zero(rest));
        const Known candidate = constantValue(cx, Value(cx.vm.nameOf(type)));
        if (rest == value.types)
            name = candidate;
        else
            name = {Known::Form::Plain, kStrings,
                    cx.emit(Op::Select, hasType(cx, value.ref, setOf(type)), candidate.ref, name.ref)};
    }
    return name;
}

Known assertion(Context& cx, KnownArguments arguments) {
    cx.require(toTruth(cx, arguments[0]));
    return constantValue(cx, Value::none());
}

Known refuseDraw(Context& cx, std::string_view name) {
    return cx.refuse("`" + std::string(name) + "` outside a model, where each draw depends on those before",
                     "use `simulate`, which gives each sample its own draws");
}

Known switchStream(Context& cx, KnownArguments arguments) {
    if (!cx.isModel)
        return refuseDraw(cx, "random_stream");
    cx.emit(Op::Stream, strictNumber(cx, arguments[0]));
    return constantValue(cx, Value::none());
}

Known reseed(Context& cx, KnownArguments /*arguments*/) {
    return cx.isModel ? cx.fail() : refuseDraw(cx, "random_seed");
}

Known text(Context& /*cx*/, KnownArguments /*arguments*/) {
    return Known::message();
}

// clang-format off
constexpr Entry kEntries[] = {
    {"sqrt", 1, 1, primitive<Op::Sqrt>}, {"abs", 1, 1, primitive<Op::Abs>}, {"floor", 1, 1, primitive<Op::Floor>},
    {"ceil", 1, 1, primitive<Op::Ceil>}, {"fma", 3, 3, primitive<Op::Fma>}, {"is_nan", 1, 1, isNan},
    {"min", 1, SIZE_MAX, [](Context& cx, KnownArguments args) { return extremeOf(cx, ir::MathFunction::Min, args); }},
    {"max", 1, SIZE_MAX, [](Context& cx, KnownArguments args) { return extremeOf(cx, ir::MathFunction::Max, args); }},
    {"len", 1, 1, [](Context& cx, KnownArguments args) { return length(cx, args[0]); }},
    {"push", 2, 2, [](Context& cx, KnownArguments args) { return pushElement(cx, args[0], args[1]); }},
    {"pop", 1, 1, [](Context& cx, KnownArguments args) { return popElement(cx, args[0]); }},
    {"has", 2, 2, [](Context& cx, KnownArguments args) { return hasKey(cx, args[0], args[1]); }},
    {"keys", 1, 1, [](Context& cx, KnownArguments args) { return listOf(cx, args[0], Field::Kind::Keys); }},
    {"values", 1, 1, [](Context& cx, KnownArguments args) { return listOf(cx, args[0], Field::Kind::Values); }},
    {"range_length", 1, 3, rangeLength}, {"range", 1, 3, makeRange}, {"zeros", 1, 2, makeZeros},
    {"slice", 3, 3, sliceArray}, {"sum", 1, 1, sumArray}, {"mean", 1, 1, meanOfArray}, {"dot", 2, 2, dotProduct},
    {"matrix_mul", 2, 2, matrixByVector},
    {"map", 2, 2, mapArray}, {"filter", 2, 2, filterArray}, {"reduce", 3, 3, reduceArray},
    {"type", 1, 1, typeOf}, {"str", 1, 1, text}, {"exact", 1, 1, text}, {"assert", 1, 2, assertion},
    {"random_stream", 1, 1, switchStream}, {"random_seed", 1, 1, reseed},
};
// clang-format on

template <size_t kCount>
std::optional<size_t> numberIn(const ir::FunctionInfo (&functions)[kCount], std::string_view name) {
    const auto* found = std::ranges::find(functions, name, &ir::FunctionInfo::name);
    return found == std::end(functions) ? std::nullopt : std::optional<size_t>(found - functions);
}

Known callNumeric(Context& cx, Op op, size_t number, size_t operands, KnownArguments arguments) {
    if (arguments.size() != operands)
        return cx.fail();
    const auto [a, b, c] = realsOf(cx, arguments);
    return Known::number(cx.draft.add({op, ir::Type::Real, a, b, c, number}));
}

} // namespace

Known callBuiltin(Context& cx, const Builtin& builtin, KnownArguments arguments) {
    const std::string_view name = builtin.name();
    if (const auto* entry = std::ranges::find(kEntries, name, &Entry::name); entry != std::end(kEntries)) {
        if (arguments.size() < entry->least || arguments.size() > entry->most)
            return cx.fail();
        // What is pushed or asserted cannot hide that the rest is wrong.
        const KnownArguments decisive = name == "push" || name == "assert" ? arguments.first(1) : arguments;
        return std::ranges::any_of(decisive, &Known::isRefused) ? Known::refused()
                                                                : entry->translate(cx, arguments);
    }
    if (const std::optional<size_t> function = numberIn(ir::kMathFunctions, name))
        return callNumeric(cx, Op::Math, *function, ir::kMathFunctions[*function].operands, arguments);
    if (const std::optional<size_t> distribution = numberIn(ir::kDistributions, name))
        return cx.isModel ? callNumeric(cx, Op::Draw, *distribution,
                                        ir::kDistributions[*distribution].operands, arguments)
                          : refuseDraw(cx, name);
    return cx.refuse("the builtin `" + std::string(name) + "`",
                     "call it before or after, or write it as a loop");
}

} // namespace ash::kernel
