#include "stdlib/compute/scramblings.h"
#include "stdlib/derivatives/differentiated.h"
#include "stdlib/derivatives/sensitivities.h"

#include <algorithm>

namespace ash {

namespace {

// Runs all samples again whenever one needs another variant of the kernel.
Summary summaryOf(const ComputeCall& call, const SampleJob& job, const Differentiated& model,
                  const derivative::Gradient& gradient, const derivative::Runner& runner) {
    pyre::ir::Arguments arguments = gradient.data().arguments(job.seed);
    arguments.reduction.columns = gradient.width();
    while (true) {
        derivative::Program& program = gradient.kernel().program(pyre::ir::Mode::Risk, job.sampling);
        struct Unfinished {
            uint64_t sample;
            std::optional<uint16_t> site;
            std::vector<double> row;
        };
        std::optional<Unfinished> unfinished;
        const auto onHost = [&](uint64_t sample, double* row) {
            if (program.evaluate(runner, arguments, sample, row))
                return true;
            unfinished = {sample, program.site(), {row, row + gradient.width()}};
            return false;
        };
        SummaryRequest request{.columns = gradient.width(), .nameOf = [](size_t) { return std::string(); }};
        request.needsGroups = gradient.hasExportColumns();
        request.runKernel = [&](const SampleReduction& reduction) {
            return reduceRows(call, program, arguments, job.count, reduction, onHost);
        };
        if (std::optional<Summary> summary = summarise(call, job, request))
            return std::move(*summary);
        if (!unfinished)
            throw Raised{};
        if (!gradient.kernel().adaptTo(unfinished->site))
            model.refuseSample(
                unfinished->sample, unfinished->site,
                std::span(unfinished->row).subspan(gradient.firstColumn(), model.point().inputs.size()));
    }
}

// Each group of samples goes through the set-up by itself, and their spread gives the error.
void addSetUp(const Differentiated& model, derivative::Gradient& gradient, const Summary& summary,
              Sensitivities& result) {
    constexpr size_t kGroups = pyre::kScramblings;
    const size_t width = gradient.width();
    const size_t inputs = result.gradient.size();
    std::vector<double> rows((kGroups + 1) * width);
    for (size_t column = 0; column < width; ++column) {
        for (size_t group = 0; group < kGroups; ++group)
            rows[group * width + column] = summary.groupSums[column * kGroups + group];
        rows[kGroups * width + column] = summary.columns[column].mean;
    }
    const std::optional<std::vector<double>> added = gradient.throughSetUp(rows);
    if (!added)
        model.refuse(
            "the derivative of the model's set-up is not finite, as that of sqrt or log is at 0; keep "
            "away from such a point");
    for (size_t input = 0; input < inputs; ++input) {
        std::array<double, kGroups> sums{};
        bool isMoved = false;
        for (size_t group = 0; group < kGroups; ++group) {
            isMoved |= (*added)[group * inputs + input] != 0;
            sums[group] =
                rows[group * width + gradient.firstColumn() + input] + (*added)[group * inputs + input];
        }
        result.gradient[input] += (*added)[kGroups * inputs + input];
        if (isMoved)
            result.errors[input] =
                Scatter(sums, summary.samples).errorOfSkewed / static_cast<double>(summary.samples);
    }
}

} // namespace

Sensitivities alongPaths(const ComputeCall& call, SampleJob job, Inputs& inputs) {
    const Differentiated model(call, job, inputs, ", or use the option {\"method\": \"bump\"}");
    model.requireKernel();
    const derivative::Runner runner = runnerFor(call);
    derivative::JumpSearch search(model.derivatives(), model.point(), runner, job.count, job.seed);
    model.requireNone(search.search());

    derivative::Gradient gradient(model.derivatives(), model.point(), runner);
    if (gradient.width() > pyre::ir::kMostColumns)
        throw Refusal{"the inputs, and the numbers that the model's set-up makes of them, are " +
                      std::to_string(gradient.width()) + " together; the limit is " +
                      std::to_string(kMostSensitivities)};
    const Summary summary = summaryOf(call, job, model, gradient, runner);
    std::vector<double> shares;
    for (size_t column = 1; column < gradient.firstColumn(); ++column)
        shares.push_back(summary.columns[column].mean);
    model.requireNone(search.searchRare(shares));

    Sensitivities result{summary.columns[0], {}, {}};
    for (const ColumnSummary& column :
         std::span(summary.columns).subspan(gradient.firstColumn(), inputs.numbers().size())) {
        result.gradient.push_back(column.mean);
        result.errors.push_back(column.meanError);
    }
    if (gradient.hasExportColumns())
        addSetUp(model, gradient, summary, result);
    model.requireChecked(search, result.gradient);
    return result;
}

} // namespace ash
