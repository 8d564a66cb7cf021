#pragma once

#include "vm/program.h"

namespace ash {

// Every compiled function, for people to read. The form may change between releases.
std::string disassemble(const Program& program);

} // namespace ash
