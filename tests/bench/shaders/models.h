// Users' kernels for the report, translated by the real front end and ready for a generator.
#pragma once

#include "runtime/ir/kernel.h"

#include <string>
#include <vector>

namespace bench {

using Kernels = std::vector<pyre::ir::Kernel>;

struct Model {
    std::string name;
    Kernels kernels;
};

// Each example that has a model.
std::vector<Model> exampleModels();

// The functions of the fuzzer's first so many programs that qualify as kernels.
Kernels fuzzersKernels(uint64_t programs);

// It keeps more numbers alive than the card has registers.
Kernels overfullKernel();

} // namespace bench
