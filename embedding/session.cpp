#include "embedding/session.h"

#include "stdlib/builtins.h"

namespace ash {

Session::Session(Settings settings) : vm(standardBuiltins()), compiler(vm, settings.mode) {
    vm.scriptArguments = std::move(settings.arguments);
    const bool interprets = settings.jit == JitUse::Off;
    if (settings.tracedAs)
        trace.emplace(vm, *settings.tracedAs, interprets ? "interpreter" : "jit");
    if (!interprets)
        jit.emplace(vm, settings.jit == JitUse::Always ? Jit::Mode::Always : Jit::Mode::Auto,
                    settings.logsJit);
}

Value Session::run(const CompiledUnit& unit) {
    const Value result = ash::run(vm, unit);
    if (result.isFailed() && unit.entry->calls == 0)
        compiler.undoLatest();
    return result;
}

void Session::endTrace() {
    if (jit)
        jit->finishTrace();
    else if (ScriptTrace* script = ScriptTrace::active())
        traceInterpreted(*script, vm.program, "the JIT is off");
    trace.reset();
}

} // namespace ash
