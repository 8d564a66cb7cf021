// plot_line and plot_scatter.
#include "stdlib/plot/charts.h"
#include "stdlib/plot/density.h"
#include "vm/vm.h"

#include <algorithm>

namespace ash::plot {

namespace {

// Past these, a picture shows densities.
constexpr size_t kMostDots = 10'000;
constexpr size_t kMostVertices = 60'000;

bool isFinite(Point point) {
    return std::isfinite(point.x) && std::isfinite(point.y);
}

Frame frameOf(const Chart& chart, bool isScatter) {
    Range xs;
    Range ys;
    std::vector<Series> shown = chart.series;
    shown.insert(shown.end(), chart.band.begin(), chart.band.end());
    for (const Series& series : shown) {
        throwIfInterrupted();
        for (size_t i = 0; i < series.ys.size(); ++i) {
            const Point point = series[i];
            if (!isFinite(point))
                continue;
            xs.include(point.x);
            if (point.x >= chart.x.low.value_or(point.x) && point.x <= chart.x.high.value_or(point.x))
                ys.include(point.y);
        }
    }
    if (ys.isEmpty())
        throw Refusal{xs.isEmpty() ? nothingToDraw(chart) : R"(no point lies between "x_min" and "x_max")"};
    for (const Mark& mark : chart.marks)
        xs.include(mark.x);
    const bool counts = std::ranges::all_of(chart.series, [](const Series& one) { return one.xs.empty(); });
    const auto makeX = [&](double pixels) {
        if (chart.xNames.empty())
            return numberAxis(xs, chart.x, {pixels, true, counts, isScatter, chart.logX});
        const double margin = isScatter ? 0.5 : 0;
        return nameAxis(chart.xNames, rangeFor({xs.low - margin, xs.high + margin}, chart.x), {pixels, true});
    };
    return {chart, legendWidth(chart), makeX,
            [&](double pixels) { return numberAxis(ys, chart.y, {pixels, false, false, true, chart.logY}); }};
}

// Cuts the line to the box. False if none of it is inside.
bool clip(const Box& box, Point& from, Point& to) {
    if (box.holds(from) && box.holds(to))
        return true;
    double enters = 0;
    double leaves = 1;
    const auto narrow = [&](double start, double distance, double low, double high) {
        if (distance == 0) {
            leaves = start < low || start > high ? -1 : leaves;
            return;
        }
        enters = std::max(enters, ((distance > 0 ? low : high) - start) / distance);
        leaves = std::min(leaves, ((distance > 0 ? high : low) - start) / distance);
    };
    const Point origin = from;
    const Point distance{to.x - from.x, to.y - from.y};
    narrow(origin.x, distance.x, box.left, box.right);
    narrow(origin.y, distance.y, box.top, box.bottom);
    const auto along = [&](double share) {
        return Point{std::clamp(origin.x + share * distance.x, box.left, box.right),
                     std::clamp(origin.y + share * distance.y, box.top, box.bottom)};
    };
    if (enters > leaves)
        return false;
    from = enters > 0 ? along(enters) : from;
    to = leaves < 1 ? along(leaves) : to;
    return true;
}

// Calls `visit(from, to, joins)` for each visible piece while it gives true. `joins` says that it goes on
// from the piece before. A point between two gaps is a piece of no length.
template <typename Visit>
void forEachPiece(const Series& series, const Frame& frame, Visit visit) {
    std::optional<Point> previous;
    bool joins = false;
    for (size_t i = 0; i < series.ys.size(); ++i) {
        throwIfInterrupted();
        if (!isFinite(series[i])) {
            previous.reset();
            joins = false;
            continue;
        }
        const Point point = frame.place(series[i]);
        Point from = previous.value_or(point);
        Point to = point;
        previous = point;
        const bool isVisible = clip(frame.area, from, to);
        if (isVisible && !visit(from, to, joins))
            return;
        joins = isVisible && frame.area.holds(point);
    }
}

// Of a run of points in one column of pixels, the highest, the lowest and the last look the same as all of
// them.
class ThinnedLine {
public:
    bool add(Point from, Point to, bool joins) {
        if (!joins) {
            finish();
            path.moveTo(from);
        }
        if (!run.empty() && std::floor(to.x) != std::floor(run[0].x))
            finish();
        if (run.empty())
            path.lineTo(to);
        run.push_back(to);
        return path.vertices() <= kMostVertices;
    }

