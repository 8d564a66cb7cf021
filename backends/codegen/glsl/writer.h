#pragma once

#include "runtime/ir/print.h"

namespace pyre::glsl {

// A whole compute shader, on the terms of backends/gpu/layout.h. Each word of the target that looks like
// "fma=split" picks a way of shaders/kernel.glsl for that operation. Throws std::runtime_error.
ir::Listing writeShader(const ir::Kernel& kernel, const std::string& target);

} // namespace pyre::glsl
