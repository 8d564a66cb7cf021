#include "embedding/session.h"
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

bool hasScript(const Options& options) {
    return options.code || !options.operands.empty();
}

bool prompts(const Options& options) {
    return options.interactive || !hasScript(options);
}

Session::Settings settingsOf(const Options& options) {
    Session::Settings settings{prompts(options) ? Compiler::Mode::Interactive : Compiler::Mode::Script,
                               options.jit, options.jitLog, options.operands};
    if (options.code || !hasScript(options))
        settings.arguments.insert(settings.arguments.begin(), options.code ? "-e" : "ashvm");
    if (options.action == Options::Action::Run)
        settings.tracedAs = options.code ? "<code>" : hasScript(options) ? options.operands[0] : "the prompt";
    return settings;
}

int compileAndRun(Session& session, const Options& options) {
    Vm& vm = session.vm;
    CompiledUnit unit;
    try {
        unit = session.compiler.compile(sourceOf(options));
    } catch (const CompileError& error) {
        if (interruptedBySignal)
            return conclude(vm, vm.stop(Failure::Kind::Interrupted));
        report(error.diagnostic);
        return kErrorStatus;
    }
    if (options.action == Options::Action::Run)
        return conclude(vm, session.run(unit));
    if (options.action == Options::Action::Check)
        return 0;
    std::string listing = disassemble(vm.program);
    listing.pop_back();
    return concludeWithLine(vm, listing);
}

int actOn(Session& session, const Options& options) {
    Vm& vm = session.vm;
    if (const std::string problem = session.traceProblem(); !problem.empty())
        return conclude(vm, vm.raise(problem));
    if (options.action == Options::Action::Help)
        return concludeWithLine(vm, kUsage);
    if (options.action == Options::Action::Version)
        return concludeWithLine(vm, "ashvm " ASH_VERSION);
    if (options.action == Options::Action::PyreInfo)
        return showPyreInfo(vm, options.json);
    if (options.action == Options::Action::Test)
        return runTests(vm, options);

    const int status = hasScript(options) ? compileAndRun(session, options) : 0;
    return prompts(options) && !endsSession(vm.failure) ? runRepl(session) : status;
}

// Set if the script ends during a compilation, which goes on reading the Vm's code.
const Session* abandoned = nullptr;

// This is the last exit handler but the loader's own, which would wait for the plugin to finish loading.
void skipRestOfExit(int status, void*) {
    if (abandoned)
        _exit(status);
}

int act(const Options& options) {
    const auto endOrAbandon = [](Session* ended) {
        if (ended->jit && ended->jit->isCompiling())
            abandoned = ended;
        else
            delete ended;
    };
    const std::unique_ptr<Session, decltype(endOrAbandon)> session(new Session(settingsOf(options)));
    const int status = actOn(*session, options);
    session->endTrace();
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
