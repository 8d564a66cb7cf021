#include "backends/codegen/llvm/setup/linker.h"

#include "backends/codegen/llvm/setup/machine.h"

namespace pyre::codegen {

Linker::Linker() {
    startNativeTarget();
    require(LLVMOrcCreateLLJIT(&jit, nullptr));
    // The lookup that fails reports it, and standard error belongs to the script.
    LLVMOrcExecutionSessionSetErrorReporter(
        LLVMOrcLLJITGetExecutionSession(jit), [](void*, LLVMErrorRef error) { LLVMConsumeError(error); },
        nullptr);
}

Linker::~Linker() {
    LLVMConsumeError(LLVMOrcDisposeLLJIT(jit));
}

void Linker::define(const char* name, const void* address) {
    LLVMOrcCSymbolMapPair pair{
        LLVMOrcLLJITMangleAndIntern(jit, name),
        {reinterpret_cast<LLVMOrcExecutorAddress>(address), {LLVMJITSymbolGenericFlagsExported, 0}}};
    require(LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(jit), LLVMOrcAbsoluteSymbols(&pair, 1)));
}

void Linker::add(std::string_view object) {
    LLVMMemoryBufferRef copy = LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), "ash");
    require(LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit), copy));
}

void* Linker::find(const char* name) {
    LLVMOrcExecutorAddress address = 0;
    require(LLVMOrcLLJITLookup(jit, &address, name));
    return reinterpret_cast<void*>(address);
}

} // namespace pyre::codegen
