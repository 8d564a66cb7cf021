#include "backends/codegen/llvm/vector/interleave.h"

#include "backends/codegen/llvm/vector/rewriter.h"

#include <algorithm>
#include <deque>

namespace pyre::codegen {

namespace {

using ir::Op;
using ir::Ref;

// Looking further ahead would keep more values in registers.
constexpr size_t kWindow = 24;

bool canMove(Op op) {
    return (ir::isArithmetic(op) && op != Op::Philox) || op == Op::Constant || op == Op::Get;
}

// Time is counted in vector instructions, of which two start in a cycle.
uint64_t latencyOf(Op op) {
    if (op == Op::Constant || op == Op::Get || op == Op::BitsOf || op == Op::FromBits || op == Op::Negate)
        return 0;
    return op == Op::Divide || op == Op::Sqrt ? 32 : op == Op::Fma || op == Op::Multiply ? 8 : 4;
}

} // namespace

ir::Kernel interleave(const ir::Kernel& kernel, unsigned parts) {
    constexpr uint64_t kNever = UINT64_MAX;
    ir::Kernel result{kernel.mode, {}, kernel.tables, kernel.files};
    std::vector<Ref> renamed(kernel.code.size());
    std::vector<uint64_t> readyAt(kernel.code.size(), kNever);
    uint64_t now = 0;
    const auto startOf = [&](Ref position) {
        uint64_t start = now;
        for (size_t i = 0; i < kernel.code[position].operandCount(); ++i)
            start = std::max(start, readyAt[kernel.code[position].operand(i)]);
        return start;
    };

    std::deque<Ref> window;
    for (Ref next = 0; next < kernel.code.size() || !window.empty();) {
        while (next < kernel.code.size() && window.size() < kWindow && canMove(kernel.code[next].op))
            window.push_back(next++);
        if (window.empty())
            window.push_back(next++);
        const auto chosen = std::ranges::min_element(window, {}, startOf);
        const Ref position = *chosen;
        window.erase(chosen);

        renamed[position] = static_cast<Ref>(result.code.size());
        ir::Instruction& instruction = result.code.emplace_back(kernel.code[position]);
        for (size_t i = 0; i < instruction.operandCount(); ++i)
            instruction.operand(i) = renamed[instruction.operand(i)];
        const uint64_t latency = latencyOf(instruction.op);
        readyAt[position] = startOf(position) + latency;
        if (latency > 0)
            now = startOf(position) + parts;
        if (isRoutine(instruction))
            now += latencyOf(Op::Divide); // so that equal routines stay equal
    }
    return result;
}

} // namespace pyre::codegen
