// The kernels that one model becomes. Each is written when it is first needed, and serves every later call.
#pragma once

#include "runtime/ir/derivative/program.h"
#include "runtime/ir/derivative/reverse.h"
#include "runtime/ir/derivative/set_up.h"
#include "runtime/ir/derivative/switches.h"

#include <map>
#include <span>

namespace pyre::ir::derivative {

// A kernel in reverse mode, in the variant that its samples have needed so far.
class Reversed {
public:
    Reversed(Kernel kernel, size_t ownOutputs) : kernel(std::move(kernel)), ownOutputs(ownOutputs) {}

    Program& program(Mode mode, Sampling sampling = Sampling::Independent);

    // After a sample did not finish in one of those, which is not used again. False if no variant would do.
    bool adaptTo(std::optional<uint16_t> site);

private:
    Kernel kernel;
    size_t ownOutputs;
    Variant variant;
    std::map<std::pair<Mode, Sampling>, Program> programs;
};

class Derivatives {
public:
    // `inputWords` are the model's arguments that hold an input, or an array or map of them. Only a model
    // with draws has its set-up taken out.
    Derivatives(const Kernel& model, std::span<const uint64_t> inputWords);

    const Kernel marked;
    const std::vector<Switch> switches; // in `marked`

    // What each sample writes before its derivatives: its outcome, and the columns of noteSides().
    size_t ownOutputs() const { return 1 + sideColumns; }

    Reversed& whole();
    Program& jacobian(); // of `marked`, by jacobianColumns()
    Program& probe(bool isFull);

    // The rest is for a model that has one.
    const SetUp* setUp() const { return split.get(); }
    Program& setUpValues(); // by noteSlotsRead()
    Program& setUpJacobian();
    Reversed& setUpReversed();
    Reversed& afterSetUp();

private:
    size_t sideColumns = 0;
    Kernel sided;
    std::unique_ptr<SetUp> split;
    std::optional<Reversed> reversedWhole, reversedSetUp, reversedSample;
    std::optional<Program> columns, plainProbe, fullProbe, values, setUpColumns;
};

} // namespace pyre::ir::derivative
