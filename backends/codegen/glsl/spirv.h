#pragma once

#include <string>

namespace pyre::glsl {

// The source may include the files of shaders/. Throws std::runtime_error with glslang's message.
std::string compileToSpirv(const std::string& source);

} // namespace pyre::glsl
