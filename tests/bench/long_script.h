#pragma once

#include <string>

namespace bench {

// A script of at least so many lines, and few more, that reads like a program and runs all its functions.
std::string longScript(size_t lines);

} // namespace bench
