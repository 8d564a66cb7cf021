// The processor that code is made for, and LLVM's passes over a finished module.
#pragma once

#include "compiler/native/llvm/ir.h"

#include <llvm-c/Error.h>
#include <llvm-c/TargetMachine.h>

namespace ash {

// Throws std::runtime_error, as does all of this folder, with LLVM's message.
void require(LLVMErrorRef error);

// For one thread at a time.
class Machine {
public:
    // `cpu` and `level` are as in BuildRequest.
    Machine(const std::string& cpu, int level);
    ~Machine();
    Machine(const Machine&) = delete;
    Machine& operator=(const Machine&) = delete;

    // No pass may change a floating-point result, since no instruction carries a fast-math flag.
    void optimise(Ir& ir) const;

    std::string emit(Ir& ir, LLVMCodeGenFileType type) const;

    // Before any code is added.
    void prepare(Ir& ir) const;

private:
    LLVMTargetMachineRef machine = nullptr;
    int level;
};

std::string textOf(const Ir& ir);

} // namespace ash
