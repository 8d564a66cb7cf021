#include "compiler/native/forecast.h"

#include "vm/operators.h"

#include <algorithm>

namespace ash {

namespace {

constexpr uint32_t kLongestBound = 8; // in instructions
constexpr int kDeepestCalls = 64;

bool isPlain(const Instruction& instruction) {
    const Action action = operationOf(instruction).action;
    return action == Action::Copy || action == Action::GetCell || action == Action::Arithmetic ||
           action == Action::Len;
}

// NaN for anything else, as with any value that is no number.
double lengthOf(Value value) {
    return value.isArray() ? value.array()->count : value.isString() ? value.string()->length : NAN;
}

} // namespace

// A bound such as `len(xs) - 1` is in no register between the
// tests, so the instructions before the test are run on the side.
double distanceToGo(const Prototype& function, const Loop& loop, const Value* registers) {
    const Instruction& test = function.code[loop.last];
    const Operation& tested = operationOf(test);
    if (tested.action == Action::EachNext) {
        const Value sequence = registers[test.a];
        const KeyWalk* walk = sequence.isArray() ? KeyWalk::behind(sequence.array()) : nullptr;
        return lengthOf(sequence) + (walk ? walk->end - walk->next : 0) -
               static_cast<double>(registers[test.a + 1].bits());
    }
    if ((tested.action != Action::Less && tested.action != Action::AtMost) || !tested.sense)
        return NAN;

    std::map<int, Value> written;
    const auto operand = [&](const Instruction& instruction, size_t which) {
        const int source = operandRegister(instruction, which);
        return source == kNoRegister      ? operandConstant(instruction, which)
               : written.contains(source) ? written[source]
                                          : registers[source];
    };
    uint32_t first = loop.last;
    while (first > loop.first && loop.last - first < kLongestBound && isPlain(function.code[first - 1]))
        --first;
    for (const Instruction& instruction : function.code.subspan(first, loop.last - first)) {
        const Operation& operation = operationOf(instruction);
        Value value = operand(instruction, 0);
        if (operation.action == Action::GetCell)
            value = *instruction.k.cell;
        else if (operation.action == Action::Len)
            value = Value::foreign(lengthOf(value));
        else if (operation.action == Action::Arithmetic)
            value = Value::foreign(calculate(operation.op, value.number(), operand(instruction, 1).number()));
        written[instruction.a] = value;
    }
    return operand(test, 1).number() - operand(test, 0).number();
}

double Forecast::secondsLeft(const Program& program, const Instruction* place, Value* registers, double now,
                             const LoopsOf& loopsOf) {
    // Any other loop could have started again since it was first seen.
    const Prototype* function = nullptr;
    const Instruction* test = nullptr;
    double distance = NAN;
    for (int depth = 0; place; place = stepToCaller(registers)) {
        if (++depth > kDeepestCalls)
            return 0;
        function = &program.prototypeAt(place);
        const std::vector<Loop>& loops = loopsOf(*function);
        const auto index = static_cast<uint32_t>(place - function->entry);
        const auto outermost =
            std::ranges::find_if(loops, [&](const Loop& loop) { return loop.contains(index); });
        if (outermost != loops.end()) {
            test = function->entry + outermost->last;
            distance = distanceToGo(*function, *outermost, registers);
        }
    }
    // In a callback, the calls beyond the builtin are out of sight.
    if (!test || function->kind != Prototype::Kind::TopLevel)
        return 0;
    if (test != watched) {
        watched = test;
        firstDistance = distance;
        firstSeen = now;
    }
    // The round at hand counts as done, which errs towards less time.
    const double left = (distance - 1) / (firstDistance - distance + 1) * (now - firstSeen);
    return distance > 1 && left > 0 ? left : 0;
}

} // namespace ash
