#include "backends/codegen/llvm/setup/machine.h"

#include "backends/codegen/llvm/core/core.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <stdexcept>

namespace pyre::codegen {

namespace {

// LLVM's own -O2 takes three times as long as this, and finds little more in code that is typed already.
constexpr const char* kPipelines[] = {
    "always-inline,globaldce",
    "always-inline,globaldce,function(simplifycfg,early-cse<memssa>,instsimplify,simplifycfg)",
    "always-inline,globaldce,function(simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>,jump-"
    "threading,"
    "correlated-propagation,simplifycfg,gvn,loop-mssa(loop-rotate,licm,simple-loop-unswitch<nontrivial>),"
    "loop(indvars),gvn,"
    "instcombine<no-verify-fixpoint>,adce,simplifycfg)",
    "default<O3>",
};

std::string take(char* message) {
    std::string text = message ? message : "";
    LLVMDisposeMessage(message);
    return text;
}

void requireKnownCpu(const std::string& triple, const std::string& cpu) {
    if (pyre_llvm_knows_cpu(triple.c_str(), cpu.c_str()))
        return;
    const char* examples =
        triple.starts_with("x86_64") ? "x86-64-v3, skylake or znver4" : "neoverse-n1 or apple-m1";
    throw std::runtime_error("unknown processor '" + cpu + "'; use native, or a name such as " + examples);
}

MachineSpec specForScripts(const std::string& cpu, int level) {
    if (cpu == "native")
        return {"", take(LLVMGetHostCPUName()), take(LLVMGetHostCPUFeatures()), level, kPipelines[level]};
    if (!cpu.empty())
        requireKnownCpu(startNativeTarget(), cpu);
    return {"", cpu, "", level, kPipelines[level]};
}

} // namespace

void require(LLVMErrorRef error) {
    if (!error)
        return;
    char* message = LLVMGetErrorMessage(error);
    const std::string text = message;
    LLVMDisposeErrorMessage(message);
    throw std::runtime_error(text);
}

const std::string& startNativeTarget() {
    static const std::string triple = take(LLVMGetDefaultTargetTriple());
    if (!pyre_llvm_start())
        throw std::runtime_error("LLVM cannot make code for " + triple);
    return triple;
}

Machine::Machine(const MachineSpec& spec)
    : pipeline(spec.pipeline), schedule(spec.schedule), hoist(spec.hoist) {
    const std::string& triple = spec.triple.empty() ? startNativeTarget() : spec.triple;
    LLVMTargetRef target = nullptr;
    char* error = nullptr;
    if (LLVMGetTargetFromTriple(triple.c_str(), &target, &error))
        throw std::runtime_error("LLVM cannot make code for " + triple + ": " + take(error));
    constexpr LLVMCodeGenOptLevel kLevels[] = {LLVMCodeGenLevelNone, LLVMCodeGenLevelLess,
                                               LLVMCodeGenLevelDefault, LLVMCodeGenLevelAggressive};
    machine = LLVMCreateTargetMachine(target, triple.c_str(), spec.cpu.c_str(), spec.features.c_str(),
                                      kLevels[spec.level], LLVMRelocPIC, LLVMCodeModelSmall);
}

Machine::Machine(const std::string& cpu, int level) : Machine(specForScripts(cpu, level)) {}

Machine::~Machine() {
    LLVMDisposeTargetMachine(machine);
}

void Machine::prepare(Ir& ir) const {
    LLVMSetTarget(ir.module, take(LLVMGetTargetMachineTriple(machine)).c_str());
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetModuleDataLayout(ir.module, layout);
    LLVMDisposeTargetData(layout);
}

void Machine::optimise(Ir& ir) const {
    // Faulty IR would crash a pass, and the script with it.
    char* complaint = nullptr;
    const bool broken = LLVMVerifyModule(ir.module, LLVMReturnStatusAction, &complaint);
    if (const std::string text = take(complaint); broken)
        throw std::runtime_error("internal error in the generated code: " + text.substr(0, 2000));
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(ir.module, pipeline.c_str(), machine, options);
    LLVMDisposePassBuilderOptions(options);
    require(error);
}

std::string Machine::emit(Ir& ir, LLVMCodeGenFileType type) const {
    LLVMMemoryBufferRef buffer = pyre_llvm_emit(machine, ir.module, type, schedule, hoist);
    if (!buffer)
        throw std::runtime_error("LLVM cannot write this kind of file for its target");
    std::string bytes(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
    return bytes;
}

std::string textOf(const Ir& ir) {
    return take(LLVMPrintModuleToString(ir.module));
}

} // namespace pyre::codegen
