#pragma once

#include "batches.h"

namespace fuzz {

// Small programs in this process: the interpreter against the JIT's code, each with and without collector
// stress. The seed also picks what is compiled, and which guesses it may not make.
Comparison jitComparison();

} // namespace fuzz
