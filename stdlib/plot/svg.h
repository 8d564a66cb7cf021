#pragma once

#include "stdlib/plot/canvas.h"

namespace ash::plot {

// Straight lines, in relative steps of a tenth of a pixel, which keeps a long one short.
class Path {
public:
    void moveTo(Point point);
    void lineTo(Point point);
    void dot(Point point);

    size_t vertices() const { return count; }
    const std::string& text() const { return steps; }

private:
    void step(char command, Point point);

    std::string steps;
    char latestCommand = 0;
    long x = 0;
    long y = 0;
    size_t count = 0;
};

struct Paint {
    std::string_view colour;
    double width = 0; // of its stroke; without one it is filled
    double opacity = 1;
    enum class Line { Round, Square, Dashed } line = Line::Round;
};

class Svg final : public Canvas {
public:
    Svg(size_t width, size_t height, std::string_view title);

    void rule(Point from, Point to, Ink ink) override;
    void text(Point place, std::string_view words, double size, Anchor anchor) override;
    void draw(const Path& path, const Paint& paint);

    std::string finish();

private:
    void appendEscaped(std::string_view words);

    std::string document;
};

} // namespace ash::plot
