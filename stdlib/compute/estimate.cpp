// The options and the result of `estimate`. summary.h does the work.
#include "stdlib/compute/estimate.h"

#include "stdlib/compute/outcomes.h"
#include "stdlib/compute/summary.h"
#include "stdlib/numbers/bins.h"
#include "vm/suggest.h"

#include <algorithm>
#include <cmath>

namespace ash {

namespace {

// The model may change the map of options, so all is copied from it first.
struct Options {
    struct Step {
        std::optional<std::string> key;
        double position;
    };

    pyre::ir::Sampling sampling{};
    std::optional<std::vector<double>> levels;
    std::optional<std::vector<Step>> tailOf;
    std::vector<double> edges;
    std::optional<double> error;
};

std::span<const Value> oneOrMore(const Value& value) {
    return value.isArray() ? value.array()->elements() : std::span(&value, 1);
}

std::vector<double> levelsOf(Value given) {
    std::vector<double> levels;
    for (const Value level : oneOrMore(given)) {
        if (!(level.number() >= 0 && level.number() <= 1))
            throw Refusal{"the option \"quantiles\" has " + describe(level) + ", not a level from 0 to 1"};
        levels.push_back(level.number());
    }
    return levels;
}

std::vector<Options::Step> pathOf(const OptionMap& options) {
    const Value given = options["tail_of"];
    std::vector<Options::Step> path;
    for (const Value step : oneOrMore(given)) {
        if (!step.isString() && !step.isNumber())
            options.refuse("tail_of", "a key, a position, or an array of those");
        path.emplace_back().position = step.number();
        if (step.isString())
            path.back().key = textOf(step);
    }
    return path;
}

std::vector<double> edgesOf(const OptionMap& options) {
    const Value given = options["histogram"];
    if (!given.isArray() || given.array()->count < 2)
        options.refuse("histogram", "an array of at least two edges, such as linspace(0, 100, 51)");
    std::vector<double> edges;
    for (const Value edge : given.array()->elements()) {
        const std::string name = "edge " + std::to_string(edges.size()) + " of the option \"histogram\" is ";
        if (std::isnan(edge.number()))
            throw Refusal{name + describe(edge) + ", not a number"};
        if (!edges.empty() && edge.number() < edges.back())
            throw Refusal{name + "below the one before; edges must ascend"};
        edges.push_back(edge.number());
    }
    return edges;
}

Options readOptions(Value map) {
    const OptionMap given(map, {"quantiles", "tail_of", "histogram", "sampling", "error"});
    Options options;
    options.sampling = samplingOf(given);
    if (!given["quantiles"].isNone())
        options.levels = levelsOf(given["quantiles"]);
    if (!given["tail_of"].isNone())
        options.tailOf = pathOf(given);
    if (options.tailOf && !options.levels)
        throw Refusal{"the option \"tail_of\" needs \"quantiles\", which say where the tail begins"};
    if (!given["histogram"].isNone())
        options.edges = edgesOf(given);
    options.error = given.number("error");
    if (options.error && !(*options.error > 0))
        given.refuse("error", "a number above 0");
    return options;
}

size_t indexOf(const Outline& outline, const Options::Step& step) {
    const std::string asked = "the option \"tail_of\" asks for " +
                              (step.key ? inQuotes(*step.key) : "position " + exactly(step.position)) +
                              ", but ";
    if (outline.kind == Outline::Kind::Number)
        throw Refusal{asked + "the model yields a number there, which has no parts"};
    if (outline.kind == Outline::Kind::Array) {
        if (step.key || !(step.position >= 0 && step.position < static_cast<double>(outline.length)) ||
            step.position != std::floor(step.position))
            throw Refusal{asked + "the model yields an array of " + counted(outline.length, "element")};
        return static_cast<size_t>(step.position);
    }
    const std::string wanted = step.key.value_or("");
    Suggester suggester(wanted);
    for (size_t index = 0; index < outline.length; ++index) {
        if (outline.keys[index]->view() == step.key)
            return index;
        suggester.consider(outline.keys[index]->view());
    }
    throw Refusal{asked + "the model yields a map without that key" +
                  (suggester.best().empty() ? "" : "; did you mean " + inQuotes(suggester.best()) + "?")};
}

size_t columnAt(const Outline& outline, std::span<const Options::Step> path) {
    const Outline* here = &outline;
    size_t column = 0;
    for (const Options::Step& step : path) {
        const size_t index = indexOf(*here, step);
        for (size_t before = 0; before < index; ++before)
            column += here->part(before).width;
        here = &here->part(index);
    }
    if (here->kind != Outline::Kind::Number)
        throw Refusal{
            "the option \"tail_of\" names a part that is no single number; name one inside it by an "
            "array of keys and positions"};
    return column;
}

// Sample 0 is an ordinary call, which shows the shape of all. False after raising.
bool runFirstSample(const ComputeCall& call, SampleJob& job, SummaryRequest& request) {
    Samples samples(call.vm, call, job);
    const Value outcome = samples.callModel(0);
    job.outline = outcome.isFailed() ? nullptr : outlineOf(samples, call.vm, outcome);
    if (!job.outline)
        return false;
    request.firstRow.resize(request.columns = job.outline->width);
    return writeRow(samples, 0, outcome, *job.outline, request.firstRow.data());
}

class ResultWriter {
public:
    ResultWriter(Vm& vm, const Outline& outline, const Summary& summary)
        : vm(vm), outline(outline), summary(summary) {}

