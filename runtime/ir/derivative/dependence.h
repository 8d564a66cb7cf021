// What each instruction of a kernel depends on, and what depends on it. A Variable or Array counts as one
// value, whenever it is read or written.
#pragma once

#include "runtime/ir/kernel.h"

#include <span>

namespace pyre::ir::derivative {

// By position. An Else or End lies in the region that it closes.
struct Regions {
    explicit Regions(const Kernel& kernel);

    bool holds(Ref opener, Ref position) const { return position > opener && position <= ends[opener]; }

    // Of the loops around `position`, the outermost that starts at `first` or later.
    Ref outermostLoop(Ref position, Ref first = 0) const;

    std::vector<Ref> around; // the region that it is in, or kNoRef
    std::vector<Ref> loops;  // likewise the innermost Loop
    std::vector<Ref> ends;   // the End of a region, or any other instruction itself
    std::vector<Ref> exits;  // the outermost target of the Breaks in a statement, or kNoRef
};

// Moves the data behind the settings, and marks each Data that reads one of `words`, or that reads through an
// address which one of them leads to.
Kernel markInputs(const Kernel& kernel, std::span<const uint64_t> words);

// Whether the result has a derivative in that operand. A boxed word has that of its number.
bool carriesDerivative(const Instruction& instruction, size_t operand);

std::vector<Ref> markedInputs(const Kernel& kernel);
std::vector<Ref> outputsOf(const Kernel& kernel);

// The values that change smoothly with `sources`.
std::vector<bool> findMoving(const Kernel& kernel, std::span<const Ref> sources);

// Those of them that `sinks` change smoothly with.
std::vector<bool> findActive(const Kernel& kernel, std::span<const Ref> sources, std::span<const Ref> sinks);

// All that can change an output, by its value or by the path that it picks. A check changes none.
std::vector<bool> findInfluence(const Kernel& kernel, const Regions& regions);

// What differs between samples.
struct Randomness {
    // A seed that is a Loop counts as one that samples leave at different times.
    Randomness(const Kernel& kernel, const Regions& regions, std::span<const Ref> seeds = {});

    bool operator[](Ref position) const { return values[position] || paths[position]; }

    std::vector<bool> values;
    std::vector<bool> paths; // whether it is reached, and how often. For a Loop, its rounds
};

} // namespace pyre::ir::derivative
