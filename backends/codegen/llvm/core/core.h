// What lib/pyre/libpyre-llvm-core.so offers besides LLVM's C interface.
//
// The JIT and the compiler of kernels call it from different threads, and neither knows of the other. So
// nothing outside it may register a target, or set one of LLVM's options, which hold for the whole process.
#pragma once

#include <llvm-c/TargetMachine.h>

#pragma GCC visibility push(default)
extern "C" {

// Before anything else, from any thread. False if LLVM cannot make code for this machine.
bool pyre_llvm_start();

#ifdef PYRE_HAS_NVPTX
void pyre_llvm_start_ptx();
#endif

// LLVM would warn and go on, or abort, with a name that it does not know or a 32-bit processor.
bool pyre_llvm_knows_cpu(const char* triple, const char* cpu);

// An object file or assembly, or null if the target cannot write that. The caller disposes of it.
// `schedule` lets LLVM's machine scheduler reorder the instructions.
LLVMMemoryBufferRef pyre_llvm_emit(LLVMTargetMachineRef machine, LLVMModuleRef module,
                                   LLVMCodeGenFileType type, bool schedule, bool hoist);
}
#pragma GCC visibility pop
