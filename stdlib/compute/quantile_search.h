// Finds one quantile of one column exactly, without storing the samples.
//
// In the first pass, a bracket narrows from stage to stage around where the quantile of all samples will be
// (Munro and Paterson, 1980). That misses only by rare chance, or if early samples are unlike later ones.
// Each further pass then narrows what the counts leave possible, guided by a thinned sample of it.
#pragma once

#include "stdlib/compute/bracket.h"

#include <map>
#include <memory>

namespace ash {

struct QuantileSummary {
    double value = 0;
    double low = 0, high = 0; // its 95% interval
    double shortfall = 0, shortfallError = 0;
    std::vector<double> tailMeans{}; // of each column over the samples of the shortfall, if rows were wanted
};

class QuantileSearch {
public:
    QuantileSearch(const BracketTerms& terms, double level, size_t column, bool hasRows);

    // For the next stage or pass. None once the search is over.
    std::vector<Bracket> brackets;

    // Between the stages of the first pass.
    void narrow();

    // After a pass over all samples.
    void finishPass();

    QuantileSummary result() const;

private:
    // A number, and the samples that lie below it and not above it.
    struct Mark {
        double value;
        uint64_t below, atMost;
    };

    struct Tail {
        double boundary;
        SampleSums beyond, ties;
    };

    // They may have fractions, and lie outside the samples.
    std::pair<double, double> ranksOfInterval() const;
    double valueAt(double rank) const;
    std::vector<uint64_t> findRanks();
    Bracket bracketFor(uint64_t first, uint64_t last) const;
    double shortfallError() const;

    BracketTerms terms;
    double level;
    size_t column;
    bool hasRows;
    uint64_t samples = 0;
    std::vector<Mark> marks;
    std::map<uint64_t, double> found; // by rank
    std::shared_ptr<const Tail> tail;
};

} // namespace ash
