#include "runtime/ir/expand/phases.h"

#include "runtime/ir/evaluate.h"

namespace pyre::ir {

namespace {

Phases after(const Instruction& instruction, Phases before) {
    if (instruction.op == Op::Stream)
        return before != 0 ? kEven : 0;
    if (instruction.op == Op::SeekDraws)
        return before != 0 ? kEven | kOddWithoutSpare : 0;
    if (instruction.op != Op::Draw)
        return before;
    const auto distribution = static_cast<Distribution>(instruction.bits);
    const bool skipsOwnBits = distribution == Distribution::Gamma || distribution == Distribution::StudentT ||
                              distribution == Distribution::Beta;
    const Phases odd = skipsOwnBits ? kOddWithoutSpare : kOddWithSpare;
    return (before & kEven ? odd : 0) | (before & ~kEven ? kEven : 0);
}

} // namespace

std::vector<Phases> phasesOf(const Kernel& kernel) {
    const std::vector<Ref> partners = partnersOf(kernel);
    std::vector<Phases> phases(kernel.code.size() + 1);
    std::vector<Ref> pending;
    const auto reach = [&](Ref position, Phases more) {
        if ((more & ~phases[position]) != 0 && position < kernel.code.size())
            pending.push_back(position);
        phases[position] |= more;
    };
    reach(0, kEven);
    while (!pending.empty()) {
        const Ref position = pending.back();
        pending.pop_back();
        const Instruction& instruction = kernel.code[position];
        const Phases next = after(instruction, phases[position]);
        const bool repeats = instruction.op == Op::End && kernel.code[partners[position]].op == Op::Loop;
        const bool jumps = repeats || instruction.op == Op::Else || instruction.op == Op::Break;
        if (jumps || instruction.op == Op::If)
            reach(partners[instruction.op == Op::Break ? instruction.a : position] + 1, next);
        if (!jumps)
            reach(position + 1, next);
    }
    return phases;
}

} // namespace pyre::ir
