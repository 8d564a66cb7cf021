#include "runtime/math/functions.h"
#include "stdlib/numbers/bins.h"
#include "stdlib/plot/charts.h"
#include "vm/vm.h"

#include <algorithm>
#include <limits>

namespace ash::plot {

namespace {

constexpr double kFewestBins = 8;
constexpr double kMostBins = 120;
constexpr double kLargest = std::numeric_limits<double>::max();

struct Spread {
    Range range;
    size_t count = 0;
    bool isWhole = true;
};

Spread spreadOf(const Chart& chart) {
    Spread spread{.range = {}, .isWhole = !chart.logX};
    for (const Series& series : chart.series) {
        throwIfInterrupted();
        for (const Value value : series.ys) {
            if (!std::isfinite(value.number()))
                continue;
            spread.range.include(value.number());
            spread.isWhole = spread.isWhole && std::floor(value.number()) == value.number();
            ++spread.count;
        }
    }
    if (spread.count == 0)
        throw Refusal{nothingToDraw(chart)};
    return spread;
}

// A bin holds its lower edge, and the last one its upper edge too.
std::vector<double> edgesFor(const Chart& chart, const Spread& spread) {
    const Range range = rangeFor(spread.range, chart.x);
    std::vector<double> edges;
    if (chart.bins) {
        for (size_t i = 0; i <= *chart.bins; ++i) {
            const double share = static_cast<double>(i) / static_cast<double>(*chart.bins);
            edges.push_back(std::clamp(range.low * (1 - share) + range.high * share,
                                       i > 0 ? edges.back() : range.low, range.high));
        }
        return edges;
    }
    const double each = static_cast<double>(spread.count) / static_cast<double>(chart.series.size());
    const RoundStep step =
        RoundStep::within(range, std::clamp(1.5 * std::sqrt(each), kFewestBins, kMostBins), spread.isWhole);
    // Where each bar is one whole number, it stands over that number.
    const double shift = spread.isWhole && step.times(1) == 1 ? 0.5 : 0;
    const double first = step.countBelow(range.low);
    const double last = spread.isWhole && !chart.x.high ? step.countBelow(range.high) + 1
                                                        : step.countAbove(range.high + shift);
    for (int i = 0; first + i <= last; ++i)
        edges.push_back(std::clamp(step.times(first + i) - shift, chart.x.low ? range.low : -kLargest,
                                   chart.x.high ? range.high : kLargest));
    return edges;
}

std::vector<double> countInBins(const Series& series, std::vector<double> edges) {
    throwIfInterrupted();
    std::vector<double> counts(edges.size() - 1);
    // A number is its own bits, and none reads as NaN.
    const std::span numbers(reinterpret_cast<const double*>(series.ys.data()), series.ys.size());
    ash::countInBins(numbers, edges, Edges::Computed, counts.data());
    return counts;
}

// A bar that holds anything is at least this high, so that a thin tail shows.
constexpr double kLowestBar = 1;

struct Bins {
    std::vector<double> edges, counts;
};

// For series that come counted. The bins at the ends may reach to infinity, and are cut where the axis ends.
Range takeCounted(const Chart& chart, std::vector<Bins>& all) {
    Range xs;
    for (const Series& series : chart.series) {
        Bins& bins = all.emplace_back();
        for (const Value edge : series.xs)
            if (std::isfinite(bins.edges.emplace_back(edge.number())))
                xs.include(edge.number());
        std::ranges::transform(series.ys, std::back_inserter(bins.counts), &Value::number);
    }
    if (!(xs.low <= xs.high) ||
        std::ranges::any_of(all, [](const Bins& bins) { return bins.counts.empty(); }))
        throw Refusal{nothingToDraw(chart)};
    return xs;
}

Path barsOf(const Bins& bins, const Frame& frame, bool logY) {
    const auto& [edges, counts] = bins;
    const Box& area = frame.area;
    const auto placeOf = [&](double edge) { return std::clamp(edge, frame.x.range.low, frame.x.range.high); };
    const double gap = area.width() / static_cast<double>(counts.size()) >= 6 ? 0.4 : 0;
    Path bars;
    for (size_t bin = 0; bin < counts.size(); ++bin) {
        const double height = logY ? pyre::scalar::log10(counts[bin]) : counts[bin];
        const bool isOutside = edges[bin] > frame.x.range.high || edges[bin + 1] < frame.x.range.low;
        if (counts[bin] == 0 || height <= frame.y.range.low || isOutside)
            continue;
        const Point corner = frame.place({placeOf(edges[bin]), height});
        const double top = std::clamp(corner.y, area.top, area.bottom - kLowestBar);
        const double right = frame.place({placeOf(edges[bin + 1]), 0}).x - gap;
        bars.moveTo({corner.x + gap, area.bottom});
        bars.lineTo({corner.x + gap, top});
        bars.lineTo({right, top});
        bars.lineTo({right, area.bottom});
    }
    return bars;
}

} // namespace

std::string histogram(const Chart& chart) {
    std::vector<Bins> all;
    const Spread spread = chart.isCounted ? Spread{takeCounted(chart, all), 0, false} : spreadOf(chart);
    Range xs = spread.range;
    if (!chart.isCounted) {
        const std::vector<double> edges = edgesFor(chart, spread);
        xs = {edges.front(), edges.back()};
        for (const Series& series : chart.series)
            all.push_back({edges, countInBins(series, edges)});
    }
    for (const Mark& mark : chart.marks)
        xs.include(mark.x);
    Range heights{0, 1};
    for (const Bins& bins : all)
        heights.include(std::ranges::max(bins.counts));
    if (chart.logY) // from below 1, so that a bin with one number has a bar
        heights = {-0.3, pyre::scalar::log10(heights.high)};
    const Frame frame(
        chart, legendWidth(chart),
        [&](double pixels) {
            return numberAxis(xs, chart.x, {pixels, true, spread.isWhole, false, chart.logX});
        },
        [&](double pixels) { return numberAxis(heights, chart.y, {pixels, false, true, true, chart.logY}); });
    return drawChart(chart, frame, [&](Svg& svg) {
        for (size_t i = 0; i < all.size(); ++i) {
            // Where bars overlap their colours mix, and the outlines tell them apart.
            const Path bars = barsOf(all[i], frame, chart.logY);
            svg.draw(bars, {colourOf(chart, i), 0, all.size() > 1 ? 0.3 : 0.85});
            if (all.size() > 1)
                svg.draw(bars, {colourOf(chart, i), 1});
        }
    });
}

} // namespace ash::plot
