#include "stdlib/builtins.h"
#include "stdlib/arguments.h"
#include "stdlib/option_map.h"
#include "stdlib/plot/charts.h"
#include "stdlib/saving.h"
#include "vm/limits.h"
#include "vm/text.h"

#include <algorithm>

namespace ash {

namespace {

using namespace plot;

constexpr size_t kSmallestSide = 200;

constexpr std::string_view kFigureOptions[] = {"title", "x_label", "y_label", "width", "height"};

void requireEnding(Value path, const std::string& wanted) {
    const std::string found = extensionOf(textOf(path));
    if (!found.empty() && found != wanted)
        throw Refusal{"this picture is a " + wanted + " file, so its name should end so"};
}

Bounds boundsIn(const OptionMap& options, std::string_view low, std::string_view high) {
    const Bounds bounds{options.number(low), options.number(high)};
    for (const std::string_view name : {low, high})
        if (!std::isfinite(options.number(name).value_or(0)))
            options.refuse(name, "a finite number");
    if (bounds.low && bounds.high && *bounds.low >= *bounds.high)
        options.refuse(high, "a number above " + inQuotes(low));
    return bounds;
}

void readFigure(const OptionMap& options, Figure& figure) {
    figure.title = options.text("title").value_or("");
    figure.xLabel = options.text("x_label").value_or("");
    figure.yLabel = options.text("y_label").value_or("");
    figure.width = options.whole("width", kSmallestSide, kMaxPictureSide).value_or(figure.width);
    figure.height = options.whole("height", kSmallestSide, kMaxPictureSide).value_or(figure.height);
}

void readChart(const OptionMap& options, Chart& chart) {
    readFigure(options, chart);
    chart.x = boundsIn(options, "x_min", "x_max");
    chart.y = boundsIn(options, "y_min", "y_max");
    chart.bins = options.whole("bins", 1, kMaxBins);
    chart.logX = options.flag("log_x").value_or(false);
    chart.logY = options.flag("log_y").value_or(false);
    const Value marks = options["marks"];
    if (marks.isNone())
        return;
    const std::string wanted =
        "a map from at most " + std::to_string(kMaxSeries) + " labels to places on the x axis";
    if (!marks.isMap() || marks.map()->count() > kMaxSeries)
        options.refuse("marks", wanted);
    marks.map()->forEach([&](String* label, Value place) {
        const auto named =
            place.isString() ? std::ranges::find(chart.xNames, textOf(place)) : chart.xNames.end();
        const double x =
            named == chart.xNames.end() ? place.number() : static_cast<double>(named - chart.xNames.begin());
        if (!std::isfinite(x))
            options.refuse("marks", wanted);
        chart.marks.push_back({label->view(), x});
    });
}

std::span<const Value> numbersIn(Value array, const std::string& name) {
    if (!array.isArray())
        throw Refusal{name + " is " + describe(array) + ", not an array of numbers"};
    throwIfInterrupted();
    const std::span<const Value> values = array.array()->elements();
    const auto other =
        std::ranges::find_if(values, [](Value value) { return !value.isNumber() && !value.isNone(); });
    if (other != values.end())
        throw Refusal{name + "[" + std::to_string(other - values.begin()) + "] is " + describe(*other) +
                      ", not a number or none"};
    return values;
}

std::vector<std::string_view> namesIn(Value array) {
    std::vector<std::string_view> names;
    if (array.isArray() && std::ranges::all_of(array.array()->elements(), &Value::isString))
        std::ranges::transform(array.array()->elements(), std::back_inserter(names), textOf);
    return names;
}

Value fieldOf(Vm& vm, Value map, const char* key) {
    const Value* found = map.map()->find(vm.program.constant(key));
    return found ? *found : Value::none();
}

// One array, an array of them, or a map from names to them. `xs` is an array or none.
void readSeries(Vm& vm, Value xs, Value ys, const std::string& argument, Chart& chart) {
    chart.xNames = namesIn(xs);
    const std::span<const Value> shared =
        xs.isNone() || !chart.xNames.empty() ? std::span<const Value>() : numbersIn(xs, "xs");
    const auto add = [&](std::string_view name, Value values, const std::string& place) {
        const bool hasOwnXs = values.isMap() && xs.isNone() && argument == "ys";
        const Series series = hasOwnXs ? Series{name, numbersIn(fieldOf(vm, values, "x"), place + ".x"),
                                                numbersIn(fieldOf(vm, values, "y"), place + ".y")}
                                       : Series{name, shared, numbersIn(values, place)};
        const size_t wanted = hasOwnXs      ? series.xs.size()
                              : xs.isNone() ? series.ys.size()
                                            : xs.array()->count;
        if (series.ys.size() != wanted)
            throw Refusal{place + " has " + counted(series.ys.size(), "value") + " of y, but there are " +
                          std::to_string(wanted) + " of x"};
        if (chart.series.size() == kMaxSeries)
            throw Refusal{"there are more than " + std::to_string(kMaxSeries) + " series"};
        chart.series.push_back(series);
    };
    if (ys.isMap()) {
        ys.map()->forEach([&](String* name, Value values) {
            add(name->view(), values, argument + "[" + inQuotes(name->view()) + "]");
        });
    } else if (ys.array()->count > 0 && ys.array()->items[0].isArray()) {
        for (size_t i = 0; i < ys.array()->count; ++i)
            add("", ys.array()->items[i], argument + "[" + std::to_string(i) + "]");
    } else {
        add("", ys, argument);
    }
}

// What `histogram` gives, and `estimate` for each part.
bool isCounted(Vm& vm, Value value) {
    if (!value.isMap() || value.map()->count() != 2)
        return false;
    const Value counts = fieldOf(vm, value, "counts"), edges = fieldOf(vm, value, "edges");
    return counts.isArray() && edges.isArray() && edges.array()->count == counts.array()->count + 1;
}

void addCounted(Vm& vm, std::string_view name, Value value, const std::string& place, Chart& chart) {
    if (!isCounted(vm, value))
        throw Refusal{place + " is " + describe(value) + ", not a map of counts and edges like the first"};
    const Series series{name, numbersIn(fieldOf(vm, value, "edges"), place + ".edges"),
                        numbersIn(fieldOf(vm, value, "counts"), place + ".counts")};
    for (size_t bin = 0; bin < series.ys.size(); ++bin) {
        if (!(series.xs[bin].number() <= series.xs[bin + 1].number()))
            throw Refusal{place + ".edges must be numbers that ascend"};
        if (!(series.ys[bin].number() >= 0 && std::isfinite(series.ys[bin].number())))
            throw Refusal{place + ".counts[" + std::to_string(bin) + "] is not a finite number from 0 up"};
    }
    if (series.ys.size() > kMaxBins)
        throw Refusal{place + " has " + counted(series.ys.size(), "bin") + "; the limit is " +
                      std::to_string(kMaxBins)};
    chart.series.push_back(series);
}

// One histogram that is counted already, or an array or map of them. False for anything else.
bool readCounted(Vm& vm, Value values, Chart& chart) {
    std::vector<std::pair<std::string_view, Value>> parts;
    const bool isOne = isCounted(vm, values);
    if (isOne)
        parts.emplace_back("", values);
    else if (values.isMap())
        values.map()->forEach([&](String* name, Value part) { parts.emplace_back(name->view(), part); });
    else if (values.array()->count > 0 && values.array()->items[0].isMap())
        for (const Value part : values.array()->elements())
            parts.emplace_back("", part);
    if (parts.empty() || !isCounted(vm, parts[0].second))
        return false;
    for (const auto& [name, part] : parts) {
        const std::string key = values.isMap() ? inQuotes(name) : std::to_string(chart.series.size());
        addCounted(vm, name, part, isOne ? "values" : "values[" + key + "]", chart);
    }
    return true;
}

bool isBand(Value value) {
    return value.isArray() && value.array()->count == 2 &&
           std::ranges::all_of(value.array()->elements(), &Value::isArray);
}

// It has the xs of the first series.
void readBand(const OptionMap& options, Chart& chart) {
    const Value band = options["band"];
    if (band.isNone() || chart.series.empty())
        return;
    if (!isBand(band))
        options.refuse("band", "[lows, highs], two arrays of numbers");
    for (size_t edge = 0; edge < 2; ++edge) {
        const std::string name = "band[" + std::to_string(edge) + "]";
        const Series& first = chart.series[0];
        chart.band.push_back({"", first.xs, numbersIn(band.array()->items[edge], name)});
        if (chart.band.back().ys.size() != first.ys.size())
            throw Refusal{name + " has " + counted(chart.band.back().ys.size(), "value") +
                          ", but there are " + std::to_string(first.ys.size()) + " of x"};
    }
}

bool isSeries(Value value) {
    return value.isArray() || value.isMap();
}

// No option but the band is an array, so a map that holds one is a map of series.
bool isOptions(Value value) {
    bool holdsArray = false;
    if (value.isMap())
        value.map()->forEach([&](String* key, Value member) {
            holdsArray = holdsArray || (member.isArray() && !(key->view() == "band" && isBand(member)));
        });
    return value.isMap() && !holdsArray;
}

Value plotPoints(const BuiltinCall& call, std::string (*draw)(const Chart&)) {
    const std::string name(call.builtin.name());
    const Arguments data = call.args.first(
        call.args.size() - (call.args.size() > 3 || (call.args.size() == 3 && isOptions(call.args[2]))));
    if (!(matches<kString, kAny>(data) || matches<kString, kArray, kAny>(data)) || !isSeries(data.back()))
        return call.misuse(name + "(path, ys) or " + name + "(path, xs, ys) expected, and then any options");
    return call.catching(textOf(call.args[0]), [&] {
        requireEnding(call.args[0], ".svg");
        Chart chart;
        readSeries(call.vm, data.size() == 3 ? data[1] : Value::none(), data.back(), "ys", chart);
        const OptionMap options(argumentOrNone(call.args, data.size()),
                                {"x_min", "x_max", "y_min", "y_max", "marks", "band", "log_x", "log_y"},
                                kFigureOptions);
        readChart(options, chart);
        readBand(options, chart);
        takeLogarithms(chart, false);
        return saveOrRefuse(call.vm, call.args[0], draw(chart));
    });
}

Value plotLine(const BuiltinCall& call) {
    return plotPoints(call, lineChart);
}

Value plotScatter(const BuiltinCall& call) {
    return plotPoints(call, scatterChart);
}

Value plotHistogram(const BuiltinCall& call) {
    if (!matchesWithOptions<kString, kAny>(call.args) || !isSeries(call.args[1]))
        return call.misuse("plot_histogram(path, values) or plot_histogram(path, values, options) expected");
    return call.catching(textOf(call.args[0]), [&] {
        requireEnding(call.args[0], ".svg");
        Chart chart;
        chart.isCounted = readCounted(call.vm, call.args[1], chart);
        if (!chart.isCounted)
            readSeries(call.vm, Value::none(), call.args[1], "values", chart);
        if (isCrowd(chart))
            throw Refusal{"there are " + std::to_string(chart.series.size()) +
                          " series, which is too many to tell apart; the limit is 20"};
        const OptionMap options(argumentOrNone(call.args, 2),
                                {"x_min", "x_max", "y_max", "marks", "bins", "log_x", "log_y"},
                                kFigureOptions);
        readChart(options, chart);
        if (chart.isCounted && chart.bins)
            throw Refusal{R"(the option "bins" is not for values that are counted already)"};
        takeLogarithms(chart, true);
        chart.yLabel = options.text("y_label").value_or("count");
        return saveOrRefuse(call.vm, call.args[0], histogram(chart));
    });
}

std::vector<std::string_view> cellNamesIn(const OptionMap& options, std::string_view name, size_t count) {
    std::vector<std::string_view> names = namesIn(options[name]);
    if (!options[name].isNone() && names.size() != count)
        options.refuse(name, "an array of " + counted(count, "string"));
    return names;
}

Value plotHeatmap(const BuiltinCall& call) {
    if (!matchesWithOptions<kString, kArray>(call.args))
        return call.misuse("plot_heatmap(path, matrix) or plot_heatmap(path, matrix, options) expected");
    return call.catching(textOf(call.args[0]), [&] {
        requireEnding(call.args[0], ".png");
        const OptionMap options(argumentOrNone(call.args, 2), {"x_names", "y_names", "min", "max"},
                                kFigureOptions);
        Heatmap map;
        map.width = 700;
        map.height = 600;
        readFigure(options, map);
        map.matrix = data::viewMatrix(*call.args[1].array());
        map.xNames = cellNamesIn(options, "x_names", map.matrix.columns);
        map.yNames = cellNamesIn(options, "y_names", map.matrix.rows.size());
        map.colours = boundsIn(options, "min", "max");
        return saveOrRefuse(call.vm, call.args[0], heatmap(map));
    });
}

constexpr Builtin kBuiltins[] = {
    {"plot_line(path, ys), or plot_line(path, xs, ys, options)",
     "Saves lines as SVG. `ys` is an array, an array of them, or a map from names to them.",
     plotLine,
     {2, 4},
     kBooleans},
    {"plot_scatter(path, xs, ys), or plot_scatter(path, xs, ys, options)",
     "Likewise, with dots.",
     plotScatter,
     {2, 4},
     kBooleans},
    {"plot_histogram(path, values), or plot_histogram(path, values, options)",
     "Saves a histogram as SVG, of an array or of a map from names to arrays. In place of an array may stand "
     "the "
     "`counts` and `edges` from `histogram` or `estimate`.",
     plotHistogram,
     {2, 3},
     kBooleans},
    {"plot_heatmap(path, matrix), or plot_heatmap(path, matrix, options)",
     "Saves rows of numbers as colours in a PNG, with the first row at the top.",
     plotHeatmap,
     {2, 3},
     kBooleans},
};

} // namespace

BuiltinGroup plotBuiltins() {
    return {"Pictures", kBuiltins};
}

} // namespace ash
