// A picture of one byte a pixel. The first colours run from white to ink, and the rest are the caller's.
#pragma once

#include "stdlib/plot/canvas.h"

#include <array>
#include <cstdint>
#include <vector>

namespace ash::plot {

using Colour = std::array<uint8_t, 3>;

class Raster final : public Canvas {
public:
    static constexpr size_t kGreys = 32;

    Raster(size_t width, size_t height);

    void rule(Point from, Point to, Ink ink) override;
    void text(Point place, std::string_view words, double size, Anchor anchor) override;

    uint8_t& at(size_t x, size_t y) { return pixels[y * width + x]; }

    const size_t width;
    const size_t height;
    std::vector<uint8_t> pixels;
    std::array<Colour, 256> palette{};

private:
    void stroke(Point from, Point to, double radius);
};

std::string encodePng(const Raster& raster);

} // namespace ash::plot
