// The command line of `pyre`.
#include "tools/pyre/commands.h"

#include "runtime/support/text.h"

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>

namespace pyre {

namespace {

constexpr int kUsageStatus = 2;
constexpr int kDashboardPort = 1198;
constexpr int kMostWork = 40; // as a power of two

struct Level {
    int step, repeats;
    double maxProbe;
};

const std::map<std::string, Level> kLevels{
    {"quick", {3, 1, 0.25}}, {"normal", {2, 2, 1}}, {"deep", {1, 3, 3}}};

// CLI11's own ranges let NaN through, and read a leading zero as octal.
CLI::Validator within(double least, double most, bool whole = true) {
    const std::string range = text("{} from {} to {}", whole ? "a whole number" : "a number", least, most);
    const auto check = [=](std::string& word) {
        const std::optional<double> value = parseNumber<double>(word);
        if (!value || !(*value >= least && *value <= most) || (whole && *value != std::floor(*value)))
            return text("'{}' is not {}", word, range);
        word = whole ? text("{:.0f}", *value) : word;
        return std::string();
    };
    return {check, text("{}..{}", least, most)};
}

CLI::Validator named() {
    return {[](const std::string& path) { return path.empty() ? "a file's name cannot be empty" : ""; }, ""};
}

Op parseOp(std::string_view name, bool withKernels = false) {
    if (const std::optional<Op> op = opNamed(name))
        return *op;
    throw CLI::ValidationError(text("'{}' is not an operation; there are matmul, chaos{}", name,
                                    withKernels ? ", mc and kernel" : " and mc"));
}

class CommandLine {
public:
    explicit CommandLine(Console& console) : console(console) {
        app.set_version_flag("--version", "pyre " PYRE_VERSION);
        app.add_flag("--json")->description("Print one JSON object a line");
        app.add_flag("--progress", console.progressEvents, "With --json, print progress events too");
        app.require_subcommand(0, 1);
        app.fallthrough();
        app.footer("Environment: PYRE_TARGETS, PYRE_THREADS, PYRE_ISA, PYRE_PROFILE, PYRE_TRACE, PYRE_MPI.\n"
                   "Every command takes --json.");

        command("help", "Show the commands, or one command's options", [this] {
            return help();
        }).add_option("command", topic, "The command to explain");
        command("info", "Show the devices, the profile's path and what was learned",
                [this] { return showInfo(this->console); });
        addPlan();
        addScope(command("check", "Run every target on fresh sizes, and score the picks",
                         [this] { return check(this->console, scope); }),
                 "Stop growing a target's sizes near this time (0.25)");
        addTrain();
        addVerify();
        addScope(command("bench", "Measure each operation on each target",
                         [this] {
                             scope.maxWork =
                                 commandNamed("bench").count("--max-work") ? scope.maxWork : kMostWork;
                             return bench(this->console, scope);
                         }),
                 "Stop growing a target's sizes near this time (0.25)");
        command("forget", "Remove the profile and the compiled kernels",
                [this] { return forget(this->console); });
        addReport();
        addDashboard();
    }

    int run(int argc, char** argv) {
        try {
            if (argc > 1 && argv[1][0] != '-')
                commandNamed(argv[1]);
            app.parse(argc, argv);
            if (!action)
                throw CLI::ValidationError("a command is needed; there are " + commandNames());
            return action();
        } catch (const CLI::CallForVersion& version) {
            console.result("version", JsonObject().string("version", PYRE_VERSION), version.what());
        } catch (const CLI::CallForHelp&) {
            showHelp(app.help());
        } catch (const CLI::Error& error) {
            const std::vector<CLI::App*> chosen = app.get_subcommands();
            console.error(text("{}\nSee: pyre help{}", error.what(),
                               chosen.empty() ? "" : " " + chosen[0]->get_name()));
            return kUsageStatus;
        }
        return 0;
    }

private:
    CLI::App& command(const char* name, const char* description, const std::function<int()>& work) {
        return *app.add_subcommand(name, description)->callback([this, work] { action = work; });
    }

    std::string commandNames() {
        std::vector<std::string> names;
        for (const CLI::App* known : app.get_subcommands({}))
            names.push_back(known->get_name());
        return join(names, ", ");
    }

