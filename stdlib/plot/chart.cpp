#include "stdlib/plot/charts.h"

#include <algorithm>

namespace ash::plot {

namespace {

// Neighbours differ in lightness as well as hue, for readers who see few hues.
constexpr std::string_view kColours[] = {"#2463b0", "#e8801a", "#1d8a5f", "#c73a4c", "#8158b8",
                                         "#8a5a33", "#e377b8", "#565f68", "#a8a81e", "#22b3cc",
                                         "#8db5e8", "#f5bd7d", "#85cfa8", "#ee98a0", "#c0a8e0",
                                         "#c7a17d", "#7a1f5c", "#aeb5bc", "#5c6610", "#0d4d5e"};

constexpr size_t kLongestName = 24;
constexpr double kSwatchRoom = 38;
constexpr double kLineHeight = 20;

bool hasLegend(const Chart& chart) {
    return !isCrowd(chart) &&
           std::ranges::any_of(chart.series, [](const Series& one) { return !one.name.empty(); });
}

void drawLegend(const Chart& chart, const Frame& frame, Svg& svg) {
    const double pitch =
        std::min(kLineHeight, frame.area.height() / static_cast<double>(chart.series.size()));
    const double room = static_cast<double>(chart.width) - frame.area.right - kSwatchRoom;
    for (size_t i = 0; i < chart.series.size(); ++i) {
        const Point place{frame.area.right + 16, frame.area.top + (static_cast<double>(i) + 0.5) * pitch};
        Path swatch;
        swatch.moveTo(place);
        swatch.lineTo({place.x + 13, place.y});
        svg.draw(swatch, {colourOf(chart, i), 5});
        const double size = std::min(kTickSize, pitch);
        svg.text({frame.area.right + kSwatchRoom, place.y + size / 3},
                 shortened(chart.series[i].name,
                           std::min(kLongestName, charactersWithin(std::max(room, 0.0), size))),
                 size, Canvas::Anchor::Start);
    }
}

// Each label has a line of its own, on the side of its mark that has more room.
void drawMarks(const Chart& chart, const Frame& frame, Svg& svg) {
    const Box& area = frame.area;
    double below = 0;
    for (const Mark& mark : chart.marks) {
        const double x = frame.place({mark.x, frame.y.range.low}).x;
        if (x < area.left || x > area.right)
            continue;
        Path line;
        line.moveTo({x, area.top});
        line.lineTo({x, area.bottom});
        svg.draw(line, {"#222", 1.2, 1, Paint::Line::Dashed});
        const double outside = std::min(x - area.left, area.right - x) - 8;
        const bool fitsOutside = roughWidth(mark.label, kTickSize) <= outside;
        const bool toLeft = (x - area.left < area.right - x) == fitsOutside;
        below = below + kLineHeight > area.height() ? kLineHeight : below + kLineHeight;
        svg.text({x + (toLeft ? -6 : 6), area.top + below - 6},
                 shortened(mark.label, charactersWithin(area.width() / 2, kTickSize)), kTickSize,
                 toLeft ? Canvas::Anchor::End : Canvas::Anchor::Start);
    }
}

} // namespace

bool isCrowd(const Chart& chart) {
    return chart.series.size() > std::size(kColours);
}

std::string_view colourOf(const Chart& chart, size_t series) {
    return kColours[isCrowd(chart) ? 0 : series];
}

const char* nothingToDraw(const Chart& chart) {
    return chart.logX || chart.logY
               ? "there is no finite number to draw; a logarithmic axis has only those above 0"
               : "there is no finite number to draw";
}

double legendWidth(const Chart& chart) {
    double widest = 0;
    for (const Series& one : chart.series)
        widest = std::max(widest, roughWidth(firstCharacters(one.name, kLongestName), kTickSize));
    return hasLegend(chart) ? kSwatchRoom + widest : 0;
}

std::string drawChart(const Chart& chart, const Frame& frame, const std::function<void(Svg&)>& drawData) {
    Svg svg(chart.width, chart.height, chart.title);
    frame.drawGrid(svg);
    drawBand(chart, frame, svg);
    drawData(svg);
    frame.drawAxes(svg);
    drawMarks(chart, frame, svg);
    if (hasLegend(chart))
        drawLegend(chart, frame, svg);
    return svg.finish();
}

} // namespace ash::plot
