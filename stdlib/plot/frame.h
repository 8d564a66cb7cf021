// What every picture has around its data: a title, two axes and their labels.
#pragma once

#include "stdlib/plot/axis.h"
#include "stdlib/plot/canvas.h"

#include <functional>

namespace ash::plot {

struct Figure {
    size_t width = 800;
    size_t height = 500;
    std::string_view title;
    std::string_view xLabel;
    std::string_view yLabel;
    Bounds x;
    Bounds y;
};

class Frame {
public:
    // Each axis is made for its length in pixels. `keyWidth` stays free at the right, for a legend.
    using MakeAxis = std::function<Axis(double pixels)>;
    Frame(const Figure& figure, double keyWidth, const MakeAxis& makeX, const MakeAxis& makeY,
          bool yRunsDown = false);

    Point place(Point data) const;

    void drawGrid(Canvas& canvas) const;
    void drawAxes(Canvas& canvas) const;

    Box area;
    Axis x;
    Axis y;

private:
    const Figure& figure;
    bool yRunsDown;
};

double widestLabel(const Axis& axis);

} // namespace ash::plot
