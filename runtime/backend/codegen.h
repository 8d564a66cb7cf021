// Code generators turn kernel IR into what a device loads. They are optional plugins beside the backends':
// lib/pyre/libpyre-llvm.so for the CPU and CUDA, and lib/pyre/libpyre-glsl.so for Vulkan.
#pragma once

#include "runtime/ir/print.h"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pyre {

// What a device wants made. Devices with equal targets can load the same code, so this keys the disk cache.
struct CodeTarget {
    std::string plugin; // "llvm" or "glsl"; empty if the device runs no kernels
    std::string name;   // all else that the code depends on, such as "cpu avx512" or "ptx sm_90"
};

// One step on the way, for people to read.
struct Stage {
    std::string name; // "llvm", "llvm-optimised", "assembly", "ptx" or "glsl"
    ir::Listing listing;
};

struct GeneratedCode {
    std::string bytes;
    std::string failure; // why there are none
    std::vector<Stage> stages;
};

// CPU code in memory, which goes with the last copy of `owner`.
struct LinkedCode {
    void* entry = nullptr;
    std::shared_ptr<void> owner;
    std::string failure;
};

// Safe from many threads. No member throws anything but std::bad_alloc.
class CodeGenerator {
public:
    // The kernel is valid and expanded. Stages cost time, and are only made if asked for.
    virtual GeneratedCode generate(const ir::Kernel& kernel, const std::string& target, bool withStages) = 0;

    // Of bytes that were generated for the CPU, perhaps by an earlier process.
    virtual LinkedCode link(std::string_view /*bytes*/) { return {nullptr, nullptr, "it makes no CPU code"}; }

protected:
    ~CodeGenerator() = default;
};

// The plugin's one export. It gives null if it was built for another kBackendVersion.
constexpr const char* kGeneratorSymbol = "pyre_code_generator";
using GeneratorFunction = CodeGenerator* (*)(uint32_t version);

} // namespace pyre
