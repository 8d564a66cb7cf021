// Too many points or lines to draw one by one are counted on a grid, and each cell is shaded by its count.
// The picture's size then depends on its pixels alone, and a lone outlier still shows.
#pragma once

#include "stdlib/plot/svg.h"

#include <cstdint>
#include <vector>

namespace ash::plot {

class Density {
public:
    // Several grids in one picture are coarser, to keep it small.
    Density(Box area, size_t grids);

    // All points lie in the area.
    void add(Point point) { ++counts[cellOf(point)]; }
    void addLine(Point from, Point to);

    void draw(Svg& svg, std::string_view colour) const;

private:
    size_t cellOf(Point point) const {
        return static_cast<size_t>(static_cast<int>((point.y - area.top) * perPixel)) * columns +
               static_cast<size_t>(static_cast<int>((point.x - area.left) * perPixel));
    }

    Box area;
    double cellSide;
    double perPixel;
    size_t columns;
    std::vector<uint32_t> counts;
};

} // namespace ash::plot
