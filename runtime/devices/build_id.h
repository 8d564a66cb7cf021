#pragma once

#include <string>

namespace pyre {

// Tells this build of a loaded library from any other. An empty path means the program itself.
std::string buildOf(const std::string& path);

} // namespace pyre
