#include "vm/range.h"

#include "vm/text.h"
#include "vm/vm.h"

#include <algorithm>
#include <cmath>

namespace ash {

namespace {

Value refuse(Vm& vm, const std::string& problem) {
    const auto explain = [](const Failure&) -> std::string {
        return "usage: range(end), or range(start, end), or range(start, end, step)";
    };
    return vm.raise("range: " + problem, explain);
}

[[gnu::noinline]] Value explainRefusal(Vm& vm, Arguments arguments) {
    if (arguments.empty() || arguments.size() > 3)
        return refuse(vm, "expected 1 to 3 arguments, got " + std::to_string(arguments.size()));
    constexpr const char* kNames[] = {"start", "end", "step"};
    for (size_t i = 0; i < arguments.size(); ++i) {
        const std::string name = kNames[arguments.size() == 1 ? 1 : i];
        if (!arguments[i].isNumber())
            return refuse(vm, name + " is " + typeWithArticle(arguments[i].type()) + ", not a number");
        if (!std::isfinite(arguments[i].number()))
            return refuse(vm, name + " is " + preview(arguments[i]) + ", not a finite number");
    }
    return refuse(vm, Range::of(arguments).step == 0 ? "step is 0, so the end would never be reached"
                                                     : "there would be more than 2^53 elements");
}

} // namespace

Range Range::of(Arguments arguments) {
    if (arguments.size() == 1)
        return {.end = arguments[0].number()};
    return {arguments[0].number(), arguments[1].number(), arguments.size() == 3 ? arguments[2].number() : 1};
}

std::optional<uint64_t> Range::length() const {
    const double steps = (end - start) / step;
    if (!std::isfinite(start) || !std::isfinite(end) || !std::isfinite(step) || step == 0 ||
        steps > kLongestRange)
        return std::nullopt;
    const auto whole = static_cast<int64_t>(std::max(steps, 0.0));
    const double fraction = steps - static_cast<double>(whole);
    const double gap = fraction * std::fabs(step);
    const double size = std::max(std::fabs(start), std::fabs(end));
    // Whole numbers are exact up to 2^53, so there a gap of 1 is meant.
    const bool isRounding = whole > 0 && fraction <= kMostRoundingInSteps &&
                            gap <= size * kMostRoundingOfEnds && (gap < 0.5 || size > 0x1p53);
    return whole + (fraction > 0 && !isRounding ? 1 : 0);
}

// Whatever is no number reads as NaN, so the length checks the types too.
Value rangeLength(const BuiltinCall& call) {
    const Arguments arguments = call.args;
    if (!arguments.empty() && arguments.size() <= 3)
        if (const std::optional<uint64_t> length = Range::of(arguments).length())
            return Value::count(*length);
    return explainRefusal(call.vm, arguments);
}

constexpr Builtin kRangeLength{
    "range_length(start, end, step)", "The length of a range.", rangeLength, {1, 3}, kNumbers};

} // namespace ash
