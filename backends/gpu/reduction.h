// How a launch reduces its rows on the device. layout.h has the steps and the memory.
#pragma once

#include "backends/gpu/layout.h"
#include "runtime/backend/tree_node.h"

namespace pyre::gpu {

class DeviceReduction {
public:
    // The plan will lie at word `planAt` of the resident area.
    DeviceReduction(const ir::Reduction& reduction, uint64_t planAt);

    // Not if it would save little traffic, or needs what only the host does.
    bool isWorthwhile() const;

    // Then a launch is one whole node of the tree sum, and returns more than tallies.
    bool isMoreThanTallies() const { return measures > 0 || reduction.bins() > 0; }

    // What it adds to the work of a sample, in units of fuel.
    uint64_t cost() const;

    ReduceArguments argumentsFor(uint64_t first, uint64_t count) const;

    // These take what a launch has returned, after the gauges. `index` counts nodes of kNodeSamples.
    uint32_t stopAt(const uint64_t* words, uint64_t index) const;
    TreeNode talliesAt(const ReduceArguments& launch, const uint64_t* words, uint64_t index) const;

    // Gives the node of the whole launch all but its tallies. False if the kept samples lacked room.
    bool complete(TreeNode& node, const ReduceArguments& launch, const uint64_t* words) const;

private:
    const ir::Reduction& reduction;
    const uint64_t planAt, measures;
    uint64_t longestKept = 0; // in words
};

// The measures, brackets and edges, as the device reads them.
std::vector<uint64_t> planOf(const ir::Reduction& reduction);
uint64_t planWords(const ir::Reduction& reduction);

// A number is risky if its rank is higher.
int64_t thresholdRankOf(double threshold);

} // namespace pyre::gpu
