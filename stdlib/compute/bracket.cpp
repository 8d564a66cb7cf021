#include "stdlib/compute/bracket.h"

#include "runtime/ir/reduction.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace ash {

namespace {

using Layout = pyre::ir::Bracket;

double totalOf(std::span<const double> numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), 0.0);
}

void addEach(std::vector<double>& sums, const double* more) {
    for (size_t i = 0; i < sums.size(); ++i)
        sums[i] += more[i];
}

} // namespace

double SampleSums::count() const {
    return totalOf(counts);
}

Bracket::Bracket(const BracketTerms& terms, size_t column, bool hasRows, double low, double high,
                 double thinning)
    : terms(terms),
      wanted{column, low, high, static_cast<uint32_t>(thinning * UINT32_MAX), hasRows ? 1U : 0U},
      atLow(nothing()), atHigh(nothing()), above(nothing()) {}

SampleSums Bracket::nothing() const {
    return {std::vector<double>(terms.groups), std::vector<double>(wanted.has_rows != 0 ? terms.columns : 0),
            std::vector<double>(terms.groups)};
}

void Bracket::feed(std::span<Bracket* const> brackets, const pyre_summary& summary, uint64_t samples) {
    const double* sums = summary.bracket_sums;
    std::vector<size_t> before;
    for (Bracket* bracket : brackets) {
        const uint64_t inside = bracket->inside;
        sums = bracket->takeSums(sums, samples);
        if (summary.kept_all == 0 || (bracket->keepsAll() && bracket->inside > bracket->terms.mostValues))
            bracket->stopKeeping();
        before.push_back(bracket->kept.size());
        if (bracket->keepsAll() && bracket->inside > inside) {
            bracket->kept.reserve(bracket->inside);
            bracket->rows.reserve(bracket->inside * bracket->above.rows.size());
        }
    }
    for (uint64_t at = 0; at < summary.kept_words;) {
        Bracket& bracket = *brackets[summary.kept[at] >> 8];
        if (bracket.wanted.most_hash != 0)
            bracket.takeKept(summary.kept + at);
        at += bracket.keptWords();
    }
    for (size_t i = 0; i < brackets.size(); ++i)
        brackets[i]->sortNewcomers(before[i]);
}

// Returns where the next bracket's sums begin.
const double* Bracket::takeSums(const double* sums, uint64_t stageSamples) {
    const auto measure = [&](uint64_t index) { return std::span(sums + index * terms.groups, terms.groups); };
    samples += stageSamples;
    inside += static_cast<uint64_t>(totalOf(measure(Layout::Inside)));
    addEach(atLow.counts, measure(Layout::AtLow).data());
    addEach(atHigh.counts, measure(Layout::AtHigh).data());
    addEach(above.counts, measure(Layout::Above).data());
    addEach(above.sums, measure(Layout::kSum).data());
    above.squares += totalOf(measure(Layout::kSquares));
    uint64_t next = Layout::kRows;
    for (SampleSums* some : {&atLow, &atHigh, &above})
        for (double& sum : some->rows)
            sum += totalOf(measure(next++));
    return sums + next * terms.groups;
}

void Bracket::takeKept(const uint64_t* words) {
    const auto value = std::bit_cast<double>(words[1 + (wanted.has_rows != 0 ? wanted.column : 0)]);
    kept.push_back({value + 0.0, static_cast<uint32_t>(words[0] & 0xFF), static_cast<uint32_t>(rows.size())});
    for (size_t column = 0; column < above.rows.size(); ++column)
        rows.push_back(std::bit_cast<double>(words[1 + column]) + 0.0);
}

