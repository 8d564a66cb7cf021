// The most that the processor can do: independent fused multiply-adds on registers, and nothing else.
#pragma once

#include <functional>

namespace bench {

struct Peak {
    const char* instructionSet;   // the one that Pyre uses
    double flop = 0;              // of one call
    std::function<void()> call{}; // empty for the portable kernels, which have no such instruction
};

Peak fmaPeak(unsigned threads);

} // namespace bench
