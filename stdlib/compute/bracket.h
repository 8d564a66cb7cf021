// What is known of one column's samples around a quantile: those inside an interval one by one, and the
// others as counts and sums. Each result depends only on the samples and the stages, never on who ran them.
#pragma once

#include <pyre.h>

#include <optional>
#include <span>
#include <vector>

namespace ash {

// What all the brackets of a call share.
struct BracketTerms {
    size_t columns;
    size_t groups;
    size_t mostValues; // that one of them keeps
};

// Some of the samples.
struct SampleSums {
    std::vector<double> counts; // by group
    std::vector<double> rows;   // the sum of each column, if the bracket has rows
    std::vector<double> sums{}; // of the bracket's column, by group
    double squares = 0;         // of the distances from the number that they all exceed

    double count() const;
};

class Bracket {
public:
    // Keeps about the share `thinning` of the samples inside.
    Bracket(const BracketTerms& terms, size_t column, bool hasRows, double low, double high,
            double thinning = 1);

    const pyre_bracket& request() const { return wanted; }
    size_t keptWords() const { return 1 + (wanted.has_rows != 0 ? terms.columns : 1); }

    // Gives the brackets of a stage of so many samples what it found.
    static void feed(std::span<Bracket* const> brackets, const pyre_summary& summary, uint64_t samples);

    // The ranks from the first of these up to the second are at the low end, from there inside, and so on.
    uint64_t firstAtLow() const { return firstInside() - static_cast<uint64_t>(atLow.count()); }
    uint64_t firstInside() const { return firstAtHigh() - inside; }
    uint64_t firstAtHigh() const { return firstAbove() - static_cast<uint64_t>(atHigh.count()); }
    uint64_t firstAbove() const { return samples - static_cast<uint64_t>(above.count()); }

    uint64_t samplesSeen() const { return samples; }
    bool keepsAll() const { return wanted.most_hash == UINT32_MAX; }

    // The share of the next samples that it is likely to keep.
    double shareKept() const;

    // The number at that rank, if it is known.
    std::optional<double> at(uint64_t rank) const;

    // Of those that were kept, in rising order.
    size_t keptCount() const { return kept.size(); }
    double keptValue(size_t index) const { return kept[index].value; }

    // For a number that at() has given. Unless it is the high end, the bracket must keep all.
    SampleSums beyond(double value) const;
    SampleSums tiesAt(double value) const;

    // Moves the ends inwards to the numbers at these ranks, as far as it has them.
    void narrow(double lowRank, double highRank);

private:
    struct Kept {
        double value;
        uint32_t group;
        uint32_t row; // where it starts in `rows`
    };

    SampleSums nothing() const;
    const double* takeSums(const double* sums, uint64_t stageSamples);
    void takeKept(const uint64_t* words);
    void sortNewcomers(size_t first);
    void addKept(SampleSums& sums, const Kept& one) const;
    void stopKeeping();

    BracketTerms terms;
    pyre_bracket wanted;
    uint64_t samples = 0, inside = 0;
    SampleSums atLow, atHigh, above;
    std::vector<Kept> kept;
    std::vector<double> rows;
};

} // namespace ash
