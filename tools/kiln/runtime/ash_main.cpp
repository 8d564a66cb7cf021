#include "stdlib/builtins.h"
#include "tools/kiln/runtime/image_loader.h"
#include "vm/failure_report.h"

#include <unistd.h>

namespace ash {

namespace {

int runProgram(int argc, char** argv, const NativeProgram& native) {
    try {
        Vm vm(standardBuiltins());
        vm.scriptArguments.assign(argv, argv + argc);
        for (Prototype* topLevel : loadImage(vm, native))
            if (vm.run(*topLevel).isFailed())
                return conclude(vm, Value::failed());
        return conclude(vm, Value::none());
    } catch (const BadImage& bad) {
        report({.message = "this program cannot start: " + bad.reason,
                .notes = "build it again, with a kiln and a libashrt.a of one release"});
    } catch (const std::bad_alloc&) {
        writeAll(STDERR_FILENO, "error: out of memory\n");
    }
    return kErrorStatus;
}

} // namespace

extern "C" int ash_main(int argc, char** argv, const NativeProgram* program) {
    return runAsScriptHost([&] { return runProgram(argc, argv, *program); });
}

} // namespace ash
