// Guesses how much longer a script will run, from how fast its outermost loop nears its bound.
#pragma once

#include "compiler/flow/flow_graph.h"

#include <functional>

namespace ash {

// From a loop's counter to its bound, while it runs in these registers. NaN where there is no telling.
double distanceToGo(const Prototype& function, const Loop& loop, const Value* registers);

class Forecast {
public:
    using LoopsOf = std::function<const std::vector<Loop>&(const Prototype&)>;

    // Given where the interpreter is, and the seconds since the start. 0 where there is no telling.
    double secondsLeft(const Program& program, const Instruction* place, Value* registers, double now,
                       const LoopsOf& loopsOf);

private:
    // The first sight of the loop, which its jump back stands for.
    const Instruction* watched = nullptr;
    double firstDistance = 0;
    double firstSeen = 0;
};

} // namespace ash
