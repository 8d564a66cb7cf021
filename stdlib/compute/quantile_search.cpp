#include "stdlib/compute/quantile_search.h"

#include "stdlib/compute/scramblings.h"
#include "stdlib/numbers/order_statistics.h"

#include <limits>
#include <numeric>

namespace ash {

namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// How far a bracket reaches, in standard deviations of the rank, and in ranks for where samples are few. That
// holds the final 95% interval and five deviations of the way there, however many samples follow. So a call
// that stops early gives what a call of that many samples does.
constexpr double kReach = 5.5;
constexpr double kLeastReach = 8;

// Half of 95% of the way from one rank to the next.
constexpr double kHalfGap = 0.475;

// A thinned bracket expects to fill this share of its room.
constexpr double kFilled = 0.7;

} // namespace

QuantileSearch::QuantileSearch(const BracketTerms& terms, double level, size_t column, bool hasRows)
    : brackets{Bracket(terms, column, hasRows, -kInfinity, kInfinity)}, terms(terms), level(level),
      column(column), hasRows(hasRows) {}

void QuantileSearch::narrow() {
    const auto count = static_cast<double>(brackets[0].samplesSeen());
    const double reach = kReach * std::sqrt(count * level * (1 - level)) + kLeastReach;
    brackets[0].narrow(count * level - reach, count * level + reach);
}

// The samples below the true quantile are a count whose spread is known, or is seen in the scramblings.
std::pair<double, double> QuantileSearch::ranksOfInterval() const {
    const auto count = static_cast<double>(samples);
    const double centre = count * level, position = QuantileRanks(level, samples).position;

    // With hardly a sample on one side, the scramblings show nothing.
    if (!errorsComeFromScramblings(terms.groups, samples) || std::min(centre, count - centre) < kLeastReach) {
        const double reach = kNormalInterval * std::sqrt(centre * (1 - level));
        return {level == 0 ? -1 : pyre::floorOf(std::min(centre - reach, position)),
                std::max(pyre::floorOf(centre + reach), -pyre::floorOf(-position))};
    }
    std::vector<double> reaching = tail->beyond.counts;
    for (size_t group = 0; group < reaching.size(); ++group)
        reaching[group] += tail->ties.counts[group];
    const double without = Scatter(tail->beyond.counts, samples).error,
                 with = Scatter(reaching, samples).error;
    const double deviation = tail->ties.count() > 1                        ? std::max(without, with)
                             : count - centre - tail->beyond.count() < 0.5 ? without
                                                                           : with;
    // The count may be certain, and then the quantile lies anywhere between two samples.
    const double ofCount = kNormalInterval * deviation,
                 reach = std::sqrt(ofCount * ofCount + kHalfGap * kHalfGap);
    return {std::min(centre - 0.5 - reach, position), std::max(centre - 0.5 + reach, position)};
}

// Notes what the brackets know, and gives the ranks that are still wanted, in order.
std::vector<uint64_t> QuantileSearch::findRanks() {
    std::vector<uint64_t> missing;
    const uint64_t boundary = ShortfallRank(level, samples).boundary;
    for (const Bracket& bracket : brackets) {
        const std::optional<double> value = bracket.at(boundary);
        if (!tail && value && (bracket.keepsAll() || *value == bracket.request().high))
            tail = std::make_shared<Tail>(Tail{*value, bracket.beyond(*value), bracket.tiesAt(*value)});
    }
    const auto lookFor = [&](double wanted) {
        if (wanted < 0 || wanted >= static_cast<double>(samples))
            return;
        const auto rank = static_cast<uint64_t>(wanted);
        for (const Bracket& bracket : brackets)
            if (const std::optional<double> value = bracket.at(rank))
                found[rank] = *value;
        if (!found.contains(rank))
            missing.push_back(rank);
    };
    const QuantileRanks ranks(level, samples);
    lookFor(static_cast<double>(ranks.lower));
    lookFor(static_cast<double>(ranks.upper));
    if (tail || !errorsComeFromScramblings(terms.groups, samples)) {
        const auto [low, high] = ranksOfInterval();
        for (const double end : {low, high}) {
            lookFor(pyre::floorOf(end));
            lookFor(-pyre::floorOf(-end));
        }
    }
    if (!tail)
        missing.push_back(boundary);
    std::ranges::sort(missing);
    return missing;
}

