// What every step inherits.
#pragma once

#include <string>

namespace gpu_check {

// Sends the profile and every cache into `scratch`, and drops the user's settings that would change what
// runs.
void isolateFromUser(const std::string& scratch);

// Each folder in spare/ holds one library, and has its name. Only those that the system lacks are used:
// a newer system's GPU driver would not load beside our older C++ library.
void supplyLibraries(const std::string& root);

} // namespace gpu_check
