// Ranges of numbers, and round ticks on them. The system's logarithms and powers are not used, so a picture
// has the same bytes on every machine.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace ash::plot {

struct Range {
    double low = INFINITY;
    double high = -INFINITY;

    void include(double finite) {
        low = std::min(low, finite);
        high = std::max(high, finite);
    }
    bool isEmpty() const { return low > high; }

    // 0 at the low end and 1 at the high one. Halving keeps the widest range finite.
    double fractionOf(double value) const { return (value / 2 - low / 2) / (high / 2 - low / 2); }
};

// The ends that the script asked for.
struct Bounds {
    std::optional<double> low;
    std::optional<double> high;
};

// Within the bounds, and wide enough to be divided.
Range rangeFor(Range data, Bounds bounds);

// 1, 2 or 5 times a power of ten.
struct RoundStep {
    int digit;
    int exponent;

    // The smallest that cuts the range into at most so many parts.
    static RoundStep within(Range range, double parts, bool isWhole);

    double times(double count) const;

    // The counts of the last multiple that is not above the value, and of the first that is not below.
    double countBelow(double value) const;
    double countAbove(double value) const;
};

struct Tick {
    double value;
    std::string label;
};

struct Axis {
    Range range;
    std::vector<Tick> ticks;
};

struct AxisStyle {
    double pixels;
    bool isHorizontal; // so that the width of the labels matters
    bool isWhole = false;
    bool endsOnTicks = false;   // where there is no bound
    bool isLogarithmic = false; // the data and the bounds are logarithms to base 10
};

Axis numberAxis(Range data, Bounds bounds, AxisStyle style);

// The names stand at 0, 1, 2 and so on. As many are shown as fit.
Axis nameAxis(std::span<const std::string_view> names, Range range, AxisStyle style);

// The text cut to fit, with dots.
std::string shortened(std::string_view text, size_t mostCharacters);

} // namespace ash::plot
