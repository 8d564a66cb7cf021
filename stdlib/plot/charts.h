// The four pictures, as the bytes of their files. Each throws a Refusal if there is nothing to draw.
#pragma once

#include "stdlib/data/formats.h"
#include "stdlib/plot/frame.h"
#include "stdlib/plot/svg.h"

#include <deque>

namespace ash::plot {

// Anything but a finite number is a gap.
struct Series {
    std::string_view name;
    std::span<const Value> xs; // without any, x counts from 0
    std::span<const Value> ys;

    Point operator[](size_t i) const {
        return {xs.empty() ? static_cast<double>(i) : xs[i].number(), ys[i].number()};
    }
};

// An upright line with a label.
struct Mark {
    std::string_view label;
    double x;
};

struct Chart : Figure {
    std::vector<Series> series;
    std::vector<std::string_view> xNames;
    std::vector<Mark> marks;
    std::optional<size_t> bins;
    bool isCounted = false;   // a histogram whose series hold edges as xs, and counts as ys
    std::vector<Series> band; // its lows and its highs, or nothing

    // On such an axis the series, bounds and marks hold logarithms to base 10, but for a histogram's counts.
    bool logX = false;
    bool logY = false;
    std::deque<std::vector<Value>> logarithms;
};

struct Heatmap : Figure {
    data::MatrixView matrix;
    std::vector<std::string_view> xNames;
    std::vector<std::string_view> yNames;
    Bounds colours;
};

// For a chart with logX or logY, before it is drawn. What is not above 0 becomes a gap.
void takeLogarithms(Chart& chart, bool isHistogram);

std::string lineChart(const Chart& chart);
std::string scatterChart(const Chart& chart);
std::string histogram(const Chart& chart);
std::string heatmap(const Heatmap& map);

// What the three in SVG share.

// More series than there are colours make a crowd, which has one colour and no legend.
bool isCrowd(const Chart& chart);
std::string_view colourOf(const Chart& chart, size_t series);
const char* nothingToDraw(const Chart& chart);
double legendWidth(const Chart& chart);

void drawBand(const Chart& chart, const Frame& frame, Svg& svg);

// Draws the data between the grid and the axes, marks and legend.
std::string drawChart(const Chart& chart, const Frame& frame, const std::function<void(Svg&)>& drawData);

} // namespace ash::plot
