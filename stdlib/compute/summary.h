// Summarises the samples of a model, each a row of numbers, in memory that does not grow with them. It serves
// every builtin that reduces samples; docs/internals/estimate.md says how to add one.
#pragma once

#include "stdlib/compute/quantile_search.h"
#include "stdlib/compute/sample_run.h"

#include <limits>

namespace ash {

struct SummaryRequest {
    size_t columns = 1; // up to ir::kMostColumns. The job's kernel writes the same row as runOnHost
    RowFunction runOnHost{};
    std::vector<double> firstRow{}; // of sample 0, if the caller has run it already

    // For the progress bar and for errors. Without it, the bar shows no mean.
    std::function<std::string(size_t column)> nameOf{};

    double threshold = std::numeric_limits<double>::infinity();
    std::vector<double> levels{};
    std::optional<size_t> tailOf{}; // a column
    std::vector<double> edges{};
    std::optional<double> error{}; // the job's count is then the most samples to take

    // For a kernel that is not the job's own translation. It takes the place of runSamples() and runOnHost,
    // and gives false to end the call.
    std::function<bool(const SampleReduction&)> runKernel{};
    bool needsGroups = false; // see Summary::groupSums
};

struct ColumnSummary {
    double mean, meanError, deviation, least, most;
    uint64_t risky; // above the threshold
    double riskyMean;
};

struct Summary {
    uint64_t samples = 0;
    std::vector<ColumnSummary> columns;
    std::vector<QuantileSummary> quantiles; // by level, and then by column
    std::vector<uint64_t> counts;           // by column, and then by bin

    // Under Sobol sampling or if asked for: by column, the sum of each group. Sample i is in group i %
    // kScramblings.
    std::vector<double> groupSums;
};

// Each level takes two words for a column, and with `tailOf` also a whole row.
constexpr size_t kMostQuantileWords = 1 << 15;

// Nothing after raising. The job has at least one sample, and its `sampling` decides how errors are found.
std::optional<Summary> summarise(const ComputeCall& call, const SampleJob& job,
                                 const SummaryRequest& request);

} // namespace ash
