// All that touches a driver runs as a process of its own, with a time limit, so that no hang or crash can
// keep the check from ending.
#pragma once

#include "text.h"

#include <map>

namespace gpu_check {

struct Step {
    std::string name; // of its logs
    Words command;
    Words environment{};  // each "NAME=value"
    std::string target{}; // the GPU that is to blame if it hangs
    double limit = 0;     // seconds, in place of the usual limit
};

struct Outcome {
    std::string output;
    std::string failure; // empty if it exited with 0
};

class Steps {
public:
    Steps(std::string logs, double seconds);

    Outcome run(const Step& step);

    double secondsUsed() const;
    double secondsLeft() const;

private:
    std::string obstacleTo(const Step& step);

    std::string logs;
    double began, seconds;
    std::map<std::string, int> hangs; // by target
};

} // namespace gpu_check