    CLI::App& commandNamed(const std::string& name) {
        for (CLI::App* known : app.get_subcommands({})) {
            if (known->get_name() == name)
                return *known;
        }
        throw CLI::ValidationError(text("'{}' is not a command; there are {}", name, commandNames()));
    }

    void showHelp(std::string words) {
        words.erase(words.find_last_not_of('\n') + 1);
        console.result("help", JsonObject().string("text", words), words);
    }

    int help() {
        const std::string name = topic;
        app.clear(); // or the help would be that of `help` itself
        showHelp(name.empty() ? app.help() : commandNamed(name).help("pyre"));
        return 0;
    }

    void addScope(CLI::App& to, const char* probeHelp) {
        const bool withKernels = to.get_name() == "verify" || to.get_name() == "bench";
        to.add_option_function<std::string>(
              "--ops",
              [this, withKernels](const std::string& list) {
                  scope.ops.clear();
                  scope.kernels = false;
                  for (const std::string_view name : split(list, ',')) {
                      if (withKernels && name == nameOf(Op::Kernel))
                          scope.kernels = true;
                      else if (std::count(scope.ops.begin(), scope.ops.end(), parseOp(name, withKernels)) ==
                               0)
                          scope.ops.push_back(parseOp(name));
                  }
              },
              withKernels ? "Only these of matmul, chaos, mc, kernel" : "Only these of matmul, chaos, mc")
            ->type_name("LIST");
        to.add_option_function<std::string>(
              "--targets",
              [this](const std::string& list) {
                  const std::optional<TargetFilter> filter = TargetFilter::parse(list);
                  if (!filter)
                      throw CLI::ValidationError(
                          text("--targets is '{}', but it takes {}", list, TargetFilter::kValid));
                  scope.targets = *filter;
                  // Naming a software device makes it a candidate, but PYRE_TARGETS has the last word.
                  const char* candidates = std::getenv("PYRE_TARGETS");
                  setenv("PYRE_TARGETS", list.c_str(), !candidates || !*candidates);
              },
              "Only these kinds or ids, such as cpu,cuda:1")
            ->type_name("LIST");
        to.add_option("--max-work", scope.maxWork, "The largest work, as a power of two (34; 40 for bench)")
            ->transform(within(12, kMostWork));
        to.add_option("--max-mem", scope.maxMemory, "The largest probe, in MB (1024)")
            ->transform(within(1, 1e7));
        if (probeHelp)
            to.add_option("--max-probe", scope.maxProbe, probeHelp)
                ->transform(within(1e-4, 3600, false))
                ->type_name("SECONDS");
    }

    void addPlan() {
        CLI::App& plan =
            command("plan", "Show each target's prediction and the pick, without running the call", [this] {
                const Op op = parseOp(planOp);
                const size_t count = planSizes.size();
                if (op == Op::Matmul ? count != 1 && count != 3 : count != (op == Op::Chaos ? 2 : 1))
                    throw CLI::ValidationError(
                        "plan takes matmul N, matmul M K N, chaos N ITERATIONS or mc ITERATIONS");
                if (op != Op::Chaos && std::count(planSizes.begin(), planSizes.end(), 0) > 0)
                    throw CLI::ValidationError(text("a size of {} must be at least 1", planOp));
                return showPlan(console, op, planSizes);
            });
        plan.add_option("op", planOp, "matmul, chaos or mc")->required();
        plan.add_option("sizes", planSizes, "matmul N, matmul M K N, chaos N ITERATIONS or mc ITERATIONS")
            ->transform(within(0, 0x1p53));
    }

