// The steps from an empty module to a kernel's bytes, and the listing of each.
#pragma once

#include "backends/codegen/llvm/setup/machine.h"
#include "runtime/backend/codegen.h"

#include <functional>

namespace pyre::codegen {

// Carries the script's places through LLVM, as debug locations. It does nothing unless stages are wanted.
class Places {
public:
    Places(Ir& code, bool wanted) : code(code), wanted(wanted) {}

    // For what is added from now on to the function that the builder stands in.
    void mark(ir::Place place);

private:
    Ir& code;
    bool wanted;
    std::map<Ssa, LLVMMetadataRef> scopes;
};

// Of a module that was filled with its Places. It is optimised on the way.
std::vector<Stage> stagesOf(const Machine& machine, Ir& code, const std::string& assemblyName);

using Lowering = std::function<void(Ir& code, Places& places)>;

// `lower` fills a module, and is called for a second one if stages are wanted. The last of those is named
// `assemblyName`. Throws std::runtime_error.
GeneratedCode compile(const Machine& machine, LLVMCodeGenFileType output, const Lowering& lower,
                      bool withStages, const std::string& assemblyName);

} // namespace pyre::codegen
