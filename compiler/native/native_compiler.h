// The LLVM plugin, lib/ash/libash-native.so, as `kiln` and `ashvm` see it. This header needs no LLVM.
#pragma once

#include "vm/native_program.h"

#include <memory>

namespace ash {

struct BuildRequest {
    enum class Output { Objects, OneObject, Assembly, LlvmIr };

    std::vector<const Prototype*> functions; // Program::compiledFunctions()
    std::string image;                       // becomes NativeProgram::image
    Output output = Output::Objects;
    int level = 2;   // 0 to 3
    std::string cpu; // empty for any machine of this architecture, "native", or one of LLVM's names
    bool debugInfo = false;
};

struct BuildResult {
    std::vector<std::string> files; // their contents: several for Output::Objects, otherwise one
    std::string error;
};

// No member throws.
class NativeCompiler {
public:
    virtual ~NativeCompiler() = default;

    // Position-independent code that defines `main`, for linking with libashrt.a.
    virtual BuildResult build(const BuildRequest& request) = 0;
};

// Null, with the reason in `error`, if the plugin cannot be opened. It stays open until the process ends.
NativeCompiler* openNativeCompiler(std::string& error);

} // namespace ash
