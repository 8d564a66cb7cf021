// Names that stand for numbers. As with builtins, a name of the script's own hides them.
#pragma once

#include <limits>
#include <numbers>
#include <string_view>

namespace ash {

struct NamedConstant {
    std::string_view name;
    double value;
    const char* summary;
};

inline constexpr NamedConstant kNamedConstants[] = {
    {"pi", std::numbers::pi, "The constant 3.141592653589793: half a turn, in radians."},
    {"inf", std::numeric_limits<double>::infinity(), "Infinity, which is above every other number."},
    {"nan", std::numeric_limits<double>::quiet_NaN(),
     "Not a number. It equals nothing, so test for it with `is_nan`."},
};

constexpr const NamedConstant* findConstant(std::string_view name) {
    for (const NamedConstant& constant : kNamedConstants)
        if (constant.name == name)
            return &constant;
    return nullptr;
}

} // namespace ash
