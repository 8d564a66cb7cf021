// Between a model's outcomes and rows of numbers.
#pragma once

#include "stdlib/compute/samples.h"

#include <functional>

namespace ash {

using kernel::Outline;

// Of what the model yielded for sample 0. Null after raising.
std::shared_ptr<const Outline> outlineOf(const Samples& samples, Vm& vm, Value outcome);

// False after raising an error that names the sample and the part.
bool writeRow(const Samples& samples, uint64_t index, Value outcome, const Outline& outline, double* row);

// New arrays and maps in that shape, with what `leaf` gives for each column.
Value shapedLike(Vm& vm, const Outline& outline, const std::function<Value(size_t column)>& leaf);

// `.key`, or `["another key"]`.
std::string stepToKey(std::string_view key);

// Such as "total" or "lines[2].motor". Empty if the outcome is a number.
std::string nameOfColumn(const Outline& outline, size_t column);

} // namespace ash
