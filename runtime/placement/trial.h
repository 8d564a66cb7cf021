// Exploring: when a target that is not the best gets some work, and how much.
#pragma once

#include "runtime/placement/placer.h"

namespace pyre {

struct TrialTerms {
    Work work;          // what is left of the call
    double bestSeconds; // for that on the best target
    double credit;      // the most that the trial may be expected to lose
    bool seen = false;  // the target has run a piece of this call
};

struct Trial {
    double fraction = 0; // of the work
    double risk = 0;     // seconds that it may lose
};

// For a target that could be the best, for all that is known: the largest affordable trial, if that would
// teach something.
std::optional<Trial> learningTrial(const Rates& rates, const Estimate& estimate, const TrialTerms& terms);

// For a target that is known to lose, in case that has changed.
std::optional<Trial> repeatTrial(const Rates& rates, const Estimate& estimate, const TrialTerms& terms);

// Whether it is too early to rule the target out.
bool promising(const Rates& rates, const Estimate& estimate, const TrialTerms& terms);

} // namespace pyre
