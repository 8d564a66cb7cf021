// A function that runs as ordinary calls may make a compute call in each sample. Under PYRE_TRACE=1 only the
// first few of those and the long ones get a line each, and one more line sums up the rest.
#pragma once

#include <cstdint>

namespace pyre {

// Lasts while this thread runs the samples of a call.
class InnerCalls {
public:
    InnerCalls();
    ~InnerCalls();
    InnerCalls(const InnerCalls&) = delete;
    InnerCalls& operator=(const InnerCalls&) = delete;

    // Whether a call of this thread's that took so long goes into the sum, in place of a line.
    static bool absorb(double seconds);

private:
    uint64_t shortCalls = 0;
    double absorbedSeconds = 0;
};

} // namespace pyre
