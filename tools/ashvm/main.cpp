#include "compiler/bytecode/compiler.h"
#include "compiler/native/jit.h"
#include "stdlib/builtins.h"
#include "stdlib/compute/ending.h"
#include "stdlib/compute/pyre_library.h"
#include "stdlib/compute/ranks.h"
#include "tools/ashvm/options.h"
#include "tools/ashvm/repl.h"
#include "tools/ashvm/test_runner.h"
#include "vm/disassemble.h"
#include "vm/failure_report.h"
#include "vm/memory_limit.h"

#include <algorithm>
#include <unistd.h>

namespace ash {

namespace {

constexpr int kUsageStatus = 2;

int showPyreInfo(Vm& vm, bool json) {
    const PyreLibrary& pyre = pyreLibrary();
    if (!pyre.failure.empty())
        return conclude(vm, vm.raise(pyre.failure));
    char* text = nullptr;
    if (pyre.pyre_info(json ? PYRE_FORMAT_JSON : PYRE_FORMAT_TEXT, &text) != PYRE_OK)
        return conclude(vm, vm.raise(pyre.pyre_error_message()));
    const std::unique_ptr<char, void (*)(void*)> owner(text, pyre.pyre_free);
    return concludeWithLine(vm, text);
}

// Throws CompileError.
Source sourceOf(const Options& options) {
    if (options.code)
        return {"<code>", *options.code};
    return readSource(options.operands[0]);
}

int compileAndRun(Vm& vm, Compiler& compiler, const Options& options) {
    CompiledUnit unit;
    try {
        unit = compiler.compile(sourceOf(options));
    } catch (const CompileError& error) {
        if (interruptRequested)
            return conclude(vm, vm.stop(Failure::Kind::Interrupted));
        report(error.diagnostic);
        return kErrorStatus;
    }
    if (options.action == Options::Action::Run)
        return conclude(vm, run(vm, unit));
    if (options.action == Options::Action::Check)
        return 0;
    std::string listing = disassemble(vm.program);
    listing.pop_back();
    return concludeWithLine(vm, listing);
}

int actOn(Vm& vm, const Options& options) {
    if (options.action == Options::Action::Help)
        return concludeWithLine(vm, kUsage);
    if (options.action == Options::Action::Version)
        return concludeWithLine(vm, "ashvm " ASH_VERSION);
    if (options.action == Options::Action::PyreInfo)
        return showPyreInfo(vm, options.json);
    if (options.action == Options::Action::Test)
        return runTests(vm, options);

    const bool hasScript = options.code || !options.operands.empty();
    vm.scriptArguments = options.operands;
    if (options.code || !hasScript)
        vm.scriptArguments.insert(vm.scriptArguments.begin(), options.code ? "-e" : "ashvm");
    const bool prompts = options.interactive || !hasScript;
    Compiler compiler(vm, prompts ? Compiler::Mode::Interactive : Compiler::Mode::Script);
    const int status = hasScript ? compileAndRun(vm, compiler, options) : 0;
    return prompts && !endsSession(vm.failure) ? runRepl(vm, compiler) : status;
}

// Set if the script ends during a compilation, which goes on reading the Vm's code.
const Vm* abandoned = nullptr;

// This is the last exit handler but the loader's own, which would wait for the plugin to finish loading.
void skipRestOfExit(int status, void*) {
    if (abandoned)
        _exit(status);
}

int act(const Options& options) {
    auto vm = std::make_unique<Vm>(standardBuiltins());
    const bool interprets = options.jit == Options::JitUse::Off;
    std::optional<ScriptTrace> trace;
    if (options.action == Options::Action::Run) {
        const std::string name = options.code               ? "<code>"
                                 : options.operands.empty() ? "the prompt"
                                                            : options.operands[0];
        if (!trace.emplace(*vm, name, interprets ? "interpreter" : "jit").problem().empty())
            return conclude(*vm, vm->raise(trace->problem()));
    }
    if (interprets) {
        const int status = actOn(*vm, options);
        if (ScriptTrace* script = ScriptTrace::active())
            traceInterpreted(*script, vm->program, "the JIT is off");
        return status;
    }
    Jit jit(*vm, options.jit == Options::JitUse::Always ? Jit::Mode::Always : Jit::Mode::Auto,
            options.jitLog);
    const auto abandonIfBusy = [&](Jit* running) {
        abandoned = running->isCompiling() ? vm.release() : nullptr;
    };
    const std::unique_ptr<Jit, decltype(abandonIfBusy)> onAnyReturn(&jit, abandonIfBusy);
    const int status = actOn(*vm, options);
    jit.finishTrace();
    return status;
}

// Without a run there are no script arguments, so every operand is a file.
int actOnEachFile(Options options) {
    int status = 0;
    for (const std::string& file : std::vector(options.operands)) {
        options.operands = {file};
        status = std::max(status, act(options));
    }
    return status;
}

int runCommand(int argc, char** argv) {
    try {
        const Options options = parseOptions(argc, argv);
        if (!options.mistake.empty()) {
            writeAll(STDERR_FILENO, "ashvm: " + options.mistake + "\nTry 'ashvm --help'.\n");
            return kUsageStatus;
        }
        const bool onlyCompiles =
            options.action == Options::Action::Check || options.action == Options::Action::Disassemble;
        return onlyCompiles && !options.code ? actOnEachFile(options) : act(options);
    } catch (const std::bad_alloc&) {
        reportOutOfMemory();
        return kErrorStatus;
    }
}

} // namespace

} // namespace ash

int main(int argc, char** argv) {
    on_exit(ash::skipRestOfExit, nullptr);
    if (const std::optional<int> status = ash::joinRanks())
        return *status;
    return ash::runAsScriptHost([&] { return ash::endScript(ash::runCommand(argc, argv)); });
}
