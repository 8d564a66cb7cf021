#include "compiler/syntax/compile_error.h"
#include "stdlib/builtins.h"
#include "tools/kiln/build.h"
#include "tools/kiln/build_error.h"
#include "tools/kiln/interruption.h"
#include "vm/failure_report.h"
#include "vm/memory_limit.h"

#include <system_error>
#include <unistd.h>

namespace kiln {

namespace {

constexpr int kUsageStatus = 2;

int act(const Options& options) {
    ash::Vm vm(ash::standardBuiltins());
    try {
        if (options.answer.empty())
            build(vm, options);
        else
            print(options.answer);
        return 0;
    } catch (const Interrupted& interrupted) {
        return 128 + interrupted.signal;
    } catch (const ash::CompileError& error) {
        ash::report(error.diagnostic);
    } catch (const BuildError& error) {
        ash::report({.message = error.message, .notes = error.notes});
    } catch (const std::system_error& error) {
        ash::report({error.what()});
    }
    return ash::kErrorStatus;
}

int runCommand(int argc, char** argv) {
    handleInterruptions();
    try {
        const Options options = parseOptions(argc, argv);
        if (options.mistake.empty())
            return act(options);
        ash::writeAll(STDERR_FILENO, "kiln: " + options.mistake + "\nTry 'kiln --help'.\n");
        return kUsageStatus;
    } catch (const std::bad_alloc&) {
        ash::reportOutOfMemory();
        return ash::kErrorStatus;
    }
}

} // namespace

} // namespace kiln

// The front end needs the deep stack that a script's host has.
int main(int argc, char** argv) {
    return ash::runAsScriptHost([&] { return kiln::runCommand(argc, argv); });
}