    const Path& finish() {
        if (run.size() > 1) {
            const auto [top, bottom] = std::ranges::minmax_element(run, {}, &Point::y);
            for (const auto extreme : {std::min(top, bottom), std::max(top, bottom)})
                if (extreme != run.begin() && extreme + 1 != run.end())
                    path.lineTo(*extreme);
            path.lineTo(run.back());
        }
        run.clear();
        return path;
    }

private:
    Path path;
    std::vector<Point> run;
};

template <typename Count>
void drawDensities(const Chart& chart, const Frame& frame, Svg& svg, Count count) {
    const size_t grids = isCrowd(chart) ? 1 : chart.series.size();
    for (size_t grid = 0; grid < grids; ++grid) {
        Density density(frame.area, grids);
        for (size_t i = grid; i < chart.series.size(); i += grids)
            count(chart.series[i], density);
        density.draw(svg, colourOf(chart, grid));
    }
}

void drawLines(const Chart& chart, const Frame& frame, Svg& svg) {
    std::vector<Path> paths;
    size_t vertices = 0;
    for (size_t i = 0; i < chart.series.size() && vertices <= kMostVertices; ++i) {
        ThinnedLine line;
        forEachPiece(chart.series[i], frame,
                     [&](Point from, Point to, bool joins) { return line.add(from, to, joins); });
        vertices += paths.emplace_back(line.finish()).vertices();
    }
    if (vertices > kMostVertices) {
        return drawDensities(chart, frame, svg, [&](const Series& series, Density& density) {
            forEachPiece(series, frame, [&](Point from, Point to, bool) {
                density.addLine(from, to);
                return true;
            });
        });
    }
    for (size_t i = 0; i < paths.size(); ++i) {
        const bool isLonePoint = chart.series[i].ys.size() == 1;
        const double width = isLonePoint ? 6 : isCrowd(chart) ? 1 : 1.7;
        svg.draw(paths[i], {colourOf(chart, i), width, isCrowd(chart) ? 0.35 : 1});
    }
}

template <typename Visit>
void forEachDot(const Series& series, const Frame& frame, Visit visit) {
    throwIfInterrupted();
    for (size_t i = 0; i < series.ys.size(); ++i)
        if (isFinite(series[i]) && frame.area.holds(frame.place(series[i])))
            visit(frame.place(series[i]));
}

void drawDots(const Chart& chart, const Frame& frame, Svg& svg) {
    size_t dots = 0;
    for (const Series& series : chart.series)
        forEachDot(series, frame, [&](Point) { ++dots; });
    if (dots > kMostDots) {
        return drawDensities(chart, frame, svg, [&](const Series& series, Density& density) {
            forEachDot(series, frame, [&](Point point) { density.add(point); });
        });
    }
    for (size_t i = 0; i < chart.series.size(); ++i) {
        Path path;
        forEachDot(chart.series[i], frame, [&](Point point) { path.dot(point); });
        svg.draw(path, {colourOf(chart, i), dots <= 300 ? 7.0 : dots <= 3000 ? 4.0 : 2.5, 0.8});
    }
}

} // namespace

std::string lineChart(const Chart& chart) {
    const Frame frame = frameOf(chart, false);
    return drawChart(chart, frame, [&](Svg& svg) { drawLines(chart, frame, svg); });
}

std::string scatterChart(const Chart& chart) {
    const Frame frame = frameOf(chart, true);
    return drawChart(chart, frame, [&](Svg& svg) { drawDots(chart, frame, svg); });
}

} // namespace ash::plot
