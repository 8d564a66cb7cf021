#include "runtime/execution/stages.h"

#include "runtime/devices/failure.h"
#include "runtime/support/text.h"

namespace pyre {

namespace {

// A device counts measures in 32 bits.
constexpr uint64_t kMostMeasures = uint64_t{1} << 22;

ir::Reduction withoutBrackets(const pyre_reduction& request) {
    return {.threshold = request.threshold,
            .columns = request.columns,
            .groups = request.groups,
            .scales = {request.scales, request.scales ? request.columns : 0},
            .edges = {request.edges, request.edge_count}};
}

} // namespace

pyre_tally publicTally(const Tally& root, size_t size) {
    // Equal outcomes have no spread, however their sums were rounded.
    const double spread = root.least == root.most && std::isfinite(root.least) ? 0 : root.spread;
    return {size, root.risky, root.sum, spread, root.tailSum, root.least, root.most};
}

Stages::Stages(const pyre_reduction& request, uint64_t done, uint64_t count)
    : request(request), count(count), current(withoutBrackets(request)), finished(current),
      counts(current.cells()) {
    begin(request.first_stage, std::min(done + 1, count));
}

void Stages::begin(const pyre_stage& stage, uint64_t least) {
    if (stage.end < least || stage.end > count)
        throw Failure(PYRE_INVALID_ARGUMENT,
                      text("a stage's end is {}, but it must be from {} to {}", stage.end, least, count));
    if (stage.bracket_count > 0 && !stage.brackets)
        throw Failure(PYRE_INVALID_ARGUMENT, "a stage's brackets is NULL");
    brackets.clear();
    for (const pyre_bracket& given : std::span(stage.brackets, stage.bracket_count)) {
        if (given.column >= current.columns || !(given.low <= given.high))
            throw Failure(
                PYRE_INVALID_ARGUMENT,
                text("bracket {} has no such column, or its low is not at most its high", brackets.size()));
        brackets.push_back({given.column, given.low, given.high, given.most_hash, given.has_rows});
    }
    current.brackets = brackets;
    if (current.measures() > kMostMeasures)
        throw Failure(PYRE_INVALID_ARGUMENT, text("a stage's brackets have over {} sums", kMostMeasures));
    current.mostKept = stage.most_kept;
    current.keptPerSample = stage.kept_per_sample >= 0 ? std::min(stage.kept_per_sample, 1e9) : 0;
    stageEnd = stage.end;
}

bool Stages::finish(std::vector<TreeNode> nodes) {
    const uint64_t groups = current.groups, ofColumns = current.columnMeasures();
    const uint64_t ofBrackets = current.measures() - ofColumns;
    std::vector<double> sums(ofBrackets * groups);
    TreeNode rest;
    rest.counts = std::move(counts);
    for (TreeNode& node : nodes) {
        const uint64_t lanes = node.lanes(current);
        for (uint64_t measure = 0; measure < ofBrackets; ++measure)
            for (uint64_t lane = 0; lane < lanes; ++lane)
                sums[measure * groups + (node.first + lane) % groups] +=
                    node.sums[(ofColumns + measure) * lanes + lane];
        node.sums.resize(ofColumns * lanes);

        rest.keptAll = rest.keptAll && node.keptAll;
        if (rest.kept.size() < node.kept.size())
            rest.kept.swap(node.kept);
        rest.kept.insert(rest.kept.end(), node.kept.begin(), node.kept.end());
        rest.cells = std::move(node.cells);
        for (size_t cell = 0; cell < node.counts.size(); ++cell)
            rest.counts[cell] += node.counts[cell];
        rest.compact(current);
        finished.add({node.first, std::move(node.tallies), std::move(node.sums)});
        node = {};
    }
    counts = std::move(rest.counts);

    const TreeNode total = finished.total();
    std::vector<pyre_tally> tallies;
    tallies.reserve(current.columns);
    for (const Tally& tally : total.tallies)
        tallies.push_back(publicTally(tally));
    std::vector<double> groupSums(ofColumns * groups);
    for (uint64_t column = 0, lanes = total.lanes(current); column < ofColumns; ++column)
        std::copy_n(total.sums.data() + column * lanes, lanes, &groupSums[column * groups]);

    const pyre_summary summary{stageEnd,    tallies.data(),   groupSums.data(), counts.data(),
                               sums.data(), rest.kept.data(), rest.kept.size(), rest.keptAll ? 1 : 0};
    pyre_stage next{};
    next.end = stageEnd;
    if (request.end_stage(request.user, &summary, &next) != 0)
        throw Failure(PYRE_SAMPLE_RAISED, text("the stage that ends at sample {} raised an error", stageEnd));
    if (next.end == stageEnd)
        return false;
    begin(next, stageEnd + 1);
    return true;
}

} // namespace pyre
