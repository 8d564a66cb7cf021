// Code for the CPU. Failures are thrown as std::runtime_error.
#pragma once

#include "runtime/backend/codegen.h"

namespace pyre::codegen {

// `target` is "cpu " and an instruction set.
GeneratedCode generateVectorCode(const ir::Kernel& kernel, const std::string& target, bool withStages);

LinkedCode linkVectorCode(std::string_view bytes);

} // namespace pyre::codegen
