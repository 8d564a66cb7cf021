#pragma once

#include "runtime/backend/backend.h"
#include "runtime/backend/tally.h"

#include <span>

namespace pyre {

// In the instruction set that every processor has.
Tally tallyPlainly(const double* outcomes, uint64_t count, double threshold);

// Puts a KernelResult together, from samples that come in rising order, and keeps its lists short. Finished
// samples need no mention outside Mode::Risk.
class ResultBuilder {
public:
    static constexpr size_t kMostLeftovers = 64;
    static constexpr size_t kMostHandOvers = 4096; // these are no errors, and may be common

    explicit ResultBuilder(double threshold, TallyFunction tally = tallyPlainly)
        : threshold(threshold), tally(tally) {}

    // Of finished samples, from `first` on, without a gap.
    void addOutcomes(uint64_t first, std::span<const double> outcomes);
    void addNode(const TreeNode& node);
    void addLeftover(const Leftover& leftover);
    void add(const KernelResult& part);

    KernelResult result;

private:
    double threshold;
    TallyFunction tally;
};

} // namespace pyre
