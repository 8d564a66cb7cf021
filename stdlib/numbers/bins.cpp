#include "stdlib/numbers/bins.h"

#include "runtime/math/exact.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <vector>

namespace ash {

namespace {

using Numbers = std::span<const double>;

// The size of the ends, which rounding is in proportion to.
double scaleOf(Numbers edges) {
    double scale = 0;
    for (const double edge : edges)
        scale = std::isfinite(edge) ? std::max(scale, std::fabs(edge)) : scale;
    return scale;
}

// How far rounding may have moved an edge. It is never a notable part of a bin.
double slackAt(Numbers edges, size_t i, double scale) {
    double slack = std::isfinite(edges[i]) ? scale * 0x1p-50 : 0;
    for (const size_t other : {i - 1, i + 1})
        if (other < edges.size() && slack > 0)
            slack = std::min(slack, std::fabs(edges[other] - edges[i]) * 0x1p-10);
    return slack;
}

// Of at most nine digits.
std::optional<double> shortDecimalNear(double edge, double slack) {
    if (std::fabs(edge) <= slack)
        return edge == 0 ? edge : 0;
    char text[32];
    double decimal = edge;
    std::from_chars(text, std::to_chars(text, std::end(text), edge, std::chars_format::scientific, 8).ptr,
                    decimal);
    return std::fabs(decimal - edge) <= slack ? std::optional(decimal) : std::nullopt;
}

} // namespace

std::vector<double> boundsOfBins(Numbers edges, Edges kind) {
    const double scale = scaleOf(edges);
    std::vector<double> bounds(edges.size());
    for (size_t i = 0; i < edges.size(); ++i) {
        const bool isLast = i + 1 == edges.size();
        const double slack = kind == Edges::Computed && (i == 0 || isLast) ? 0 : slackAt(edges, i, scale);
        const double meant =
            shortDecimalNear(edges[i], slack).value_or(edges[i] - (kind == Edges::Computed ? slack : 0));
        bounds[i] = isLast ? std::max(edges[i], meant) : std::min(edges[i], meant);
    }
    return bounds;
}

// The bounds decide. Arithmetic only guesses, and is nearly always right if they are even.
void countInBins(Numbers xs, std::span<double> edges, Edges kind, double* counts) {
    const std::vector<double> bounds = boundsOfBins(edges, kind);
    const size_t bins = bounds.size() - 1;
    const double low = bounds.front();
    const double high = bounds.back();
    const double binsPerUnit = static_cast<double>(bins) / (high - low);
    std::fill_n(counts, bins, 0.0);
    for (const double x : xs) {
        if (!(x >= low && x <= high))
            continue;
        auto bin = static_cast<size_t>(pyre::toInteger((x - low) * binsPerUnit));
        if (bin >= bins || x < bounds[bin] || x >= bounds[bin + 1])
            bin = std::upper_bound(bounds.begin(), bounds.end() - 1, x) - bounds.begin() - 1;
        if (x < edges[bin] && kind == Edges::Computed) [[unlikely]]
            edges[bin] = bounds[bin];
        ++counts[bin];
    }
}

} // namespace ash
