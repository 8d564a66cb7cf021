// The command line.
#pragma once

#include "text.h"

namespace gpu_check {

extern const char* const kUsage;

struct Options {
    std::string folder = "gpu-check-results";
    Words parts, cases, targets, pythons; // empty unless they were picked
    double seconds = 480;
    bool small = false;
    bool help = false;

    bool wants(const std::string& part) const { return parts.empty() || has(parts, part); }
};

// Throws std::runtime_error for what makes no sense.
Options parseOptions(const Words& arguments);

} // namespace gpu_check
