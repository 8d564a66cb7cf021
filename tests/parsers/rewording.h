#pragma once

#include <cstdint>
#include <string>

namespace parsers {

// Changes a few words, numbers, operators or lines of a text. Unlike a change of bytes, that often leaves a
// script which still compiles, and so reaches what comes after the parser.
std::string reworded(std::string text, uint32_t seed);

} // namespace parsers
