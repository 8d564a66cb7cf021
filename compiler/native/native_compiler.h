// The LLVM plugin, lib/ash/libash-native.so, as `kiln` and `ashvm` see it. This header needs no LLVM.
#pragma once

#include "compiler/native/analysis/distrust.h"
#include "compiler/native/analysis/host_inputs.h"
#include "compiler/native/analysis/loop_length.h"
#include "runtime/trace/line.h"
#include "vm/native_program.h"
#include "vm/native_runtime.h"

#include <memory>
#include <optional>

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

// Runs a loop from the start of its body, on the registers of an interpreted call. Gives the index of the
// instruction to go on with, or -1 for a failure at Vm::pc.
using NativeLoop = int32_t (*)(Vm* vm, Value* registers);

struct JitUnit {
    const Prototype* function;
    std::optional<uint32_t> loop; // the first instruction of its body, unless the unit is the whole function

    auto operator<=>(const JitUnit&) const = default;
};

struct JitRequest {
    std::vector<const Prototype*> functions; // of the whole program
    std::vector<JitUnit> units;
    Distrust distrust;
    uint32_t id = 0;                   // for ash_note_exit
    std::vector<NativeSymbol> symbols; // the same in each request
    bool traced = false; // the code then notes each line that it reaches; the lines of each file are counted
    LoopLengths loopLengths{};
    HostInputs hostInputs{};
};

struct JitResult {
    // For each unit a NativeFunction or a NativeLoop, or null if it is too large.
    std::vector<void*> code;
    std::string error;
    std::vector<const Prototype*> lowered{}; // the units' functions, and the callees that they took in
    size_t vectorLoops = 0;
};

// It owns the code that compile() makes. No member throws.
class NativeCompiler {
public:
    virtual ~NativeCompiler() = default;

    // Position-independent code that defines `main`, for linking with libashrt.a.
    virtual BuildResult build(const BuildRequest& request) = 0;

    // One call at a time, from any thread. It reads only what never changes in the functions.
    virtual JitResult compile(const JitRequest& request) = 0;

    // The stages of what compile() would make of a request's one unit, or none. `files` numbers the sources.
    virtual std::vector<pyre::CodeListing> explain(const JitRequest& request,
                                                   const std::vector<const SourceFile*>& files) = 0;
};

// What the plugin exports. It gives a new compiler, or null to a program of another version.
constexpr const char* kNativeCompilerSymbol = "ash_native_compiler";
using NativeCompilerFactory = NativeCompiler* (*)(const char* version);

// Null, with the reason in `error`, if the plugin cannot be opened. It stays open until the process ends.
std::unique_ptr<NativeCompiler> openNativeCompiler(std::string& error);

} // namespace ash
