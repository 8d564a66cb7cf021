#include "vm/builtin_call.h"

#include "runtime/math/exact.h"
#include "vm/operators.h"
#include "vm/text.h"

#include <algorithm>

namespace ash {

namespace {

constexpr size_t kMostArgumentsShown = 6;

std::string prefixOf(const Builtin& builtin) {
    return std::string(builtin.name()) + ": ";
}

[[gnu::cold]] std::string explainUsage(const Failure& failure) {
    const bool isFraction = !failure.culprits.empty() && hasFraction(failure.culprits[0].number());
    return std::string("usage: ") + failure.builtin->signature +
           (isFraction ? "\nfloor() or round() makes a number whole" : "");
}

[[gnu::cold]] std::string explainMisuse(const Failure& failure) {
    std::string note = failure.culprits.empty() ? "it was given no arguments" : "it was given ";
    for (size_t i = 0; i < std::min(failure.culprits.size(), kMostArgumentsShown); ++i)
        note += (i > 0 ? ", " : "") + describe(failure.culprits[i]);
    if (failure.culprits.size() > kMostArgumentsShown)
        note += ", ...";
    return note + "\nusage: " + failure.builtin->signature;
}

} // namespace

[[gnu::cold]] Value BuiltinCall::fail(const std::string& problem) const {
    return vm.raise(prefixOf(builtin) + problem, explainUsage);
}

[[gnu::cold]] Value BuiltinCall::fail(const std::string& problem, MemoryLimit passed) const {
    fail(problem);
    blameLimit(vm.failure, passed);
    return Value::failed();
}

[[gnu::cold]] Value BuiltinCall::failOn(Value culprit, const std::string& problem) const {
    return vm.raise(prefixOf(builtin) + problem, explainUsage, {culprit});
}

[[gnu::cold]] Value BuiltinCall::failType(const std::string& argument, Value found,
                                          const char* wanted) const {
    const std::string problem = argument + " is " + typeWithArticle(found.type()) + ", not " + wanted;
    return found.isNumber() ? fail(problem) : failOn(found, problem);
}

Value BuiltinCall::misuse(std::string_view message) const {
    return vm.raise(message, explainMisuse, args);
}

[[gnu::cold]] bool BuiltinCall::refuseCount(Arity arity) const {
    const auto [least, most] = arity;
    const std::string wanted =
        most == Arity::kUnlimited ? "at least " + counted(least, "argument")
        : least == most
            ? counted(most, "argument")
            : std::to_string(least) + (least + 1 == most ? " or " : " to ") + counted(most, "argument");
    fail("expected " + wanted + ", got " + std::to_string(args.size()));
    return false;
}

bool BuiltinCall::whole(const char* argument, Value value, uint64_t least, uint64_t& result) const {
    const double number = value.number();
    if (number >= static_cast<double>(least) && number <= 0x1p53 && pyre::floorOf(number) == number) {
        result = static_cast<uint64_t>(number);
        return true;
    }
    NumberBuffer buffer;
    const std::string_view found =
        value.isNumber() ? formatNumber(number, NumberStyle::Exact, buffer) : typeWithArticle(value.type());
    failOn(value, std::string(argument) + " is " + std::string(found) + ", not a whole number from " +
                      std::to_string(least) + " to 2^53");
    return false;
}

bool BuiltinCall::hasNoFraction(const char* argument, Value number) const {
    if (!hasFraction(number.number())) [[likely]]
        return true;
    raiseFraction(vm, prefixOf(builtin) + argument, number.number());
    return false;
}

[[gnu::cold]] Value BuiltinCall::raise(std::string_view file, const Refusal& refusal) const {
    std::string place(file);
    if (refusal.line != 0)
        place += (file.empty() ? "line " : ", line ") + std::to_string(refusal.line);
    return vm.raise(prefixOf(builtin) + (place.empty() ? "" : place + ": ") + refusal.reason);
}

Value BuiltinCall::interrupted() const {
    return vm.stop(Failure::Kind::Interrupted);
}

void adoptError(Vm& vm, const Builtin& builtin) noexcept try {
    Failure& failure = vm.failure;
    const Builtin* inner = failure.builtin;
    if (failure.kind != Failure::Kind::Error || inner == &builtin || !failure.value.isString())
        return;
    std::string_view problem = failure.value.string()->view();
    if (problem == kOutOfMemoryMessage || problem == kStackOverflowMessage)
        return;
    const bool hasPrefix = inner && problem.starts_with(prefixOf(*inner));
    if (hasPrefix)
        problem.remove_prefix(inner->name().size() + 2);
    failure.value = vm.string(prefixOf(builtin).append(problem));
    failure.builtin = &builtin;
    // Any other note would describe code that the user cannot see.
    if (!hasPrefix) {
        failure.explain = explainUsage;
        failure.culprits.clear();
    }
} catch (const std::bad_alloc&) {
    vm.raiseOutOfMemory();
}

} // namespace ash
