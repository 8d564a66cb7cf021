// What axes and titles are drawn on, be it SVG or pixels. Places are in pixels from the top left.
#pragma once

#include "stdlib/utf8.h"

namespace ash::plot {

struct Point {
    double x;
    double y;
};

struct Box {
    double left;
    double top;
    double right;
    double bottom;

    double width() const { return right - left; }
    double height() const { return bottom - top; }
    bool holds(Point point) const {
        return point.x >= left && point.x <= right && point.y >= top && point.y <= bottom;
    }
};

constexpr double kTitleSize = 17;
constexpr double kLabelSize = 13;
constexpr double kTickSize = 12;

// The viewer chooses the font, so this errs on the wide side.
inline double roughWidth(std::string_view text, double size) {
    return 0.62 * size * static_cast<double>(countCharacters(text));
}

inline size_t charactersWithin(double pixels, double size) {
    return static_cast<size_t>(pixels / roughWidth("x", size));
}

class Canvas {
public:
    enum class Ink { Grid, Axis };

    // Upward is centred too.
    enum class Anchor { Start, Middle, End, Upward };

    virtual ~Canvas() = default;

    // Level or upright, and one pixel wide.
    virtual void rule(Point from, Point to, Ink ink) = 0;

    // The place is on the baseline.
    virtual void text(Point place, std::string_view words, double size, Anchor anchor) = 0;
};

} // namespace ash::plot