Bracket QuantileSearch::bracketFor(uint64_t first, uint64_t last) const {
    Mark low{-kInfinity, 0, 0}, high{kInfinity, samples, samples};
    for (const Mark& mark : marks) {
        low = mark.below <= first && mark.value >= low.value ? mark : low;
        high = mark.atMost > last && mark.value <= high.value ? mark : high;
    }
    auto from = static_cast<double>(low.atMost), to = static_cast<double>(high.below);

    for (const Bracket& thinned : brackets) {
        const auto kept = static_cast<double>(thinned.keptCount());
        if (kept == 0 || thinned.keepsAll() || last < thinned.firstInside() || first >= thinned.firstAtHigh())
            continue;
        const auto start = static_cast<double>(thinned.firstInside());
        const double step = (static_cast<double>(thinned.firstAtHigh()) - start) / kept;
        const double reach = 2 * std::sqrt(kept) + 2;
        const double lowIndex = (static_cast<double>(first) - start) / step - reach;
        const double highIndex = (static_cast<double>(last) - start) / step + reach;
        const double lowGuess = lowIndex >= 0 ? thinned.keptValue(static_cast<size_t>(lowIndex)) : -kInfinity;
        const double highGuess =
            highIndex < kept ? thinned.keptValue(static_cast<size_t>(highIndex)) : kInfinity;
        if (lowGuess > low.value && lowGuess <= high.value) {
            low.value = lowGuess;
            from = start + lowIndex * step;
        }
        if (highGuess < high.value && highGuess >= low.value) {
            high.value = highGuess;
            to = start + highIndex * step;
        }
    }
    const double room = kFilled * static_cast<double>(terms.mostValues);
    return {terms, column, hasRows, low.value, high.value, to - from > room ? room / (to - from) : 1};
}

void QuantileSearch::finishPass() {
    if (brackets.empty())
        return;
    samples = brackets[0].samplesSeen();
    for (const Bracket& bracket : brackets) {
        const pyre_bracket& ends = bracket.request();
        if (ends.low < ends.high)
            marks.push_back({ends.low, bracket.firstAtLow(), bracket.firstInside()});
        marks.push_back({ends.high, bracket.firstAtHigh(), bracket.firstAbove()});
    }
    // Ranks that are near each other share a bracket.
    const std::vector<uint64_t> missing = findRanks();
    std::vector<Bracket> next;
    for (auto first = missing.begin(); first != missing.end();) {
        const auto end = std::upper_bound(first, missing.end(), *first + terms.mostValues / 4);
        next.push_back(bracketFor(*first, *(end - 1)));
        first = end;
    }
    brackets = std::move(next);
}

double QuantileSearch::valueAt(double rank) const {
    if (rank < 0 || rank > static_cast<double>(samples - 1))
        return rank < 0 ? -kInfinity : kInfinity;
    const auto lower = static_cast<uint64_t>(rank);
    const double share = rank - static_cast<double>(lower);
    return (share == 0 ? found.at(lower) : interpolateRanks(found.at(lower), found.at(lower + 1), share)) +
           0.0;
}

// The shortfall is the boundary plus the sum of the excesses over it, by their weight. An error in the
// boundary changes that only to second order.
double QuantileSearch::shortfallError() const {
    const SampleSums& beyond = tail->beyond;
    const auto count = static_cast<double>(samples);
    if (beyond.count() == 0)
        return ranksOfInterval().second <= count - 1 ? 0 : kInfinity;
    std::vector<double> excesses = beyond.sums;
    for (size_t group = 0; group < excesses.size(); ++group)
        excesses[group] -= beyond.counts[group] * tail->boundary;
    const double weight = ShortfallRank(level, samples).weight;
    if (errorsComeFromScramblings(terms.groups, samples))
        return Scatter(excesses, samples).errorOfSkewed / weight;
    const double total = std::accumulate(excesses.begin(), excesses.end(), 0.0);
    return std::sqrt(std::max(beyond.squares - total * (total / count), 0.0) * (count / (count - 1))) /
           weight;
}

QuantileSummary QuantileSearch::result() const {
    const QuantileRanks ranks(level, samples);
    const auto [low, high] = ranksOfInterval();
    const double weight = ShortfallRank(level, samples).weight, count = tail->beyond.count();
    const auto meanOfTail = [&](double sumBeyond, double atBoundary) {
        if (count == 0)
            return atBoundary + 0.0;
        const double mean = (sumBeyond + (weight - count) * atBoundary) / weight;
        return (wholeButForRounding(weight, samples) == count ? unlessSpoilt(mean, sumBeyond / count)
                                                              : mean) +
               0.0;
    };
    const std::vector<double>& sums = tail->beyond.sums;
    QuantileSummary summary{
        ranks.between(found.at(ranks.lower), found.at(ranks.upper)), valueAt(low), valueAt(high),
        meanOfTail(std::accumulate(sums.begin(), sums.end(), 0.0), tail->boundary), shortfallError()};
    // Samples that tie at the boundary share its weight equally.
    for (size_t other = 0; other < tail->beyond.rows.size(); ++other)
        summary.tailMeans.push_back(
            other == column
                ? summary.shortfall
                : meanOfTail(tail->beyond.rows[other], tail->ties.rows[other] / tail->ties.count()));
    return summary;
}

} // namespace ash
