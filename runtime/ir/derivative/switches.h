// A *switch* makes a discrete choice from a value that moves with the inputs: a comparison, a rounding, or a
// count that is drawn. Only at a switch can the outcome jump. Every kernel given has been simplified.
#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::ir::derivative {

struct Switch {
    Ref position;
    bool isRandom; // otherwise it makes the same choices in every sample
};

// Those that can change an output. The least or greatest of two values is not among them.
std::vector<Switch> findSwitches(const Kernel& kernel);

// Adds outputs from column 1 on, and counts them in `columns`. Each pair stands for some random switches: the
// first is 1 if one of them gave no or zero, and the second if one gave anything else.
Kernel noteSides(const Kernel& kernel, size_t& columns);

// The outputs of a probe.
enum ProbeColumn : uint8_t {
    kOutcome,
    kSlope,         // along Setting::Direction
    kRandomChoices, // a hash of what the random switches chose
    kCommonChoices, // and of the others
    kPassed,        // how many switches it passed. Past Setting::Limit the sample fails
    kProbeColumns,
};

// A plain probe looks only at random switches, so that the CPU can still share its set-up. A full one also
// lists the first Setting::Width choices after its columns: the switch's number, and a hash of its choice.
//
// A continuous draw whose shape moves becomes the quantile of a uniform one, which has the same law and never
// jumps.
Kernel probeOf(const Kernel& kernel, const std::vector<Switch>& switches, bool isFull);

} // namespace pyre::ir::derivative
