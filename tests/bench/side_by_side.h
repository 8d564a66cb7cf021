// Times a call of Pyre beside a peer's, on one thread and on all.
#pragma once

#include <functional>
#include <vector>

namespace bench {

struct Timing {
    double ours;
    double peer;
    double speedup; // the median of the rounds' ratios, on which a drifting machine weighs least
};

// Seconds per call, in each round.
using Rounds = std::vector<double>;

// The calls take turns, and a short one is repeated within its turn. An empty one takes no time.
std::vector<Rounds> timeInRounds(const std::vector<std::function<void()>>& calls);

double medianOf(Rounds rounds);
double medianRatio(const Rounds& above, const Rounds& below);

// The same for two, as medians.
Timing timeSideBySide(const std::function<void()>& ours, const std::function<void()>& peer);

// Calls body(threads) in a fresh run of this program for each of Pyre's two CPU targets, since Pyre reads its
// settings once. The body returns whether its answers were right; this returns an exit status.
int onOneThreadAndAll(char** argv, const std::function<bool(unsigned threads)>& body);

// Ends the process with Pyre's message unless `status` is PYRE_OK.
void require(int status);

} // namespace bench
