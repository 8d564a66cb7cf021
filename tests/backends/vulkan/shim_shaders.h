// What the shim does with a shader's SPIR-V.
#pragma once

#include "shim.h"

namespace test {

using Spirv = std::vector<uint32_t>;

// What lavapipe forgives, and another device need not. Null if there is nothing.
const char* unportablePartOf(const Spirv& code);

// The execution modes that it declares for doubles.
std::set<uint32_t> modesForDoublesIn(const Spirv& code);

void breakInstructions(Spirv& code, const ShimSettings& settings);

} // namespace test
