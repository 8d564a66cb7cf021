#include "stdlib/builtins.h"
#include "stdlib/compute/ending.h"
#include "stdlib/compute/ranks.h"
#include "tools/kiln/runtime/image_loader.h"
#include "vm/failure_report.h"
#include "vm/memory_limit.h"
#include "vm/script_trace.h"

namespace ash {

namespace {

// Each was compiled by kiln, which left only its bytecode behind.
void describeFunctions(ScriptTrace& script, const Program& program) {
    size_t number = 0;
    for (const Prototype* function : program.compiledFunctions())
        script.describe({"kiln:" + std::to_string(++number), "function", *function, function->code});
}

int runProgram(int argc, char** argv, const NativeProgram& native) {
    try {
        Vm vm(standardBuiltins());
        vm.scriptArguments.assign(argv, argv + argc);
        const std::vector<Prototype*> topLevels = loadImage(vm, native);
        const ScriptTrace trace(vm, topLevels.empty() ? "" : topLevels.back()->file->name, "executable");
        if (!trace.problem().empty())
            return conclude(vm, vm.raise(trace.problem()));
        if (ScriptTrace* script = ScriptTrace::active())
            describeFunctions(*script, vm.program);
        for (Prototype* topLevel : topLevels)
            if (vm.run(*topLevel).isFailed())
                return conclude(vm, Value::failed());
        return conclude(vm, Value::none());
    } catch (const BadImage& bad) {
        report({.message = "this program cannot start: " + bad.reason,
                .notes = "build it again, with a kiln and a libashrt.a of one release"});
    } catch (const std::bad_alloc&) {
        reportOutOfMemory();
    }
    return kErrorStatus;
}

} // namespace

extern "C" int ash_main(int argc, char** argv, const NativeProgram* program) {
    if (const std::optional<int> status = joinRanks())
        return *status;
    const auto run = [&] { return endScript(runProgram(argc, argv, *program)); };
    return runAsScriptHost(std::cref(run)); // a copy would take memory, with nobody to catch the lack of it
}

} // namespace ash
