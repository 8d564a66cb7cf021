// An element-wise operation on a block of elements, of which each instruction set has its own copy.
#pragma once

#include "vm/formula/element.h"

#include <bitset>
#include <span>

namespace ash {

// Blocks are multiples of this.
constexpr size_t kGroup = 16;

struct OperandBlock {
    const Value* first;
    size_t stride; // 1, or 0 for one group that stands for all

    const Value* at(size_t index) const { return first + index * stride; }
};

// The result may take the place of an operand. False if a rule refuses an element.
using Step = bool (*)(const OperandBlock* operands, Value* results, size_t count);

struct Steps {
    std::array<Step, std::size(kElementwise)> byOperation{};
    bool (*areNumbers)(const Value* values, size_t count) = nullptr;

    // The steps that also refuse an operand that is no number, which saves a pass over it.
    std::bitset<std::size(kElementwise)> checksNumbers{};

    Step& operator[](Elementwise op) { return byOperation[static_cast<size_t>(op)]; }
    Step operator[](Elementwise op) const { return byOperation[static_cast<size_t>(op)]; }
};

Steps portableSteps();

// These put vector code in the place of most.
#if defined(__x86_64__)
void useAvx2(Steps& steps);
void useAvx512(Steps& steps);
#endif

// For this processor.
const Steps& bestSteps();

} // namespace ash
