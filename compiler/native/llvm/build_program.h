#pragma once

#include "compiler/native/native_compiler.h"

namespace ash {

// The files of BuildResult. Throws std::exception.
std::vector<std::string> buildProgram(const BuildRequest& request);

} // namespace ash
