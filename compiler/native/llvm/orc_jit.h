#pragma once

#include "backends/codegen/llvm/setup/linker.h"
#include "backends/codegen/llvm/setup/machine.h"
#include "compiler/native/native_compiler.h"

namespace ash {

// Compiles for this processor, and links into this process through ORC. Throws std::exception.
// It must outlive its code.
class OrcJit {
public:
    explicit OrcJit(std::span<const NativeSymbol> symbols);

    // As in NativeCompiler.
    JitResult compile(const JitRequest& request);
    std::vector<pyre::CodeListing> explain(const JitRequest& request,
                                           const std::vector<const SourceFile*>& files) const;

private:
    pyre::codegen::Machine machine{"native", 2};
    pyre::codegen::Linker linker;
};

} // namespace ash
