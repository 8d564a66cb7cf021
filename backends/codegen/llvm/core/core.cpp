#include "backends/codegen/llvm/core/core.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

bool pyre_llvm_start() {
    static const bool started = [] {
#ifdef PYRE_HAS_NVPTX
        // The list of targets has no lock, so it must be complete before any thread searches it.
        LLVMInitializeNVPTXTargetInfo();
#endif
        return !LLVMInitializeNativeTarget() && !LLVMInitializeNativeAsmPrinter();
    }();
    return started;
}

#ifdef PYRE_HAS_NVPTX
void pyre_llvm_start_ptx() {
    static std::once_flag started;
    std::call_once(started, [] {
        pyre_llvm_start();
        LLVMInitializeNVPTXTarget();
        LLVMInitializeNVPTXTargetMC();
        LLVMInitializeNVPTXAsmPrinter();
    });
}
#endif

bool pyre_llvm_knows_cpu(const char* triple, const char* cpu) {
    std::string error;
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
    const std::unique_ptr<llvm::MCSubtargetInfo> generic(target->createMCSubtargetInfo(triple, "", ""));
    if (!generic->isCPUStringValid(cpu))
        return false;
    const std::unique_ptr<llvm::MCSubtargetInfo> named(target->createMCSubtargetInfo(triple, cpu, ""));
    return !std::string_view(triple).starts_with("x86_64") || named->checkFeatures("+64bit");
}

// The steps of LLVMTargetMachineEmitToMemoryBuffer, which has no way to leave out a pass for one module.
LLVMMemoryBufferRef pyre_llvm_emit(LLVMTargetMachineRef machine, LLVMModuleRef module,
                                   LLVMCodeGenFileType type, bool schedule, bool hoist) {
    auto& target = *reinterpret_cast<llvm::LLVMTargetMachine*>(machine);
    llvm::SmallString<0> bytes;
    llvm::raw_svector_ostream output(bytes);
    {
        llvm::legacy::PassManager passes; // owns what is added to it, and flushes the output at its end
        auto* info = new llvm::MachineModuleInfoWrapperPass(&target);
        llvm::TargetPassConfig* config = target.createPassConfig(passes);
        config->setDisableVerify(true); // Machine::optimise has verified the module
        if (!schedule)
            config->disablePass(&llvm::MachineSchedulerID);
        if (!hoist) {
            config->disablePass(&llvm::EarlyMachineLICMID);
            config->disablePass(&llvm::MachineCSEID);
        }
        passes.add(config);
        passes.add(info);
        if (config->addISelPasses())
            return nullptr;
        config->addMachinePasses();
        config->setInitialized();
        const auto file = type == LLVMAssemblyFile ? llvm::CodeGenFileType::AssemblyFile
                                                   : llvm::CodeGenFileType::ObjectFile;
        if (target.addAsmPrinter(passes, output, nullptr, file, info->getMMI().getContext()))
            return nullptr;
        passes.add(llvm::createFreeMachineFunctionPass());
        passes.run(*llvm::unwrap(module));
    }
    return LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.data(), bytes.size(), "");
}
