// Times a call of Pyre beside a peer's, on one thread and on all.
#pragma once

#include <functional>

namespace bench {

struct Timing {
    double ours;
    double peer;
    double speedup; // the median of the rounds' ratios, on which a drifting machine weighs least
};

// Median seconds per call. The two take turns; a short call is repeated within each turn.
Timing timeSideBySide(const std::function<void()>& ours, const std::function<void()>& peer, unsigned threads);

// Calls body(threads) in a fresh run of this program for each of Pyre's two CPU targets, since Pyre reads its
// settings once. The body returns whether its answers were right; this returns an exit status.
int onOneThreadAndAll(char** argv, const std::function<bool(unsigned threads)>& body);

// Ends the process with Pyre's message unless `status` is PYRE_OK.
void require(int status);

} // namespace bench
