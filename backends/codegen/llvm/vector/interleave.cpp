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

// Orders each stretch of arithmetic by when its operands are ready.
class Interleaver {
public:
    Interleaver(const ir::Kernel& kernel, unsigned parts)
        : code(kernel.code), parts(parts), result{kernel.mode, {}, kernel.tables, kernel.files},
          renamed(code.size()), readyAt(code.size(), kNever), users(code.size()), usesLeft(code.size()),
          taken(code.size()) {
        for (Ref position = 0; position < code.size(); ++position) {
            for (size_t i = 0; i < code[position].operandCount(); ++i) {
                users[code[position].operand(i)].push_back(position);
                ++usesLeft[code[position].operand(i)];
            }
        }
    }

    ir::Kernel run() {
        for (first = 0; first < code.size(); first = end) {
            for (end = first + 1; canMove(code[first].op) && end < code.size() && canMove(code[end].op);)
                ++end;
            for (Ref next = first; next < end || !window.empty();) {
                for (; next < end && window.size() < kWindow; ++next)
                    if (!taken[next])
                        take(next, window.end());
                if (window.empty())
                    break;
                const auto chosen =
                    std::ranges::min_element(window, {}, [&](Ref position) { return startOf(position); });
                const Ref position = *chosen;
                window.erase(chosen);
                write(position);
            }
        }
        return std::move(result);
    }

private:
    static constexpr uint64_t kNever = UINT64_MAX;

    void take(Ref position, const std::deque<Ref>::iterator& place) {
        taken[position] = true;
        window.insert(place, position);
    }

    uint64_t startOf(Ref position) const {
        uint64_t start = now;
        for (size_t i = 0; i < code[position].operandCount(); ++i)
            start = std::max(start, readyAt[code[position].operand(i)]);
        return start;
    }

    void write(Ref position) {
        renamed[position] = static_cast<Ref>(result.code.size());
        ir::Instruction& instruction = result.code.emplace_back(code[position]);
        for (size_t i = 0; i < instruction.operandCount(); ++i)
            instruction.operand(i) = renamed[instruction.operand(i)];
        const uint64_t latency = latencyOf(instruction.op);
        readyAt[position] = startOf(position) + latency;
        if (latency > 0)
            now = startOf(position) + parts;
        if (isRoutine(instruction))
            now += latencyOf(Op::Divide); // so that equal routines stay equal

        for (size_t i = 0; i < instruction.operandCount(); ++i) {
            --usesLeft[code[position].operand(i)];
            fetchLastUse(code[position].operand(i));
        }
        fetchLastUse(position);
    }

    // However far ahead it stands, since it frees a register. So the slopes of a Runge-Kutta step are summed
    // as they come, and not all kept until the end.
    void fetchLastUse(Ref value) {
        if (value < first || usesLeft[value] != 1 || code[value].op == Op::Constant)
            return;
        const auto user = std::ranges::find_if(users[value], [&](Ref position) { return !taken[position]; });
        if (user != users[value].end() && *user < end && startOf(*user) != kNever)
            take(*user, window.begin());
    }

    const std::vector<ir::Instruction>& code;
    const unsigned parts;
    ir::Kernel result;
    std::vector<Ref> renamed;
    std::vector<uint64_t> readyAt;
    std::vector<std::vector<Ref>> users;
    std::vector<size_t> usesLeft;
    std::vector<bool> taken; // into the window
    std::deque<Ref> window;
    Ref first = 0, end = 0; // of the stretch
    uint64_t now = 0;
};

} // namespace

ir::Kernel interleave(const ir::Kernel& kernel, unsigned parts) {
    return Interleaver(kernel, parts).run();
}

} // namespace pyre::codegen
