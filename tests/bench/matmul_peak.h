// The most that the processor can do: independent fused multiply-adds on registers, and nothing else.
#pragma once

namespace bench {

struct Peak {
    const char* instructionSet; // the one that Pyre uses
    double rate = 0;            // in FLOP/s. The portable kernels have no such instruction, and so no peak
};

// The best of many short turns, since a disturbance can only lower it.
Peak measurePeak(unsigned threads);

} // namespace bench
