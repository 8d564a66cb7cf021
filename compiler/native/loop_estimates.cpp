#include "compiler/native/loop_estimates.h"

#include "vm/operators.h"
#include "vm/range.h"

#include <algorithm>
#include <cmath>

namespace ash {

namespace {

// Every script pays for this before it starts.
constexpr size_t kMostSteps = 4000;
constexpr int kDeepestNesting = 16;

// In instructions. Beside such a run, a few in the interpreter before and after it do not count.
constexpr double kLongRun = 1e6;
constexpr double kNearlyAll = 0.99;

// Runs each instruction once, on the numbers that are known. NaN stands for anything else.
class Estimator {
public:
    // Gives the number of instructions that a call runs.
    double call(const Prototype& function, std::vector<double> registers, int depth) {
        if (depth > kDeepestNesting || function.code.size() > stepsLeft)
            return 0;
        stepsLeft -= function.code.size();
        registers.resize(function.registers, NAN);
        Frame frame{function, findLoops(function), std::move(registers)};
        return run(frame, 0, static_cast<uint32_t>(function.code.size()), depth);
    }

    std::vector<LoopEstimate> estimates;

private:
    struct Frame {
        const Prototype& function;
        std::vector<Loop> loops;
        std::vector<double> registers;
    };

    static double operand(const Frame& frame, const Instruction& instruction, size_t which) {
        const int source = operandRegister(instruction, which);
        return source == kNoRegister ? operandConstant(instruction, which).number() : frame.registers[source];
    }

    double run(Frame& frame, uint32_t first, uint32_t end, int depth) {
        double instructions = 0;
        uint32_t conditionalEnd = first;
        for (uint32_t index = first; index < end; ++index) {
            const Operation& operation = operationOf(frame.function.code[index]);
            const auto loop = std::ranges::lower_bound(frame.loops, index + 1, {}, &Loop::first);
            if (index < conditionalEnd) {
                forget(frame, index, index + 1);
            } else if (loop != frame.loops.end() && loop->first == index + 1 && depth <= kDeepestNesting) {
                instructions += runLoop(frame, *loop, depth + 1);
                index = loop->last;
                continue;
            } else {
                instructions += 1 + step(frame, frame.function.code[index], depth);
            }
            if (operation.jumps())
                conditionalEnd = std::max(conditionalEnd, targetIndex(frame.function, index));
            else if (operation.action == Action::Return)
                conditionalEnd = end;
        }
        return instructions;
    }

    void forget(Frame& frame, uint32_t first, uint32_t end) {
        for (const Instruction& instruction : frame.function.code.subspan(first, end - first)) {
            const Window writes = writesOf(instruction);
            std::fill_n(frame.registers.begin() + writes.first, writes.count, NAN);
            if (instruction.opcode == Opcode::SetCell)
                cells.erase(instruction.k.cell);
        }
    }

    // A loop that can stop early has no count, and neither has one whose counter takes other steps than 1.
    static bool isCounted(const Prototype& function, const Loop& loop, uint32_t test) {
        const Operation& last = operationOf(function.code[loop.last]);
        const Instruction& before = function.code[std::max(test, loop.first + 1) - 1];
        if ((last.action != Action::Less && last.action != Action::AtMost) || !last.sense ||
            operationOf(before).action != Action::Arithmetic || operationOf(before).op != Operator::Add ||
            operandConstant(before, 1).number() != 1 ||
            before.a != operandRegister(function.code[loop.last], 0))
            return false;
        for (uint32_t index = loop.first; index < loop.last; ++index) {
            const Operation& operation = operationOf(function.code[index]);
            if (operation.action == Action::Return ||
                (operation.jumps() && targetIndex(function, index) > loop.last))
                return false;
        }
        return true;
    }

    double runLoop(Frame& frame, const Loop& loop, int depth) {
        const uint32_t test = targetIndex(frame.function, loop.first - 1);
        const size_t number = estimates.size();
        estimates.push_back({&frame.function, loop, openLoops, runs, 1, 0});
        double perRound = 1 + run(frame, test, loop.last, depth);
        const Instruction& last = frame.function.code[loop.last];
        const double distance = operand(frame, last, 1) - operand(frame, last, 0);
        const double rounds =
            std::isfinite(distance) && isCounted(frame.function, loop, test) ? std::max(distance, 0.0) : 1;
        forget(frame, loop.first, loop.last + 1);
        ++openLoops;
        runs *= rounds;
        perRound += run(frame, loop.first, test, depth);
        runs = estimates[number].runs;
        --openLoops;
        forget(frame, loop.first, loop.last + 1);
        estimates[number].rounds = rounds;
        return estimates[number].instructions = rounds * perRound;
    }

    // Gives the number of instructions in a function that it calls.
    double step(Frame& frame, const Instruction& instruction, int depth) {
        const Operation& operation = operationOf(instruction);
        const Window window = windowOf(instruction);
        const std::span<const double> arguments =
            std::span(frame.registers).subspan(window.first, window.count);
        const double x = operand(frame, instruction, 0);
        double result = NAN;
        double called = 0;
        if (operation.action == Action::Copy)
            result = x;
        else if (operation.action == Action::Arithmetic && operation.op <= Operator::Divide)
            result = calculate(operation.op, x, operand(frame, instruction, 1));
        else if (operation.action == Action::GetCell && cells.contains(instruction.k.cell))
            result = cells[instruction.k.cell];
        else if (operation.action == Action::SetCell)
            cells[instruction.k.cell] = x;
        else if (operation.action == Action::CallNamed)
            called = call(*instruction.k.prototype, {arguments.begin(), arguments.end()}, depth + 1);
        else if (measuresRange(instruction))
            result = arguments.size() == 1
                         ? arguments[0]
                         : (arguments[1] - arguments[0]) / (arguments.size() == 3 ? arguments[2] : 1);
        if (operation.writes)
            frame.registers[instruction.a] = result;
        return called;
    }

    std::map<const Value*, double> cells;
    int openLoops = 0;
    double runs = 1; // of the instruction at hand
    size_t stepsLeft = kMostSteps;
};

} // namespace

std::vector<LoopEstimate> estimateLoops(const Prototype& topLevel) {
    Estimator estimator;
    estimator.call(topLevel, {}, 0);
    return std::move(estimator.estimates);
}

const LoopEstimate* firstSlowLoop(std::span<const LoopEstimate> estimates, double instructions) {
    const auto outermost = std::ranges::find_if(
        estimates, [&](const LoopEstimate& each) { return each.instructions >= instructions; });
    if (outermost == estimates.end())
        return nullptr;
    auto chosen = outermost;
    for (auto inner = outermost + 1; inner != estimates.end() && inner->depth > outermost->depth; ++inner) {
        const bool isNest = inner + 1 != estimates.end() && inner[1].depth > inner->depth;
        if (isNest && inner->instructions >= kLongRun &&
            inner->runs * inner->instructions >= kNearlyAll * outermost->instructions)
            chosen = inner;
    }
    return &*chosen;
}

} // namespace ash
