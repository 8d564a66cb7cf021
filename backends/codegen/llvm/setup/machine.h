// The processor that code is made for, and LLVM's passes over a finished module.
#pragma once

#include "backends/codegen/llvm/setup/ir.h"

#include <llvm-c/Error.h>
#include <llvm-c/TargetMachine.h>

namespace pyre::codegen {

// Throws std::runtime_error, as does all of this folder, with LLVM's message.
void require(LLVMErrorRef error);

struct MachineSpec {
    std::string triple; // empty for this machine's. Another's target must have been started
    std::string cpu;
    std::string features;
    int level = 2;        // of code generation, from 0 to 3
    std::string pipeline; // of passes, as `opt -passes` takes them
    bool schedule = true; // whether LLVM may reorder the machine instructions
    bool hoist = true;    // constants, out of loops and blocks. Its time grows with the square of the code
};

// For one thread at a time.
class Machine {
public:
    explicit Machine(const MachineSpec& spec);
    // For scripts. `cpu` is "native", a name, or empty for any processor of this architecture.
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
    std::string pipeline;
    bool schedule, hoist;
};

// Needed before anything is compiled or linked for this machine's architecture. Gives its triple.
const std::string& startNativeTarget();

std::string textOf(const Ir& ir);

} // namespace pyre::codegen
