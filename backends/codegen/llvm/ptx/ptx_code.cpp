#include "backends/codegen/llvm/ptx/ptx_code.h"

#include "backends/codegen/llvm/ptx/lower_thread.h"

#include <llvm-c/Target.h>

#include <mutex>
#include <sstream>

namespace pyre::codegen {

namespace {

// The driver optimises again, so this only has to put variables into registers. Unrolling does that for short
// arrays. No pass here makes a call.
constexpr const char* kPipeline = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop("
                                  "loop-rotate,indvars,loop-unroll-full),"
                                  "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,adce,simplifycfg)";

} // namespace

GeneratedCode generatePtx(const ir::Kernel& kernel, const std::string& target, bool withStages) {
    static std::once_flag started;
    std::call_once(started, [] {
        LLVMInitializeNVPTXTargetInfo();
        LLVMInitializeNVPTXTarget();
        LLVMInitializeNVPTXTargetMC();
        LLVMInitializeNVPTXAsmPrinter();
    });
    std::string kind;
    std::string processor;
    std::istringstream(target) >> kind >> processor;
    const Machine machine({"nvptx64-nvidia-cuda", processor, "+ptx78", 2, kPipeline});
    return compile(
        machine, LLVMAssemblyFile, [&](Ir& code, Places& places) { lowerThread(kernel, code, places); },
        withStages, "ptx");
}

} // namespace pyre::codegen
