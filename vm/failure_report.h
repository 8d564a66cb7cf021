// What a person sees when a failure is not caught. Call these before the Vm runs again: the values that a
// failure names are not roots.
#pragma once

#include "vm/diagnostic.h"
#include "vm/vm.h"

namespace ash {

constexpr int kErrorStatus = 1;

Diagnostic diagnose(const Vm& vm);

// Flushes standard output, reports vm.failure if `result` is Value::failed(), and gives the exit status.
// If the flush fails, so has the run.
int conclude(Vm& vm, Value result);

// Prints a line that is not the script's own, and concludes.
int concludeWithLine(Vm& vm, std::string_view text);

} // namespace ash
