// Judges a profile by timings that it has not learned from.
#pragma once

#include "tools/pyre/lab.h"

#include <random>

namespace pyre {

struct HeldOutCase {
    Work work;
    std::map<size_t, double> seconds; // by target
    TargetSet extrapolated;           // too slow to run at this size
};

struct PickResult {
    size_t pick = 0, best = 0;
    bool right = false;
    double lostSeconds = 0;
    std::vector<double> errors; // of each measured target's prediction, relative; 1 if there was none
};

struct Score {
    size_t cases = 0;
    double right = 0, lost = 0, error = 0; // percent

    // In points; lower is better.
    double penalty() const { return lost + error / 10; }

    JsonObject fields() const;
    std::string summary() const;
};

// Sizes that no two runs share.
class FreshSizes {
public:
    Work around(Op op, double units);
    Work near(const Work& work);
    double uniform() { return std::uniform_real_distribution<double>()(random); }

private:
    uint64_t stretched(double size, double mostFactor);

    std::mt19937_64 random{std::random_device()()};
};

// A product of about so many units whose dimension `which` (0 to 2) is `thickness`.
Work thinMatmul(double units, int which, uint64_t thickness);

// Whether a shape is worth its memory: a thin product has little to teach that a smaller one does not.
bool worthProbing(const Lab& lab, const Work& work);

std::vector<HeldOutCase> timeFreshSizes(Lab& lab, FreshSizes& fresh, double longestSeconds);

PickResult judge(const Placer& placer, const HeldOutCase& held);
Score scoreOf(const Placer& placer, const std::vector<HeldOutCase>& cases);

// The fields of a `case` event.
JsonObject judgement(const Placer& placer, const HeldOutCase& held);

// Stores the judgement of each case as check.json, for the dashboard.
void recordCases(const Lab& lab, const Placer& placer, const std::vector<HeldOutCase>& cases);

} // namespace pyre
