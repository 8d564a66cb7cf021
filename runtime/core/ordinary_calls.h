// A user's function on the host. Nothing here may run under the runtime's lock: the function may call Pyre.
#pragma once

#include "runtime/core/outcome_tree.h"

#include "pyre.h"

namespace pyre {

class OrdinaryCalls {
public:
    explicit OrdinaryCalls(const pyre_kernel_call& call) : call(call) {}

    // Throws a Failure if one of the samples raised. Returns a risk model's outcomes, until the next run.
    std::span<const double> run(uint64_t first, uint64_t count);

private:
    const pyre_kernel_call& call;
    std::vector<double> outcomes;
};

// Holds the outcomes of the samples that the caller has done already.
OutcomeTree startTree(const pyre_kernel_call& call);

// All that is left of the call, in order.
Tally runAsOrdinaryCalls(const pyre_kernel_call& call, const pyre_options* options);

} // namespace pyre
