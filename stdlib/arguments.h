// Tests of the types of arguments. vm/builtin_call.h has the errors to raise when they fail.
#pragma once

#include "vm/formula/formula.h"
#include "vm/operators.h"

namespace ash {

constexpr Type kNumber = Type::Number;
constexpr Type kString = Type::String;
constexpr Type kArray = Type::Array;
constexpr Type kMap = Type::Map;
constexpr Type kFunction = Type::Function;
constexpr Type kAny = Type::Failed; // which no argument has

template <Type... kTypes>
bool matches(Arguments arguments) {
    size_t next = 0;
    [[maybe_unused]] const auto fits = [&](Type type) {
        const Value value = arguments[next++];
        return type == kAny || (type == kNumber ? value.isNumber() : value.is(type));
    };
    return arguments.size() == sizeof...(kTypes) && (fits(kTypes) && ...);
}

inline std::string_view textOf(Value string) {
    return string.string()->view();
}

// For an element-wise builtin whose arguments are not all numbers: the result for arrays, or else the error
// "name() expects `wanted`".
Value byElementOr(const BuiltinCall& call, const char* wanted);

// A new map, for a builtin's result.
Value record(Vm& vm, std::initializer_list<std::pair<const char*, Value>> fields);

} // namespace ash
