// Times a program as its first run on a machine: with an empty profile, and no compiled code in the cache.
#pragma once

#include "../whole_process.h"
#include "tests/support/process.h"

namespace bench {

struct FirstRun : test::Outcome {
    double seconds = 0;
};

struct Way {
    Arguments command;
    std::string kernels{}; // the value of PYRE_KERNELS, or empty for the default
};

FirstRun firstRun(const Way& way);

struct Timing {
    std::string output;
    std::vector<std::vector<double>> seconds; // of each run, for each way

    double of(size_t way) const { return median(seconds[way]); }
};

// The ways take turns, and a slow one has fewer. Throws if one fails, or prints something else than the
// first.
Timing timeFirstRuns(const std::vector<Way>& ways, int mostRounds);

} // namespace bench