// They come in any order, and that of equal numbers decides how their rows are summed.
void Bracket::sortNewcomers(size_t first) {
    const size_t width = above.rows.size();
    const auto precedes = [&](const Kept& a, const Kept& b) {
        if (a.value != b.value || width == 0)
            return a.value < b.value;
        return std::lexicographical_compare(&rows[a.row], &rows[a.row] + width, &rows[b.row],
                                            &rows[b.row] + width);
    };
    const auto middle = kept.begin() + static_cast<ptrdiff_t>(first);
    std::sort(middle, kept.end(), precedes);
    std::inplace_merge(kept.begin(), middle, kept.end(), precedes);
}

void Bracket::stopKeeping() {
    wanted.most_hash = 0;
    kept = std::vector<Kept>();
    rows = std::vector<double>();
}

double Bracket::shareKept() const {
    return static_cast<double>(inside + 1) / static_cast<double>(samples + 1) *
           (wanted.low < wanted.high ? wanted.most_hash / double{UINT32_MAX} : 0);
}

std::optional<double> Bracket::at(uint64_t rank) const {
    if (rank < firstAtLow() || rank >= firstAbove())
        return std::nullopt;
    if (rank < firstInside() || rank >= firstAtHigh())
        return rank < firstInside() ? wanted.low : wanted.high;
    return keepsAll() ? std::optional(kept[rank - firstInside()].value) : std::nullopt;
}

void Bracket::addKept(SampleSums& sums, const Kept& one) const {
    sums.counts[one.group] += 1;
    addEach(sums.rows, rows.data() + one.row);
}

// Every term of the squares is positive, so nothing cancels.
SampleSums Bracket::beyond(double value) const {
    SampleSums tail = above;
    if (value == wanted.high)
        return tail;
    const double shift = wanted.high - value;
    if (const double count = above.count(); count > 0)
        tail.squares +=
            shift * (2 * std::max(totalOf(above.sums) - count * wanted.high, 0.0) + count * shift);
    for (size_t group = 0; group < terms.groups; ++group) {
        if (const double ties = atHigh.counts[group]; ties > 0) {
            tail.counts[group] += ties;
            tail.sums[group] += ties * wanted.high;
            tail.squares += ties * (shift * shift);
        }
    }
    addEach(tail.rows, atHigh.rows.data());
    for (const Kept& one : std::span(std::ranges::upper_bound(kept, value, {}, &Kept::value), kept.end())) {
        addKept(tail, one);
        tail.sums[one.group] += one.value;
        tail.squares += (one.value - value) * (one.value - value);
    }
    return tail;
}

SampleSums Bracket::tiesAt(double value) const {
    if (value == wanted.high || value == wanted.low)
        return value == wanted.high ? atHigh : atLow;
    SampleSums ties = nothing();
    for (const Kept& one : std::ranges::equal_range(kept, value, {}, &Kept::value))
        addKept(ties, one);
    return ties;
}

void Bracket::narrow(double lowRank, double highRank) {
    if (!keepsAll())
        return;
    const auto nearest = [&](double rank) {
        return rank < static_cast<double>(firstInside()) ? wanted.low
               : rank >= static_cast<double>(firstAtHigh())
                   ? wanted.high
                   : kept[static_cast<uint64_t>(rank) - firstInside()].value;
    };
    const double low = nearest(lowRank), high = nearest(highRank);
    SampleSums newLow = low < high ? tiesAt(low) : nothing(), newHigh = tiesAt(high);
    above = beyond(high);
    atLow = std::move(newLow);
    atHigh = std::move(newHigh);
    wanted.low = low;
    wanted.high = high;

    std::erase_if(kept, [&](const Kept& one) { return one.value <= low || one.value >= high; });
    kept.shrink_to_fit();
    inside = kept.size();
    const size_t width = above.rows.size();
    std::vector<double> fewer;
    fewer.reserve(inside * width);
    for (Kept& one : kept) {
        const double* row = rows.data() + std::exchange(one.row, static_cast<uint32_t>(fewer.size()));
        fewer.insert(fewer.end(), row, row + width);
    }
    rows = std::move(fewer);
}

} // namespace ash
