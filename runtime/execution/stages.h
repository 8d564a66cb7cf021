// The stages of pyre_reduce_kernel: what the caller wants of the samples of each, and what it is told.
#pragma once

#include "runtime/execution/outcome_tree.h"

#include "pyre.h"

#include <optional>

namespace pyre {

// A call of a user's function.
struct KernelRequest {
    pyre_kernel_call call;
    std::optional<ir::Reduction> reduction{}; // of a risk model
    const pyre_reduction* stages = nullptr;   // if set, they say what the reduction is
};

pyre_tally publicTally(const Tally& root, size_t size = sizeof(pyre_tally));

class Stages {
public:
    // These two throw a Failure if the caller's stage makes no sense, or if it says so.
    Stages(const pyre_reduction& request, uint64_t done, uint64_t count);

    // Takes the nodes of the stage, and calls the caller. False if no stage follows.
    bool finish(std::vector<TreeNode> nodes);

    // Valid until finish().
    const ir::Reduction& reduction() const { return current; }
    uint64_t end() const { return stageEnd; }

private:
    void begin(const pyre_stage& stage, uint64_t least);

    const pyre_reduction& request;
    const uint64_t count;
    ir::Reduction current;
    OutcomeTree finished; // without what belongs to brackets, which change from stage to stage
    std::vector<uint64_t> counts;
    std::vector<ir::Bracket> brackets;
    uint64_t stageEnd = 0;
};

} // namespace pyre
