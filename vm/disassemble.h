#pragma once

#include "vm/program.h"

namespace ash {

// Every compiled function, for people to read. The form may change between releases.
std::string disassemble(const Program& program);

// One function's instructions, a line each.
std::vector<std::string> disassemble(const Prototype& prototype);

} // namespace ash