    Value write(const Options& options, std::optional<size_t> tailOf) const {
        const ColumnSummary* columns = summary.columns.data();
        const Value result = record(vm, {{"samples", Value::count(summary.samples)},
                                         {"mean", each(columns, &ColumnSummary::mean)},
                                         {"mean_error", each(columns, &ColumnSummary::meanError)},
                                         {"std", each(columns, &ColumnSummary::deviation)},
                                         {"min", each(columns, &ColumnSummary::least)},
                                         {"max", each(columns, &ColumnSummary::most)}});
        if (options.levels) {
            Array* levels = newArray(vm.heap, options.levels->size());
            for (const double level : *options.levels)
                push(vm.heap, levels,
                     quantileAt(level, &summary.quantiles[levels->count * outline.width], tailOf));
            add(result, "quantiles", Value(levels));
        }
        if (!options.edges.empty())
            add(result, "histogram",
                shapedLike(vm, outline, [&](size_t column) { return histogramOf(column, options.edges); }));
        return result;
    }

private:
    void add(Value map, const char* key, Value value) const {
        store(vm.heap, map.map(), vm.program.constant(key), value);
    }

    template <typename Column>
    Value each(const Column* columns, double Column::* field) const {
        return shapedLike(vm, outline, [&](size_t column) { return Value::foreign(columns[column].*field); });
    }

    Value quantileAt(double level, const QuantileSummary* columns, std::optional<size_t> tailOf) const {
        const Value result =
            record(vm, {{"level", Value(level)},
                        {"value", each(columns, &QuantileSummary::value)},
                        {"low", each(columns, &QuantileSummary::low)},
                        {"high", each(columns, &QuantileSummary::high)},
                        {"shortfall", each(columns, &QuantileSummary::shortfall)},
                        {"shortfall_error", each(columns, &QuantileSummary::shortfallError)}});
        if (tailOf)
            add(result, "tail_mean", shapedLike(vm, outline, [&](size_t column) {
                    return Value::foreign(columns[*tailOf].tailMeans[column]);
                }));
        return result;
    }

    // As the builtin `histogram` gives it.
    Value histogramOf(size_t column, std::span<const double> edges) const {
        const size_t bins = edges.size() - 1;
        Array* counts = newResultArray(vm.heap, bins);
        Array* ownEdges = newResultArray(vm.heap, edges.size());
        std::ranges::transform(std::span(summary.counts).subspan(column * bins, bins), numbersOf(*counts),
                               [](uint64_t count) { return static_cast<double>(count); });
        std::ranges::copy(edges, numbersOf(*ownEdges));
        return record(vm, {{"counts", Value(counts)}, {"edges", Value(ownEdges)}});
    }

    Vm& vm;
    const Outline& outline;
    const Summary& summary;
};

Value estimateWith(const ComputeCall& call, SampleJob& job) {
    const Options options = readOptions(argumentOrNone(call.args, 3));
    job.sampling = options.sampling;
    SummaryRequest request{.levels = options.levels.value_or(std::vector<double>()), .error = options.error};
    if (!mayRunModel(call) || !runFirstSample(call, job, request))
        return Value::failed();
    const Outline& outline = *job.outline;
    request.runOnHost = [&](Samples& samples, uint64_t index, double* row) {
        const Value outcome = samples.callModel(index);
        return !outcome.isFailed() && writeRow(samples, index, outcome, outline, row);
    };
    request.nameOf = [&](size_t column) { return nameOfColumn(outline, column); };
    if (options.tailOf)
        request.tailOf = columnAt(outline, *options.tailOf);
    if (const size_t edges = options.edges.size(); edges > 0) {
        if (edges - 1 > pyre::ir::kMostCells / outline.width)
            throw Refusal{counted(edges - 1, "bin") + " for " + counted(outline.width, "number") +
                          " are too many; their product may be up to " +
                          std::to_string(pyre::ir::kMostCells)};
        request.edges = boundsOfBins(options.edges, Edges::Given);
    }
    const std::optional<Summary> summary = summarise(call, job, request);
    return summary ? ResultWriter(call.vm, outline, *summary).write(options, request.tailOf)
                   : Value::failed();
}

} // namespace

pyre::ir::Sampling samplingOf(const OptionMap& options) {
    return options.choice("sampling", {"random", "sobol"}) == 1 ? pyre::ir::Sampling::Sobol
                                                                : pyre::ir::Sampling::Independent;
}

Value estimate(const ComputeCall& call) {
    SampleJob job{{.kind = SampleJob::Kind::Risk}};
    if (!call.checkArity() || !call.whole("samples", call.args[0], 1, job.count) ||
        !call.whole("seed", call.args[1], 0, job.seed))
        return Value::failed();
    job.function = call.args[2];
    if (!job.function.isFunction())
        return call.failType("model", job.function, "a function");
    return call.catching("", [&] { return estimateWith(call, job); });
}

} // namespace ash
