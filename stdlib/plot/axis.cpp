#include "stdlib/plot/axis.h"

#include "runtime/math/functions.h"
#include "stdlib/format.h"
#include "stdlib/plot/canvas.h"
#include "stdlib/utf8.h"
#include "vm/number_text.h"

#include <algorithm>
#include <charconv>
#include <limits>

namespace ash::plot {

namespace {

constexpr double kLargest = std::numeric_limits<double>::max();
constexpr double kPixelsBetweenTicks = 45;
constexpr double kPixelsBetweenLabels = 24;
constexpr size_t kLongestName = 20;

// Narrower ranges than these have too few numbers in them for ticks.
constexpr double kNarrowestShare = 1e-11;
constexpr double kNarrowest = 1e-290;

std::string textOf(double number, std::chars_format notation, int digits) {
    NumberBuffer buffer;
    return {buffer.data(),
            std::to_chars(buffer.data(), buffer.data() + buffer.size(), number, notation, digits).ptr};
}

int exponentOf(double number) {
    const std::string text = textOf(number, std::chars_format::scientific, 15);
    return std::stoi(text.substr(text.find('e') + 1));
}

std::string labelOf(double value, RoundStep step, double largest) {
    if (value == 0)
        return "0";
    const int magnitude = exponentOf(largest);
    if (magnitude >= 12 || magnitude < -5)
        return textOf(value, std::chars_format::scientific, std::max(0, magnitude - step.exponent));
    const std::string digits = textOf(value, std::chars_format::fixed, std::max(0, -step.exponent));
    return magnitude >= 4 ? withThousands(digits) : digits; // years stay as they are
}

Axis axisWithStep(Range range, Bounds bounds, bool endsOnTicks, RoundStep step) {
    if (endsOnTicks && !bounds.low)
        range.low = std::max(step.times(step.countBelow(range.low)), -kLargest);
    if (endsOnTicks && !bounds.high)
        range.high = std::min(step.times(step.countAbove(range.high)), kLargest);
    Axis axis{range, {}};
    const double largest = std::max(std::fabs(range.low), std::fabs(range.high));
    const double first = step.countAbove(range.low);
    for (int i = 0; step.times(first + i) <= range.high; ++i)
        axis.ticks.push_back({step.times(first + i), labelOf(step.times(first + i), step, largest)});
    return axis;
}

double roomFor(std::string_view label) {
    return roughWidth(label, kTickSize) + kPixelsBetweenLabels;
}

Tick powerTick(int digit, int exponent) {
    const RoundStep step{digit, exponent};
    return {exponent + pyre::scalar::log10(digit), labelOf(step.times(1), step, step.times(1))};
}

// Ticks stand at powers of ten, and at 2 and 5 times those if there is room. Within one power they are even.
Axis logarithmicAxis(Range range, AxisStyle style) {
    range = {std::clamp(range.low, -307.0, 307.0), std::clamp(range.high, -306.0, 308.0)};
    Axis axis{range, {}};
    if (range.high - range.low < 1) {
        const Range plain{pyre::scalar::pow(10, range.low), pyre::scalar::pow(10, range.high)};
        for (const Tick& tick : numberAxis(plain, {}, {style.pixels * 0.7, style.isHorizontal}).ticks)
            axis.ticks.push_back({pyre::scalar::log10(tick.value), tick.label});
    } else {
        const double parts =
            std::max(style.pixels / (style.isHorizontal ? roomFor("1,000,000") : kPixelsBetweenTicks), 2.0);
        const auto stride = static_cast<int>(RoundStep::within(range, parts, true).times(1));
        const bool isFine = (range.high - range.low) * 3 <= parts;
        for (auto exponent = static_cast<int>(std::floor(range.low)); exponent <= range.high; ++exponent)
            for (const int digit : {1, 2, 5})
                if (digit == 1 ? exponent % stride == 0 : isFine && exponent < 308)
                    axis.ticks.push_back(powerTick(digit, exponent));
    }
    std::erase_if(axis.ticks,
                  [&](const Tick& tick) { return !(tick.value >= range.low && tick.value <= range.high); });
    return axis;
}

} // namespace

Range rangeFor(Range data, Bounds bounds) {
    Range range{bounds.low.value_or(data.low), bounds.high.value_or(data.high)};
    if (range.isEmpty())
        range = bounds.low ? Range{range.low, range.low} : Range{range.high, range.high};
    const double size = std::max(std::fabs(range.low), std::fabs(range.high));
    if (range.high - range.low > std::max(size * kNarrowestShare, kNarrowest))
        return range;
    const double margin = size < kNarrowest ? 1 : size / 10;
    return {std::max(range.low - margin, -kLargest), std::min(range.high + margin, kLargest)};
}

RoundStep RoundStep::within(Range range, double parts, bool isWhole) {
    const double least = std::min(range.high / parts - range.low / parts, 1e308);
    const int exponent = exponentOf(least);
    if (isWhole && exponent < 0)
        return {1, 0};
    for (const int digit : {1, 2, 5})
        if (RoundStep{digit, exponent}.times(1) >= least)
            return {digit, exponent};
    return {1, exponent + 1};
}

double RoundStep::times(double count) const {
    return parseNumber(std::to_string(static_cast<int64_t>(count) * digit) + "e" + std::to_string(exponent));
}

double RoundStep::countBelow(double value) const {
    double count = std::floor(value / times(1)) + 1;
    while (times(count) > value)
        --count;
    return count;
}

double RoundStep::countAbove(double value) const {
    return -countBelow(-value);
}

Axis numberAxis(Range data, Bounds bounds, AxisStyle style) {
    const Range range = rangeFor(data, bounds);
    if (style.isLogarithmic) {
        const double margin = style.endsOnTicks ? (range.high - range.low) / 30 : 0;
        return logarithmicAxis(
            {range.low - (bounds.low ? 0 : margin), range.high + (bounds.high ? 0 : margin)}, style);
    }
    for (int parts = std::max(static_cast<int>(style.pixels / kPixelsBetweenTicks), 3);; --parts) {
        Axis axis =
            axisWithStep(range, bounds, style.endsOnTicks, RoundStep::within(range, parts, style.isWhole));
        double needed = 0;
        for (const Tick& tick : axis.ticks)
            needed = std::max(needed, roomFor(tick.label) * static_cast<double>(axis.ticks.size()));
        if (!style.isHorizontal || needed <= style.pixels || parts == 2)
            return axis;
    }
}

Axis nameAxis(std::span<const std::string_view> names, Range range, AxisStyle style) {
    double room = kTickSize + 3;
    for (size_t i = 0; i < names.size() && style.isHorizontal; ++i)
        room = std::max(room, roughWidth(firstCharacters(names[i], kLongestName), kTickSize) +
                                  kPixelsBetweenLabels);
    const double step = std::ceil(std::min((range.high - range.low) * room / style.pixels, 1e15));
    Axis axis{range, {}};
    for (size_t i = 0; i < names.size(); i += std::max<size_t>(static_cast<size_t>(step), 1))
        if (const auto place = static_cast<double>(i); place >= range.low && place <= range.high)
            axis.ticks.push_back({place, shortened(names[i], kLongestName)});
    return axis;
}

std::string shortened(std::string_view text, size_t mostCharacters) {
    mostCharacters = std::max<size_t>(mostCharacters, 4);
    if (firstCharacters(text, mostCharacters).size() == text.size())
        return std::string(text);
    return std::string(firstCharacters(text, mostCharacters - 3)) + "...";
}

} // namespace ash::plot
