#include "runtime/ir/expand/sweep.h"

namespace pyre::ir {

namespace {

std::vector<bool> findLive(const std::vector<Instruction>& code) {
    std::vector<std::vector<Ref>> assignments(code.size());
    std::vector<Ref> pending;
    for (Ref position = 0; position < code.size(); ++position) {
        if (code[position].op == Op::Set)
            assignments[code[position].a].push_back(position);
        else if (code[position].type == Type::None || code[position].op == Op::Draw)
            pending.push_back(position);
    }
    std::vector<bool> live(code.size());
    while (!pending.empty()) {
        const Ref position = pending.back();
        pending.pop_back();
        if (live[position])
            continue;
        live[position] = true;
        for (size_t i = 0; i < code[position].operandCount(); ++i)
            pending.push_back(code[position].operand(i));
        pending.insert(pending.end(), assignments[position].begin(), assignments[position].end());
    }
    return live;
}

} // namespace

void sweep(Kernel& kernel) {
    const std::vector<bool> live = findLive(kernel.code);
    std::vector<Ref> renamed(kernel.code.size());
    Ref kept = 0;
    for (Ref position = 0; position < kernel.code.size(); ++position) {
        if (!live[position])
            continue;
        Instruction instruction = kernel.code[position];
        for (size_t i = 0; i < instruction.operandCount(); ++i)
            instruction.operand(i) = renamed[instruction.operand(i)];
        renamed[position] = kept;
        kernel.code[kept++] = instruction;
    }
    kernel.code.resize(kept);
}

} // namespace pyre::ir
