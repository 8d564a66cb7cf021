// The plain meaning of kernel IR, against which the code generators are checked.
#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::ir {

constexpr bool isCalculable(Op op) {
    return op >= Op::Add && op <= Op::FromBits;
}

// On the bits of the operands. `type` is that of the first.
uint64_t calculate(Op op, Type type, uint64_t a, uint64_t b, uint64_t c);

// Runs the samples of an expanded kernel one at a time, with kMaxRoom. Throws std::out_of_range for an index
// that the kernel should not have reached.
class Evaluator {
public:
    explicit Evaluator(const Kernel& kernel);

    // Writes to `row`, and not to the arguments' output. False if the sample failed or was outgrown.
    bool run(const Arguments& arguments, uint64_t sample, double* row);

private:
    void access(Ref position, const Arguments& arguments, uint64_t sample, double* row);

    const Kernel& kernel;
    std::vector<Ref> partners;
    std::vector<uint64_t> values;
    std::vector<std::vector<uint64_t>> arrays;
};

// For each Block, Loop and Else its End; for an If its Else, or its End; for an End what opened it.
std::vector<Ref> partnersOf(const Kernel& kernel);

} // namespace pyre::ir
