#include "vm/formula/formula.h"

#include "vm/formula/blocks.h"
#include "vm/formula/walk.h"
#include "vm/limits.h"

namespace ash {

namespace {

// Fewer elements are walked sooner than blocks are set up.
constexpr double kLeastForBlocks = 24;

Value shapeOf(Value operand) {
    return Deferred::is(operand) ? Deferred::of(operand).shape : operand;
}

size_t partsOf(Value operand) {
    return Deferred::is(operand) ? Deferred::of(operand).parts : 1;
}

Value firstOf(Value array) {
    return array.array()->count > 0 ? array.array()->items[0] : Value::none();
}

// If every row is like the first.
double elementsIn(Value shape, size_t depth) {
    double elements = 1;
    for (; depth > 0; --depth, shape = firstOf(shape))
        elements *= shape.array()->count;
    return elements;
}

// Likewise.
bool goesWith(Value operand, Value shape, size_t depth) {
    const size_t own = depthOf(operand);
    if (own > 1 && own != depth)
        return false;
    for (; depth > 0 && own > 0; --depth, shape = firstOf(shape)) {
        if (depth > own)
            continue;
        if (operand.array()->count != shape.array()->count)
            return false;
        operand = firstOf(operand);
    }
    return true;
}

// With an array for each step, so it does whatever blocks cannot.
Value computeInSteps(Vm& vm, Elementwise op, Arguments operands);

Value compute(Vm& vm, const Deferred& formula) {
    const double elements = elementsIn(formula.shape, depthOf(formula.shape));
    // Rows that are shared can stand for far more elements than there is memory.
    if (!vm.heap.hasRoom(elements * sizeof(Value)))
        passLimit(MemoryLimit::Heap);
    const std::optional<Value> result = computeInBlocks(vm.heap, formula);
    return result ? *result : computeInSteps(vm, formula.op, formula.operands);
}

Value settled(Vm& vm, Value operand) {
    return Deferred::is(operand) ? compute(vm, Deferred::of(operand)) : operand;
}

Value computeInSteps(Vm& vm, Elementwise op, Arguments operands) {
    std::array<Value, 3> arrays{};
    for (size_t i = 0; i < operands.size(); ++i) {
        arrays[i] = settled(vm, operands[i]);
        if (arrays[i].isFailed())
            return arrays[i];
    }
    return walkElements(vm, op, {arrays.data(), operands.size()});
}

bool feedsFormula(const Vm& vm) {
    const Prototype* function = vm.program.findPrototype(vm.pc);
    return function && function->feedsFormula(vm.pc);
}

enum class Timing { Now, Later, ByInstruction };

Value apply(Vm& vm, Elementwise op, Arguments given, Timing timing) {
    Value shape = Value::none();
    size_t depth = 0;
    size_t parts = 1;
    for (const Value operand : given) {
        parts += partsOf(operand);
        if (const size_t own = depthOf(shapeOf(operand)); own > depth) {
            shape = shapeOf(operand);
            depth = own;
        }
    }
    if (depth > kMaxArrayDepth || elementsIn(shape, depth) < kLeastForBlocks ||
        !std::ranges::all_of(given, [&](Value operand) { return goesWith(shapeOf(operand), shape, depth); }))
        return computeInSteps(vm, op, given);

    std::array<Value, 3> operands{};
    std::ranges::copy(given, operands.begin());
    while (parts > kMostFormulaParts) {
        Value& longest = *std::ranges::max_element(operands, {}, partsOf);
        parts -= partsOf(longest) - 1;
        longest = settled(vm, longest);
        if (longest.isFailed())
            return longest;
    }
    const Deferred formula{op, parts, shape, {operands.data(), given.size()}};
    const bool waits = timing == Timing::Later || (timing == Timing::ByInstruction && feedsFormula(vm));
    return waits ? formula.store(vm.heap) : compute(vm, formula);
}

Value fold(Vm& vm, Elementwise op, Arguments operands, Timing timing) {
    if (operands.size() == infoOf(op).operands)
        return apply(vm, op, operands, timing);
    Value total = operands[0];
    for (size_t i = 1; i < operands.size() && !total.isFailed(); ++i)
        total =
            apply(vm, op, std::array{total, operands[i]}, i + 1 < operands.size() ? Timing::Later : timing);
    return total;
}

} // namespace

Value applyByElement(Vm& vm, Elementwise op, Arguments operands) {
    return fold(vm, op, operands, Timing::ByInstruction);
}

Value computeByElement(Vm& vm, Elementwise op, Arguments operands) {
    return fold(vm, op, operands, Timing::Now);
}

} // namespace ash
