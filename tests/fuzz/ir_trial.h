#pragma once

#include "batches.h"

namespace fuzz {

// Random models in this process: ordinary calls against their lowered kernel IR, evaluated sample by sample.
Comparison irComparison();

} // namespace fuzz
