#include "backends/gpu/reduction.h"

#include <cstring>

namespace pyre::gpu {
namespace {

// A thread copies up to 16 kept rows in loops, and a driver may cap its rounds.
constexpr uint64_t kMostColumnsKept = 1024;

constexpr uint64_t kCostOfPass = 4;

// Room for the kept samples, over what is expected: a share, and so many standard deviations.
constexpr double kKeptSlack = 1.2;
constexpr double kKeptDeviations = 5;

// Devices compare ranks, since not all of them compare subnormal numbers rightly. The two zeros are equal.
int64_t leastRankOf(double from) {
    return from != from ? INT64_MAX : rankOf(std::bit_cast<int64_t>(from == 0 ? -0.0 : from));
}

int64_t mostRankOf(double to) {
    return to != to ? INT64_MIN : rankOf(std::bit_cast<int64_t>(to + 0.0));
}

double plain(double value) {
    return value != value ? std::bit_cast<double>(kPlainNan) : value;
}

Node nodeAt(const uint64_t* words, uint64_t index) {
    Node node{};
    std::memcpy(&node, words + index * kNodeWords, sizeof node);
    return node;
}

template <typename Entry>
void append(std::vector<uint64_t>& words, const Entry& entry) {
    const auto own = std::bit_cast<std::array<uint64_t, sizeof entry / kWordBytes>>(entry);
    words.insert(words.end(), own.begin(), own.end());
}

} // namespace

int64_t thresholdRankOf(double threshold) {
    return threshold != threshold ? INT64_MAX : mostRankOf(threshold);
}

uint64_t planWords(const ir::Reduction& reduction) {
    return (reduction.measures() + reduction.brackets.size()) * kGateWords + reduction.edges.size();
}

std::vector<uint64_t> planOf(const ir::Reduction& reduction) {
    static_assert(ir::Measure::Count == kCountGate && ir::Measure::Sum == kSumGate);
    std::vector<uint64_t> words;
    const auto gateOf = [](ir::Interval within, uint64_t gate, uint64_t column, uint64_t kind,
                           uint64_t operand) {
        return Gate{leastRankOf(within.from), mostRankOf(within.to), gate, column, kind, operand};
    };
    reduction.forEachMeasure([&](const ir::Measure& measure) {
        append(words, gateOf(measure.within, measure.gate, measure.column, measure.kind,
                             std::bit_cast<uint64_t>(-measure.origin)));
    });
    for (const ir::Bracket& bracket : reduction.brackets)
        append(words, gateOf(bracket.at(ir::Bracket::Inside), bracket.column,
                             bracket.hasRows != 0 ? 0 : bracket.column, bracket.keptWords(reduction.columns),
                             bracket.mostHash));
    for (const double& edge : reduction.edges)
        append(words, &edge == &reduction.edges.back() ? mostRankOf(edge) : leastRankOf(edge));
    return words;
}

DeviceReduction::DeviceReduction(const ir::Reduction& reduction, uint64_t planAt)
    : reduction(reduction), planAt(planAt), measures(reduction.measures()) {
    for (const ir::Bracket& bracket : reduction.brackets)
        longestKept = std::max(longestKept, bracket.keptWords(reduction.columns));
}

bool DeviceReduction::isWorthwhile() const {
    return reduction.scales.empty() && longestKept <= kMostColumnsKept &&
           2 * reduction.keptPerSample < static_cast<double>(reduction.columns);
}

uint64_t DeviceReduction::cost() const {
    const uint64_t searches = reduction.columns * std::bit_width(reduction.bins());
    return kCostOfPass * (reduction.columns - 1 + measures / 4 + reduction.brackets.size() + searches);
}

ReduceArguments DeviceReduction::argumentsFor(uint64_t first, uint64_t count) const {
    const double expected = reduction.keptPerSample * static_cast<double>(count);
    const double room =
        kKeptSlack * expected + kKeptDeviations * std::sqrt(expected * static_cast<double>(longestKept));
    const auto narrow = [](uint64_t value) { return static_cast<uint32_t>(value); };
    return {.first = first,
            .count = narrow(count),
            .columns = narrow(reduction.columns),
            .groups = narrow(reduction.groups),
            .planAt = narrow(planAt),
            .measures = narrow(measures),
            .brackets = narrow(reduction.brackets.size()),
            .bins = narrow(reduction.bins()),
            .keptRoom = narrow(static_cast<uint64_t>(std::min(room, 0x1p30)) + 2 * longestKept),
            .step = 0,
            .zero = 0};
}

uint32_t DeviceReduction::stopAt(const uint64_t* words, uint64_t index) const {
    return stopIn(nodeAt(words, index * reduction.columns).mostRank);
}

TreeNode DeviceReduction::talliesAt(const ReduceArguments& launch, const uint64_t* words,
                                    uint64_t index) const {
    TreeNode result{launch.first + index * kNodeSamples};
    result.tallies.reserve(reduction.columns);
    for (uint64_t column = 0; column < reduction.columns; ++column) {
        const Node node = nodeAt(words, index * reduction.columns + column);
        const auto most = std::bit_cast<double>(rankOf(node.mostRank));
        const double least = most != most ? most : std::bit_cast<double>(rankOf(node.leastRank));
        result.tallies.push_back({kNodeSamples, node.risky, plain(node.sum), plain(node.spread),
                                  plain(node.tailSum), least, most});
    }
    return result;
}

bool DeviceReduction::complete(TreeNode& node, const ReduceArguments& launch, const uint64_t* words) const {
    const uint64_t* sums = words + launch.sumsAt() - kGauges;
    const uint64_t* counters = sums + launch.sums();
    const uint64_t* kept = counters + launch.counters();
    if (counters[kLackedRoom] != 0)
        return false;
    for (const uint64_t bits : std::span(sums, counters))
        node.sums.push_back(plain(std::bit_cast<double>(bits)));
    node.counts.assign(counters + kFirstCell, kept);
    node.kept.assign(kept, kept + std::min<uint64_t>(counters[kKeptWords], launch.keptRoom));
    node.compact(reduction);
    return true;
}

} // namespace pyre::gpu
