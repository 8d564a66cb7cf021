#include "compiler/kernel/builtins.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"
#include "stdlib/arguments.h"
#include "stdlib/builtins.h"
#include "stdlib/format.h"
#include "vm/text.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <set>
#include <unistd.h>

namespace ash {

namespace {

Value format(const BuiltinCall& call) {
    if (call.args.empty() || !call.args[0].isString())
        return call.misuse("format(template, values...) expected");
    return call.catching(
        "", [&] { return call.vm.string(formatValues(textOf(call.args[0]), call.args.subspan(1))); });
}

// A fraction is what a field is most likely to refuse among numbers; the other types all fare alike.
bool formatsAnyValues(kernel::Context& cx, kernel::SymbolicArguments args) try {
    std::vector<Value> examples;
    for (const kernel::Symbolic& value : args.subspan(1)) {
        if (value.mayBe(kNumbers) && value.types != kNumbers)
            return false;
        examples.push_back(value.types == kNumbers ? Value(0.5) : Value(cx.vm.nameOf(Type::String)));
    }
    return args[0].text && !formatValues(args[0].text->view(), examples).empty();
} catch (const Refusal&) {
    return false;
}

// Every sample makes the message of an `assert`, but only one that fails has a use for it.
kernel::Symbolic formatInKernel(kernel::Context& cx, kernel::SymbolicArguments args) {
    const auto calls = [](const Instruction& instruction, std::string_view name) {
        return instruction.opcode == Opcode::CallBuiltin && instruction.k.builtin->name() == name;
    };
    if (cx.instruction && calls(cx.instruction[0], "format") && calls(cx.instruction[1], "assert") &&
        formatsAnyValues(cx, args))
        return kernel::Symbolic::computedString();
    return cx.refuse("the builtin `format`", "yield the values, and format them afterwards");
}

Value writeOutput(const BuiltinCall& call) {
    if (!matches<kAny>(call.args))
        return call.misuse("write(value) expected");
    std::string text;
    if (!appendText(text, call.args[0], NumberStyle::Rounded))
        return call.vm.stop(Failure::Kind::Interrupted);
    const int error = call.vm.output.write(text);
    return error == 0 ? Value::none() : call.vm.stopForOutput(error);
}

// Standard output goes first, so that the two keep their order in one terminal or file. A script does not end
// because its remarks cannot be written.
Value toStandardError(Vm& vm, Value value, std::string_view ending) {
    if (const int error = vm.output.flush())
        return vm.stopForOutput(error);
    std::string text;
    if (!appendText(text, value, NumberStyle::Rounded) || vm.output.writeError(text.append(ending)) == EINTR)
        return vm.stop(Failure::Kind::Interrupted);
    return Value::none();
}

Value sayError(const BuiltinCall& call) {
    return matches<kAny>(call.args) ? toStandardError(call.vm, call.args[0], "\n")
                                    : call.misuse("say_error(value) expected");
}

Value writeError(const BuiltinCall& call) {
    return matches<kAny>(call.args) ? toStandardError(call.vm, call.args[0], "")
                                    : call.misuse("write_error(value) expected");
}

Value environment(const BuiltinCall& call) {
    if (!matches<kString>(call.args) && !matches<kString, kAny>(call.args))
        return call.misuse("env(name) or env(name, fallback) expected");
    const std::string name(textOf(call.args[0]));
    const char* text =
        name.find_first_of("=\0", 0, 2) == std::string::npos ? std::getenv(name.c_str()) : nullptr;
    return text ? call.vm.string(text) : call.args.size() == 2 ? call.args[1] : Value::none();
}

Value assertTrue(const BuiltinCall& call) {
    if ((!matches<kAny>(call.args) && !matches<kAny, kAny>(call.args)) || call.args[0].isObject())
        return call.misuse("assert(condition) or assert(condition, message) expected");
    if (call.args[0].isNumber() ? call.args[0].number() != 0
                                : call.args[0].isBoolean() && call.args[0].truth())
        return Value::none();
    std::string message = call.args.size() == 2 ? "assertion failed: " : "assertion failed";
    if (call.args.size() == 2 && !appendText(message, call.args[1], NumberStyle::Rounded))
        return call.vm.stop(Failure::Kind::Interrupted);
    return call.vm.raise(message);
}

kernel::Symbolic assertInKernel(kernel::Context& cx, kernel::SymbolicArguments args) {
    cx.require(toTruth(cx, args[0]));
    return constantValue(cx, Value::none());
}

// Compares contents without recursion. A pair that is met again is taken as equal, which ends cycles.
class Comparison {
public:
    explicit Comparison(double tolerance) : tolerance(tolerance) {}

