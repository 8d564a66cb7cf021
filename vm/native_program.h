// What an executable from `kiln` hands to the runtime when it starts.
#pragma once

#include "vm/program.h"

namespace ash {

// Functions are numbered as Program::compiledFunctions() lists them.
struct NativeProgram {
    // Everything but the machine code: source text, bytecode and constants.
    const char* image;
    size_t imageBytes;

    // Zeroed room for the instructions of every function, one after another. Native code reads its constants
    // from here and names its places by these addresses, so the loader must put them exactly here.
    Instruction* code;

    const NativeFunction* entries; // one for each function, for Prototype::native
};

// The whole of the executable's `main`.
extern "C" int ash_main(int argc, char** argv, const NativeProgram* program);

} // namespace ash
