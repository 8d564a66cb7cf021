// The adjoint of a value is the derivative of the result in it. The reverse sweep adds to it at each use of
// the value, and takes it where the value was made.
//
// An adjoint is a plain value while no region starts or ends between the two, and otherwise has a Variable.
// Which of them need one is learned as the kernel is written for the first time (tape.h).
#pragma once

#include "runtime/ir/derivative/dependence.h"
#include "runtime/ir/derivative/writer.h"

#include <set>

namespace pyre::ir::derivative {

class Adjoints {
public:
    Adjoints(const Kernel& kernel, const Regions& regions);

    void begin(Writer& writer) { out = &writer; }

    // At the start of a round of the loop, or for kNoRef of the sweep.
    void declare(Ref loop);

    // To a value or a Variable, for its use at `user`.
    void add(Ref value, Ref user, Real amount);

    // Leaves zero. Nothing if it is known to be zero.
    std::optional<Real> take(Ref value);

    // For code that may not run, or for the rounds of `loop`.
    void inRegion(const Writer::Code& body, Ref loop = kNoRef);

private:
    bool variableStillHolds(Ref get, Ref user) const;
    Ref variableFor(Ref value);

    const std::vector<Instruction>& code;
    const Regions& regions;
    Writer* out = nullptr;

    std::vector<uint32_t> stretches;      // by position: equal where no region starts or ends between
    std::map<Ref, std::vector<Ref>> sets; // of each Variable, in order
    std::map<Ref, std::set<Ref>> wanted;  // the values of each loop whose adjoints have Variables
    std::vector<Ref> variables;
    std::vector<Ref> plain;
    std::vector<bool> mayHoldSome; // of those Variables. Adding to a known zero would cost an operation
    std::vector<Ref> addedTo;
};

} // namespace pyre::ir::derivative
