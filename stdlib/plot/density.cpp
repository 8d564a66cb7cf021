#include "stdlib/plot/density.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace ash::plot {

namespace {

constexpr size_t kShades = 6;
constexpr double kPalest = 0.3;
constexpr double kMostCells = 120'000; // in all the grids of a picture

} // namespace

Density::Density(Box area, size_t grids)
    : area(area),
      cellSide(std::max(
          3.0, std::ceil(std::sqrt(area.width() * area.height() * static_cast<double>(grids) / kMostCells)))),
      perPixel(1 / cellSide), columns(static_cast<size_t>(area.width() * perPixel) + 2),
      counts(columns * (static_cast<size_t>(area.height() * perPixel) + 2)) {}

void Density::addLine(Point from, Point to) {
    const int steps =
        static_cast<int>(std::max(std::fabs(to.x - from.x), std::fabs(to.y - from.y)) * perPixel) + 1;
    const Point stride{(to.x - from.x) / steps, (to.y - from.y) / steps};
    for (int step = 1; step <= steps; ++step)
        add({from.x + stride.x * step, from.y + stride.y * step});
}

void Density::draw(Svg& svg, std::string_view colour) const {
    // By the root of the count, and with the few fullest cells left out, so that the rest differ in shade.
    std::vector<uint32_t> filled = {2};
    std::ranges::copy_if(counts, std::back_inserter(filled), [](uint32_t count) { return count > 0; });
    const auto nearlyFullest = filled.end() - 1 - std::ssize(filled) / 50;
    std::ranges::nth_element(filled, nearlyFullest);
    const double most = std::max(*nearlyFullest, 2U);
    const auto shadeOf = [&](uint32_t count) {
        return count == 0 ? kShades
                          : std::min(static_cast<size_t>(std::sqrt((count - 1) / (most - 1)) * kShades),
                                     kShades - 1);
    };
    std::array<Path, kShades> paths;
    for (size_t row = 0; row < counts.size() / columns; ++row) {
        const uint32_t* cells = &counts[row * columns];
        const double y = area.top + (static_cast<double>(row) + 0.5) * cellSide;
        for (size_t first = 0, end = 0; first < columns; first = end) {
            const size_t shade = shadeOf(cells[first]);
            while (end < columns && shadeOf(cells[end]) == shade)
                ++end;
            if (shade == kShades)
                continue;
            paths[shade].moveTo({area.left + static_cast<double>(first) * cellSide, y});
            paths[shade].lineTo({area.left + static_cast<double>(end) * cellSide, y});
        }
    }
    for (size_t shade = 0; shade < kShades; ++shade)
        svg.draw(paths[shade],
                 {colour, cellSide, kPalest + (1 - kPalest) * static_cast<double>(shade) / (kShades - 1),
                  Paint::Line::Square});
}

} // namespace ash::plot
