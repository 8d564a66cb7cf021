// A Vm with the standard builtins, its compiler and its JIT: the way in, for ashvm and for libash.
#pragma once

#include "compiler/bytecode/compiler.h"
#include "compiler/native/jit.h"

#include <optional>

namespace ash {

class Session {
public:
    enum class JitUse { Auto, Off, Always };

    struct Settings {
        Compiler::Mode mode = Compiler::Mode::Script;
        JitUse jit = JitUse::Auto;
        bool logsJit = false;
        std::vector<std::string> arguments{}; // what argv() gives

        // The script's name in the trace that PYRE_TRACE asks for. A trace follows one script in a process.
        std::optional<std::string> tracedAs{};
    };

    explicit Session(Settings settings);

    // Runs the imports and then the entry, up to the first failure. At a prompt, a source whose import fails
    // is forgotten, so that the file can be mended and imported again.
    Value run(const CompiledUnit& unit);

    // Why the trace cannot be written, or empty.
    std::string traceProblem() const { return trace ? trace->problem() : ""; }

    // When the script has ended. If the JIT is still compiling after this, the destructor waits for it.
    void endTrace();

    Vm vm;
    Compiler compiler;
    std::optional<Jit> jit;

private:
    std::optional<ScriptTrace> trace;
};

} // namespace ash