    void addTrain() {
        CLI::App& to =
            command("train", "Probe each target, and keep what is learned if it scores no worse", [this] {
                const CLI::App& given = commandNamed("train");
                const Level& level = kLevels.at(training.level);
                training.step = given.count("--step") ? training.step : level.step;
                training.repeats = given.count("--repeats") ? training.repeats : level.repeats;
                scope.maxProbe = given.count("--max-probe") ? scope.maxProbe : level.maxProbe;
                return train(console, scope, training);
            });
        to.add_option("--level", training.level,
                      "Presets: step 3, 2, 1; repeats 1, 2, 3; longest probe 0.25, 1, 3 s (normal)")
            ->check(CLI::IsMember({"quick", "normal", "deep"}));
        to.add_option("--step", training.step, "Powers of two between probes")->transform(within(1, 12));
        to.add_option("--repeats", training.repeats, "Runs of each probe")->transform(within(1, 50));
        addScope(to, "Stop growing once a probe would take this long");
        to.add_flag("--reset", training.reset,
                    "Start from nothing, and forget the old profile once the new one is saved");
        to.add_flag("--quiet", console.quiet, "Print only the summary");
        CLI::Option* unscored =
            to.add_flag("--no-verify", training.noVerify, "Keep the new profile without scoring it");
        to.add_option("--gpu-load", scope.gpuLoad, "A GPU's duty cycle, in percent (100)")
            ->transform(within(1, 100));
        to.add_option("--cpu-load", scope.cpuLoad,
                      "The CPU's duty cycle and share of threads, in percent (100)")
            ->transform(within(1, 100));
        to.add_option("--pause", scope.pause, "Extra rest after each probe")
            ->transform(within(0, 3.6e6))
            ->type_name("MS");
        to.add_flag("--auto", training.automatic, "Practise in rounds, where the picks are weakest")
            ->excludes(unscored);
        to.add_option("--rounds", training.rounds, "The most rounds of --auto (6)")
            ->transform(within(1, 1000));
        to.add_flag("--forever", training.forever, "As --auto, until it is stopped")->excludes(unscored);
        to.add_option("--round-pause", training.roundPause, "Rest between the rounds of --forever (20)")
            ->transform(within(0, 86400, false))
            ->type_name("SECONDS");
    }

    void addVerify() {
        CLI::App& to =
            command("verify", "Compare each operation, target and edge size with the reference, bit for bit",
                    [this] { return verify(console, scope, verifying); });
        addScope(to, nullptr);
        to.add_option("--case", verifying.only, "Only the case of this name; verify.json then stays as it is")
            ->type_name("NAME");
        to.add_option("--html", verifying.page, "Write the matrix as a page too")
            ->check(named())
            ->type_name("FILE");
    }

    void addReport() {
        CLI::App& to =
            command("report", "Turn traces (PYRE_TRACE=FILE.jsonl) into a page that explains the run",
                    [this] { return report(console, reporting); });
        to.add_option("traces", reporting.traces, "One, or several to compare")
            ->required()
            ->type_name("TRACE");
        to.add_option("-o,--output", reporting.page,
                      "The page (the first trace's name with .html, in this folder)")
            ->check(named())
            ->type_name("FILE.html");
        to.add_option("--chrome", reporting.chrome,
                      "Write Trace Event JSON for Perfetto; without -o, only that")
            ->check(named())
            ->type_name("FILE.json");
        to.add_flag("--strict", reporting.strict, "Fail on a cut-off or damaged line, rather than skip it");
    }

    void addDashboard() {
        CLI::App& to = command("dashboard", "Show what is learned, and train, in a browser",
                               [this] { return dashboard(console, port, !noOpen); });
        to.add_option("--port", port, "On 127.0.0.1; 0 takes any free one (1198)")
            ->transform(within(0, 65535));
        to.add_flag("--no-open", noOpen, "Only print the link");
    }

    Console& console;
    CLI::App app{"Shows, checks and trains where Pyre runs heavy math.", "pyre"};
    std::function<int()> action;
    std::string topic, planOp;
    std::vector<uint64_t> planSizes;
    Scope scope;
    TrainOptions training;
    VerifyOptions verifying;
    ReportOptions reporting;
    int port = kDashboardPort;
    bool noOpen = false;
};

int run(Console& console, int argc, char** argv) try {
    return CommandLine(console).run(argc, argv);
} catch (const Stopped&) {
    console.result("stopped", JsonObject().integer("signal", stopSignal()), "Stopped.");
    return 128 + stopSignal();
} catch (const std::bad_alloc&) {
    console.error("out of memory; --max-mem limits the size of a probe");
    return 1;
} catch (const std::exception& error) {
    console.error(error.what());
    return 1;
}

} // namespace

} // namespace pyre

int main(int argc, char** argv) {
    pyre::Console console;
    // Read here, so that even a wrong command line is answered in JSON.
    console.json = std::find(argv + 1, argv + argc, std::string_view("--json")) != argv + argc;
    const int status = pyre::run(console, argc, argv);
    console.clearProgress();
    if (console.sound())
        return status;
    std::fputs("pyre: cannot write to standard output\n", stderr);
    return 1;
}
