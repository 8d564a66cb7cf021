// The plain meaning of kernel IR, against which the code generators are checked.
#pragma once

#include "runtime/ir/kernel.h"

#include <functional>
#include <optional>

namespace pyre::ir {

constexpr bool isCalculable(Op op) {
    return op >= Op::Add && op <= Op::FromBits;
}

// On the bits of the operands. `type` is that of the first.
uint64_t calculate(Op op, Type type, uint64_t a, uint64_t b, uint64_t c);

// Runs the samples of an expanded kernel one at a time, each with the room that it reserves. Throws
// std::out_of_range for an index that the kernel should not have reached.
class Evaluator {
public:
    using Math = double (*)(MathFunction, double, double, double);

    // With `math`, the kernel may have kept its Math instructions.
    explicit Evaluator(const Kernel& kernel, Math math = nullptr);

    // Writes to `row`, and not to the arguments' output. False if the sample did not finish.
    bool run(const Arguments& arguments, uint64_t sample, double* row);

    std::optional<uint16_t> site; // at which the latest sample was handed over
    uint64_t room = 0;            // that it needed
    uint64_t steps = 0;           // the instructions run, for all samples

    const std::function<void()>* poll = nullptr; // called now and then in loops. It may throw

private:
    void access(Ref position, const Arguments& arguments, uint64_t sample, double* row);
    uint64_t& element(Ref array, uint64_t index);

    const Kernel& kernel;
    Math math;
    uint16_t rounds = 0; // of loops, since the latest poll
    std::vector<Ref> partners;
    std::vector<uint64_t> values;
    std::vector<std::vector<uint64_t>> arrays; // as far as they have been used
};

// For each Block, Loop and Else its End; for an If its Else, or its End; for an End what opened it.
std::vector<Ref> partnersOf(const Kernel& kernel);

} // namespace pyre::ir
