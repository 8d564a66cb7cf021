#pragma once

#include "compiler/native/llvm/machine.h"
#include "compiler/native/native_compiler.h"

#include <llvm-c/LLJIT.h>

namespace ash {

// Compiles for this processor, and links into this process through ORC. Throws std::exception.
class OrcJit {
public:
    explicit OrcJit(std::span<const NativeSymbol> symbols);

    // As JitResult::code.
    std::vector<void*> compile(const JitRequest& request);

private:
    Machine machine{"native", 2};
    LLVMOrcLLJITRef jit = nullptr; // never disposed of, since its code may be running
};

} // namespace ash