    // Empty if there is none.
    std::string firstDifference(Value actual, Value expected) {
        std::string difference = enter(actual, expected);
        while (difference.empty() && !path.empty()) {
            throwIfInterrupted();
            difference = step();
        }
        if (difference.empty() || path.empty())
            return difference;
        std::string place;
        for (size_t level = 0; level < std::min(path.size(), kStepsShown); ++level) {
            const auto [found, wanted, slot] = path[level];
            place += "[" +
                     (wanted.isArray() ? std::to_string(slot - 1)
                                       : inQuotes(wanted.map()->table->keys()[slot - 1]->view())) +
                     "]";
        }
        return "at " + place + (path.size() > kStepsShown ? "..., " : ", ") + difference;
    }

private:
    static constexpr size_t kStepsShown = 8;

    struct Open {
        Value actual;
        Value expected;
        uint32_t slot = 0;
    };

    static std::string show(Value value) {
        NumberBuffer buffer;
        return value.isNumber() ? std::string(formatNumber(value.number(), NumberStyle::Exact, buffer))
                                : preview(value);
    }

    bool isAlike(Value a, Value b) const {
        if (a.type() != b.type())
            return false;
        switch (a.type()) {
        case Type::Number:
            return a.number() == b.number() || std::fabs(a.number() - b.number()) <= tolerance ||
                   (std::isnan(a.number()) && std::isnan(b.number()));
        case Type::String: return sameText(a.string(), b.string());
        case Type::Array: return a.array()->count == b.array()->count;
        case Type::Map: return a.map()->count() == b.map()->count();
        default: return a.isNone() || a.bits() == b.bits();
        }
    }

    std::string enter(Value actual, Value expected) {
        if (!isAlike(actual, expected))
            return "expected " + show(expected) + ", got " + show(actual);
        if ((actual.isArray() || actual.isMap()) && met.emplace(actual.bits(), expected.bits()).second)
            path.push_back({actual, expected});
        return {};
    }

    std::string step() {
        const auto [actual, expected, slot] = path.back();
        if (slot == (expected.isArray() ? expected.array()->count : expected.map()->table->used)) {
            path.pop_back();
            return {};
        }
        ++path.back().slot;
        if (expected.isArray())
            return enter(actual.array()->items[slot], expected.array()->items[slot]);
        String* key = expected.map()->table->keys()[slot];
        if (!key)
            return {};
        const Value* found = actual.map()->find(key);
        return found ? enter(*found, expected.map()->values[slot]) : "the key is missing";
    }

    double tolerance;
    std::vector<Open> path;
    std::set<std::pair<uint64_t, uint64_t>> met;
};

Value assertEqual(const BuiltinCall& call) {
    if (!matches<kAny, kAny>(call.args) &&
        !(matches<kAny, kAny, kNumber>(call.args) && call.args[2].number() >= 0))
        return call.misuse(
            "assert_equal(actual, expected) or assert_equal(actual, expected, tolerance) expected");
    return call.catching("", [&] {
        const std::string difference = Comparison(call.args.size() == 3 ? call.args[2].number() : 0)
                                           .firstDifference(call.args[0], call.args[1]);
        return difference.empty() ? Value::none() : call.vm.raise("assertion failed: " + difference);
    });
}

constexpr Builtin kBuiltins[] = {
    {"format(template, values...)",
     "The template with a value in each field, such as `{}` or `{:>10,.2f}`.",
     format,
     {1, Arity::kUnlimited},
     kStrings,
     {.kernel = {formatInKernel}}},
    {"write(value)", "Prints as `say` does, without a line end.", writeOutput, 1, kNones},
    {"say_error(value)", "Prints a line on standard error.", sayError, 1, kNones},
    {"write_error(value)", "Prints on standard error, without a line end.", writeError, 1, kNones},
    {"env(name), or env(name, fallback)",
     "The environment variable's text. If it is not set, the fallback, or `none`.",
     environment,
     {1, 2},
     kStrings | kNones,
     {.hasFallback = true}},
    {"assert(condition), or assert(condition, message)",
     "Raises `assertion failed` unless the condition holds.",
     assertTrue,
     {1, 2},
     kNones,
     {.kernel = {assertInKernel, 1}}},
    {"assert_equal(actual, expected), or assert_equal(actual, expected, tolerance)",
     "Raises at the first difference in their contents. Numbers may differ by the tolerance.",
     assertEqual,
     {2, 3},
     kNones},
};

} // namespace

BuiltinGroup scriptingBuiltins() {
    return {"Printing and checking", kBuiltins};
}

} // namespace ash
