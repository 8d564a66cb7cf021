#pragma once

#include <cstdint>
#include <string>

namespace test {

// Declares `inputs` and `model(p)`, whose outcome may have kinks but never jumps as an input moves.
std::string smoothModel(uint64_t seed);

} // namespace test
