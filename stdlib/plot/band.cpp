// The shaded area between two lines. Each column of pixels keeps only its lowest and highest point.
#include "stdlib/plot/charts.h"
#include "vm/vm.h"

#include <algorithm>

namespace ash::plot {

namespace {

struct Slice {
    double x, top, bottom;
};

Slice between(const Slice& from, const Slice& to, double x) {
    const double share = (x - from.x) / (to.x - from.x);
    return {x, from.top + share * (to.top - from.top), from.bottom + share * (to.bottom - from.bottom)};
}

class Outline {
public:
    explicit Outline(const Box& area) : area(area) {}

    // Slices come from left to right.
    void add(const Slice& slice) {
        for (const double edge : {area.left, area.right})
            if (previous && previous->x < edge && slice.x > edge)
                keep(between(*previous, slice, edge));
        if (slice.x >= area.left && slice.x <= area.right)
            keep(slice);
        previous = slice;
    }

    // At a gap, and at the end.
    void close() {
        const auto inside = [&](double x, double y) {
            return Point{x, std::clamp(y, area.top, area.bottom)};
        };
        if (run.size() > 1) {
            path.moveTo(inside(run[0].x, run[0].bottom));
            for (const Slice& slice : run)
                path.lineTo(inside(slice.x, slice.top));
            for (auto slice = run.rbegin(); slice != run.rend(); ++slice)
                path.lineTo(inside(slice->x, slice->bottom));
        }
        run.clear();
        previous.reset();
    }

    Path path;

private:
    void keep(const Slice& slice) {
        if (run.empty() || std::floor(slice.x) != std::floor(run.back().x))
            return run.push_back(slice);
        run.back().top = std::min(run.back().top, slice.top);
        run.back().bottom = std::max(run.back().bottom, slice.bottom);
    }

    Box area;
    std::optional<Slice> previous;
    std::vector<Slice> run;
};

} // namespace

void drawBand(const Chart& chart, const Frame& frame, Svg& svg) {
    if (chart.band.empty())
        return;
    const Series& lows = chart.band[0];
    std::vector<size_t> order;
    for (size_t i = 0; i < lows.ys.size(); ++i)
        if (std::isfinite(lows[i].x))
            order.push_back(i);
    std::ranges::stable_sort(order, {}, [&](size_t i) { return lows[i].x; });
    Outline outline(frame.area);
    for (const size_t i : order) {
        throwIfInterrupted();
        // An infinite edge runs to the end of the axis.
        const Point low = frame.place(lows[i]);
        const Point high = frame.place(chart.band[1][i]);
        if (std::isnan(low.y) || std::isnan(high.y))
            outline.close();
        else
            outline.add({low.x, std::min(low.y, high.y), std::max(low.y, high.y)});
    }
    outline.close();
    svg.draw(outline.path, {colourOf(chart, 0), 0, 0.2});
}

} // namespace ash::plot
