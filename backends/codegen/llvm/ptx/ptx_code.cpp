#include "backends/codegen/llvm/ptx/ptx_code.h"

#include "backends/codegen/llvm/core/core.h"
#include "backends/codegen/llvm/ptx/lower_thread.h"

#include <sstream>

namespace pyre::codegen {

namespace {

// The driver optimises again, so this only has to put variables into registers. Unrolling does that for short
// arrays. No pass here makes a call. The driver also schedules the instructions itself.
constexpr const char* kPipeline = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop("
                                  "loop-rotate,indvars,loop-unroll-full),"
                                  "sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,adce,simplifycfg)";

} // namespace

GeneratedCode generatePtx(const ir::Kernel& kernel, const std::string& target, bool withStages) {
    pyre_llvm_start_ptx();
    std::string kind;
    std::string processor;
    std::istringstream(target) >> kind >> processor;
    const Machine machine({.triple = "nvptx64-nvidia-cuda",
                           .cpu = processor,
                           .features = "+ptx78",
                           .level = 2,
                           .pipeline = kPipeline,
                           .schedule = false});
    return compile(
        machine, LLVMAssemblyFile, [&](Ir& code, Places& places) { lowerThread(kernel, code, places); },
        withStages, "ptx");
}

} // namespace pyre::codegen
