#pragma once

#include <cstdint>

namespace bench {

// Prints how the default fares against the better of PYRE_KERNELS=off and always, on `count` programs of the
// model fuzzer. Seeds whose programs raise do not count. Throws if two settings give different answers.
void compareOnRandomModels(uint64_t count, uint64_t firstSeed);

} // namespace bench
