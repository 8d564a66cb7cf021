#pragma once

#include "vm/native_program.h"
#include "vm/vm.h"

namespace ash {

struct BadImage {
    std::string reason;
};

// Fills a new Vm's program, and gives the top levels to run. The Vm then points into `native`.
// Throws BadImage for an image of another release. Like the machine code beside it, bytecode is trusted.
std::vector<Prototype*> loadImage(Vm& vm, const NativeProgram& native);

} // namespace ash
