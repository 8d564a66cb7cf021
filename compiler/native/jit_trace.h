// What the JIT tells a trace. Listings are made once the script has ended, by compiling each unit again, so
// that they take no time from the run that is being explained.
#pragma once

#include "compiler/native/native_compiler.h"
#include "vm/script_trace.h"

namespace ash {

class JitTrace {
public:
    explicit JitTrace(ScriptTrace& script) : script(script) {}

    // A request has been compiled, from `began` on for so long, in the trace's nanoseconds.
    void noteCompiled(const JitRequest& request, const JitResult& result, uint64_t began, uint64_t length);

    // At the script's end, while nothing is being compiled. `cold` is why a function was never asked for.
    void finish(NativeCompiler* compiler, const std::vector<const Prototype*>& functions,
                const std::string& cold);

private:
    ScriptTrace& script;
    std::map<JitUnit, Distrust> compiled; // each with what its latest code could not guess
    std::set<const Prototype*> native, tooLarge;
    std::string failure;
};

// For an engine without a JIT: every function stays interpreted, for this reason.
void traceInterpreted(ScriptTrace& script, const Program& program, const std::string& reason);

} // namespace ash
