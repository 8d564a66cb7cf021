#pragma once

#include "vm/program.h"

namespace ash {

struct Image {
    std::string bytes;
    std::vector<const Builtin*> builtins; // all that the program calls or takes as values
};

// The program must not have run. The same source always gives the same bytes.
Image writeImage(const Program& program, std::span<Prototype* const> topLevels, bool withSource);

} // namespace ash
