// Looks for a jump in the outcome, which the derivative along paths does not see.
//
// All inputs move together, each by a random part of its size, and samples run at both ends of the move.
// Across a kink, the outcome changes as the slope at one end or the other says, or by something between. A
// sample that does not, and whose switches went another way, is a suspect. The move is then halved again and
// again: what a kink leaves unexplained shrinks faster than the move, and what a jump leaves does not.
#pragma once

#include "runtime/ir/derivative/probes.h"

namespace pyre::ir::derivative {

struct Jump {
    enum class Kind : uint8_t {
        Step,
        SpecialCase, // a branch for this very point has another slope than the code on both sides of it
    };

    Kind kind = Kind::Step;
    Place place{};
    std::vector<size_t> inputs{}; // the first few that lead to it
    bool hasMoreInputs = false;
};

class JumpSearch {
public:
    // For a call with so many samples.
    JumpSearch(Derivatives& derivatives, const Point& point, const Runner& runner, uint64_t samples,
               uint64_t seed);

    // With a small part of the samples.
    std::optional<Jump> search();

    // Afterwards, with as many as it takes to cross a switch that seldom goes one way. `shares` are the means
    // of the columns of noteSides().
    std::optional<Jump> searchRare(std::span<const double> shares);

    // The inputs that cannot move at all without an error, so that nothing was learned of them.
    const std::vector<size_t>& fixedInputs() const { return fixed; }

private:
    struct Suspect {
        uint64_t sample;
        double unexplained; // for each unit of distance
    };

    // A jump between two readings that are very close.
    struct Finding {
        uint64_t sample;
        Reading near;
        Reading far;
        Switch cause;
    };

    enum class Verdict : uint8_t { Clear, Blocked, Restrained, Found };

    bool start();
    void orient(std::vector<double>& steps, size_t first, size_t end);
    std::optional<Jump> tryMoves(double size, uint64_t count);
    Verdict tryMove(double size, uint64_t count);
    std::optional<Finding> pursue(uint64_t sample, Reading near, Reading far);
    bool isSpecialCase(uint64_t sample, double size);
    void collectInputs(uint64_t sample, const Reading& from, size_t first, size_t end, size_t most,
                       std::vector<size_t>& found);
    Verdict report(Jump::Kind kind, const Finding& finding);

    Derivatives& derivatives;
    const Point& point;
    Probes probes;
    const uint64_t samples;
    const bool hasRandomSwitches;
    uint64_t searched = 0;  // samples, at the largest size
    uint64_t pilot = 0;     // a sample that finishes at the point itself
    Reading origin;         // its reading there
    double noise = 0;       // an outcome's rounding errors stay below this
    std::vector<int> signs; // of the inputs that can move only one way; otherwise 0
    std::vector<size_t> fixed;
    Jump found;
};

} // namespace pyre::ir::derivative
