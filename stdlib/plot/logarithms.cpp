// Puts a chart's data on logarithmic axes.
#include "runtime/math/functions.h"
#include "stdlib/plot/charts.h"
#include "vm/builtin_call.h"
#include "vm/text.h"

#include <map>

namespace ash::plot {

namespace {

double logarithmOf(const std::string& name, double place) {
    if (place <= 0)
        throw Refusal{name + " is " + exactly(place) + ", but a logarithmic axis has only numbers above 0"};
    return pyre::scalar::log10(place);
}

void convert(Bounds& bounds, const std::string& axis) {
    if (bounds.low)
        bounds.low = logarithmOf(inQuotes(axis + "_min"), *bounds.low);
    if (bounds.high)
        bounds.high = logarithmOf(inQuotes(axis + "_max"), *bounds.high);
}

} // namespace

void takeLogarithms(Chart& chart, bool isHistogram) {
    std::map<const Value*, std::span<const Value>> known; // series share their xs
    const auto replace = [&](std::span<const Value>& values) {
        throwIfInterrupted();
        const auto [entry, isNew] = known.try_emplace(values.data());
        if (isNew) {
            std::vector<Value>& logarithms = chart.logarithms.emplace_back();
            for (const Value value : values)
                logarithms.push_back(
                    value.isNone() ? value : Value(pyre::scalar::log10(std::max(value.number(), 0.0))));
            entry->second = logarithms;
        }
        values = entry->second;
    };
    for (std::vector<Series>* group : {&chart.series, &chart.band}) {
        for (Series& series : *group) {
            if (chart.logX && !isHistogram && series.xs.size() < series.ys.size())
                throw Refusal{R"("log_x" needs xs that are numbers)"};
            if (chart.logX)
                replace(isHistogram && !chart.isCounted ? series.ys : series.xs);
            if (chart.logY && !isHistogram)
                replace(series.ys);
        }
    }
    if (chart.logY)
        convert(chart.y, "y");
    if (!chart.logX)
        return;
    convert(chart.x, "x");
    for (Mark& mark : chart.marks)
        mark.x = logarithmOf("the mark " + inQuotes(mark.label), mark.x);
}

} // namespace ash::plot
