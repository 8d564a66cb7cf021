#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::ir {

// As the `bits` of a Block: it holds one math function or draw, of a kernel that has many. No sample stops in
// it, and its loops are short. A generator may compile equal ones once, and call them.
constexpr uint64_t kRoutine = 2;

// The evaluator is faster at a Math than at what it expands to.
enum class Expansion : uint8_t { Whole, KeepsMath };

// The same kernel without Math, Draw and Stream, which become the primitives that runtime/math computes with.
Kernel expand(const Kernel& kernel, Expansion expansion = Expansion::Whole);

// What a Math instruction gives.
double valueOf(MathFunction function, double a, double b = 0, double c = 0);

} // namespace pyre::ir
