// The scripts that are compared with the CPU, and their sizes.
#pragma once

#include "text.h"

namespace gpu_check {

struct Case {
    std::string name;
    std::string size{};      // its argument, if it takes one
    std::string smallSize{}; // with --small; "-" if it is too large for that
    // For a model that the peers have too: what precedes the answer in its output, and the standard error of
    // that answer times the square root of the size.
    std::string label{};
    double spread = 0;
    std::string option{}; // what precedes its size, if it takes options
};

// A case for each script in the folder.
std::vector<Case> casesIn(const std::string& folder);

} // namespace gpu_check
