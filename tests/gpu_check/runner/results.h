// Compares what scripts/watch.ash saved: a file for each heavy call, as .npy or as exact text.
#pragma once

#include <string>

namespace gpu_check {

// The first difference between two such folders, or an empty string.
std::string differenceOfResults(const std::string& wantedFolder, const std::string& foundFolder);

} // namespace gpu_check
