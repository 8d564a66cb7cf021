#include "stdlib/plot/charts.h"
#include "stdlib/plot/raster.h"
#include "vm/vm.h"

#include <algorithm>

namespace ash::plot {

namespace {

constexpr size_t kShades = 256 - Raster::kGreys - 1; // odd, so that one is the middle
constexpr uint8_t kNoValue = Raster::kGreys / 3;
constexpr double kBarGap = 18;
constexpr double kBarWidth = 16;

// Both get steadily lighter or darker, so they also read in grey.
constexpr Colour kRising[] = {{24, 20, 74}, {38, 84, 150}, {36, 150, 140}, {140, 200, 88}, {252, 238, 130}};
constexpr Colour kAroundZero[] = {
    {22, 62, 140}, {110, 160, 212}, {247, 246, 242}, {232, 138, 104}, {150, 24, 38}};

void fillPalette(Raster& raster, std::span<const Colour> stops) {
    for (size_t shade = 0; shade < kShades; ++shade) {
        const size_t place = shade * (stops.size() - 1);
        const size_t stop = std::min(place / (kShades - 1), stops.size() - 2);
        const size_t past = place - stop * (kShades - 1);
        for (size_t channel = 0; channel < 3; ++channel)
            raster.palette[Raster::kGreys + shade][channel] = static_cast<uint8_t>(
                (stops[stop][channel] * (kShades - 1 - past) + stops[stop + 1][channel] * past) /
                (kShades - 1));
    }
}

uint8_t shadeAt(double fraction) {
    return static_cast<uint8_t>(Raster::kGreys + std::lround(std::clamp(fraction, 0.0, 1.0) * (kShades - 1)));
}

Range rangeOf(const data::MatrixView& matrix) {
    Range range;
    for (const std::span<const Value> row : matrix.rows) {
        throwIfInterrupted();
        for (const Value value : row)
            if (std::isfinite(value.number()))
                range.include(value.number());
    }
    if (range.isEmpty())
        throw Refusal{"there is no finite number to draw"};
    return range;
}

// The cells under a pixel: one, or all that it has to stand for.
std::pair<size_t, size_t> cellsUnder(size_t pixel, size_t pixels, size_t cells) {
    const size_t first = pixel * cells / pixels;
    return {first, std::max(first + 1, (pixel + 1) * cells / pixels)};
}

void drawCells(Raster& raster, const Box& area, const data::MatrixView& matrix, Range range) {
    const auto width = static_cast<size_t>(area.width());
    const auto height = static_cast<size_t>(area.height());
    for (size_t y = 0; y < height; ++y) {
        throwIfInterrupted();
        const auto [top, bottom] = cellsUnder(y, height, matrix.rows.size());
        for (size_t x = 0; x < width; ++x) {
            const auto [left, right] = cellsUnder(x, width, matrix.columns);
            double sum = 0;
            double count = 0;
            for (size_t row = top; row < bottom; ++row) {
                for (const Value value : matrix.rows[row].subspan(left, right - left)) {
                    if (std::isnan(value.number()))
                        continue;
                    sum += std::clamp(range.fractionOf(value.number()), 0.0, 1.0);
                    ++count;
                }
            }
            raster.at(static_cast<size_t>(area.left) + x, static_cast<size_t>(area.top) + y) =
                count == 0 ? kNoValue : shadeAt(sum / count);
        }
    }
}

void drawColourBar(Raster& raster, const Box& area, const Axis& scale) {
    const double left = area.right + kBarGap;
    const auto height = static_cast<size_t>(area.height());
    for (size_t y = 0; y < height; ++y)
        std::fill_n(&raster.at(static_cast<size_t>(left), static_cast<size_t>(area.top) + y),
                    static_cast<size_t>(kBarWidth),
                    shadeAt(1 - static_cast<double>(y) / (area.height() - 1)));
    for (const Tick& tick : scale.ticks) {
        const double y = area.top + (1 - scale.range.fractionOf(tick.value)) * (area.height() - 1);
        raster.rule({left + kBarWidth, y}, {left + kBarWidth + 4, y}, Canvas::Ink::Axis);
        raster.text({left + kBarWidth + 9, y + 4}, tick.label, kTickSize, Canvas::Anchor::Start);
    }
}

Frame::MakeAxis axisOfCells(size_t cells, std::span<const std::string_view> names, bool isHorizontal) {
    return [=](double pixels) {
        const Range range{-0.5, static_cast<double>(cells) - 0.5};
        return names.empty() ? numberAxis(range, {}, {pixels, isHorizontal, true})
                             : nameAxis(names, range, {pixels, isHorizontal});
    };
}

} // namespace

std::string heatmap(const Heatmap& map) {
    Range range = rangeOf(map.matrix);
    const bool isSigned = !map.colours.low && !map.colours.high && range.low < 0 && range.high > 0;
    if (isSigned)
        range = {std::min(range.low, -range.high), std::max(range.high, -range.low)};
    const Axis scale = numberAxis(range, map.colours, {static_cast<double>(map.height) - 100, false});
    const Frame frame(map, kBarGap + kBarWidth + 9 + widestLabel(scale),
                      axisOfCells(map.matrix.columns, map.xNames, true),
                      axisOfCells(map.matrix.rows.size(), map.yNames, false), true);
    Raster raster(map.width, map.height);
    fillPalette(raster, scale.range.low == -scale.range.high ? kAroundZero : kRising);
    drawCells(raster, frame.area, map.matrix, scale.range);
    drawColourBar(raster, frame.area, scale);
    frame.drawAxes(raster);
    return encodePng(raster);
}

} // namespace ash::plot
