#include "tools/ashvm/options.h"

#include "vm/suggest.h"

namespace ash {

const char* const kUsage = R"(Usage: ashvm [OPTIONS] [FILE [ARGS]]

Runs an Ash script, or starts the prompt if there is none.

  FILE [ARGS]       run FILE; what follows it belongs to the script
  - [ARGS]          run the script on standard input
  -e CODE [ARGS]    run CODE
  -i                start the prompt afterwards, with the script's variables
  --                end the options
  --jit=auto|off|always
                    auto: compile hot code (the default); off; always: everything, for tests
  --jit-log         say on standard error what is compiled, and what falls back
  --check           report errors in each FILE, or in CODE, and run nothing
  --disassemble     print the bytecode, and run nothing
  --test [DIR...]   run each *_test.ash file in the folders, and sum up
  --pyre-info       show the devices and what Pyre has learned; add --json for JSON
  -h, --help        show this
  --version         show the version

Exit status: 0, or what exit() gives; 1 for an error; 2 for a wrong command line; 128 + N for signal N.
NO_COLOR=1 turns colour off. PYRE_TRACE=1 explains each compute call.)";

namespace {

using Action = Options::Action;

constexpr std::pair<std::string_view, Action> kActions[] = {
    {"--check", Action::Check},     {"--disassemble", Action::Disassemble},
    {"--test", Action::Test},       {"--pyre-info", Action::PyreInfo},
    {"--help", Action::Help},       {"-h", Action::Help},
    {"--version", Action::Version},
};

// Returns the mistake, if there is one.
std::string readAction(std::string_view word, Options& options) {
    Suggester suggester(word);
    for (const char* other : {"--json", "--jit-log"})
        suggester.consider(other);
    for (const auto& [name, action] : kActions) {
        suggester.consider(name);
        if (name != word)
            continue;
        if (options.action == Action::Run || action == Action::Help)
            options.action = action;
        const bool fits = options.action == action || options.action == Action::Help;
        return fits ? "" : std::string(word) + " cannot be combined with the option before it";
    }
    const std::string hint =
        suggester.best().empty() ? "" : "; did you mean " + std::string(suggester.best()) + "?";
    return "unknown option '" + std::string(word) + "'" + hint;
}

const char* readJitUse(std::string_view word, Options& options) {
    options.jit = word == "--jit=off"      ? Options::JitUse::Off
                  : word == "--jit=always" ? Options::JitUse::Always
                                           : Options::JitUse::Auto;
    return options.jit != Options::JitUse::Auto || word == "--jit=auto"
               ? ""
               : "write --jit=auto, --jit=off or --jit=always";
}

const char* conflictIn(const Options& options) {
    const bool hasScript = options.code || !options.operands.empty();
    const bool onlyCompiles = options.action == Action::Check || options.action == Action::Disassemble;
    if (options.action == Action::Help)
        return "";
    if (options.json && options.action != Action::PyreInfo)
        return "--json belongs to --pyre-info";
    if (options.interactive && options.action != Action::Run)
        return "-i belongs to running a script";
    if (options.action == Action::Test)
        return options.code ? "--test takes folders or files, and no -e" : "";
    if (onlyCompiles && !hasScript)
        return "--check and --disassemble need a FILE, - or -e CODE";
    if (!onlyCompiles && options.action != Action::Run && hasScript)
        return "--pyre-info and --version take no script";
    return "";
}

} // namespace

// By hand, since everything after the script's name belongs to the script, whatever it looks like.
Options parseOptions(int argc, char** argv) {
    Options options;
    int next = 1;
    while (next < argc && argv[next][0] == '-' && argv[next][1] != '\0' && options.mistake.empty()) {
        const std::string_view word = argv[next++];
        if (word == "--")
            break;
        if (word == "-i")
            options.interactive = true;
        else if (word == "--json")
            options.json = true;
        else if (word == "--jit-log")
            options.jitLog = true;
        else if (word == "--jit" || word.starts_with("--jit="))
            options.mistake = readJitUse(word, options);
        else if (word != "-e")
            options.mistake = readAction(word, options);
        else if (options.code || next == argc)
            options.mistake = options.code ? "-e may be given only once" : "-e needs the code to run";
        else
            options.code = argv[next++];
    }
    if (next < argc)
        options.operands.assign(argv + next, argv + argc);
    if (options.mistake.empty())
        options.mistake = conflictIn(options);
    return options;
}

} // namespace ash
