// What the draws and the distribution functions accept. The interpreter and kernels must refuse the same
// values.
#pragma once

#include "runtime/math/draw_state.h"

#include <cmath>
#include <limits>

namespace pyre {

struct ParameterRule {
    const char* name;
    double least, most;
    bool whole;
    const char* wanted;

    template <typename Real>
    auto allows(Real x) const {
        using std::floor;
        const auto inRange = x >= least && x <= most;
        return whole ? inRange && floor(x) == x : inRange;
    }
};

constexpr double kLeastPositive = std::numeric_limits<double>::denorm_min();
constexpr double kMostFinite = std::numeric_limits<double>::max();

inline constexpr ParameterRule kStreamRule{"k", 0, kStreamCount - 1, true,
                                           "a whole number from 0 to 1048575"};
inline constexpr ParameterRule kChoicesRule{"n", 1, 0x1p53, true, "a whole number from 1 to 2^53"};
inline constexpr ParameterRule kShapeRule{"shape", kLeastPositive, kMostFinite, false,
                                          "a finite number above 0"};
inline constexpr ParameterRule kFreedomRule{"df", kLeastPositive, kMostFinite, false,
                                            "a finite number above 0"};
inline constexpr ParameterRule kMeanRule{"mean", 0, 0x1p52, false, "a number from 0 to 2^52"};
inline constexpr ParameterRule kTrialsRule{"n", 0, 0x1p53, true, "a whole number from 0 to 2^53"};
inline constexpr ParameterRule kChanceRule{"p", 0, 1, false, "a number from 0 to 1"};

// Within these, no step of a distribution function overflows.
constexpr ParameterRule moderateRule(const char* name) {
    return {name, 1e-100, 1e100, false, "a number from 1e-100 to 1e100"};
}

inline constexpr ParameterRule kModerateShapeRule = moderateRule("shape");
inline constexpr ParameterRule kModerateFreedomRule = moderateRule("df");
inline constexpr ParameterRule kFirstShapeRule = moderateRule("a");
inline constexpr ParameterRule kSecondShapeRule = moderateRule("b");
inline constexpr ParameterRule kProbabilityRule{"the probability", 0, 1, false, "a number from 0 to 1"};
inline constexpr ParameterRule kDecimalsRule{"decimals", -22, 22, true, "a whole number from -22 to 22"};

} // namespace pyre
