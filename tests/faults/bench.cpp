#include "bench.h"

#include <cstring>
#include <utility>

namespace faults {

namespace {

namespace fs = std::filesystem;

constexpr const char* kEpilogue = R"(
local result = none;
attempt { result = work(); } handle (error) { say_error(error); result = work(); }
say exact(result);
)";

// Each has to outlive any fault.
constexpr const char* kOtherDevice = "device 1 0.5 0 another machine\n";
constexpr const char* kOtherCall = "{\"version\":1,\"note\":\"an earlier call\"}\n";

bool holds(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

// Pyre's files differ from run to run.
std::string judgeMemory(const std::string& name, const std::string& contents) {
    if (name == "pyre.lock")
        return "";
    if (name.starts_with("pyre-code/"))
        return holds(name, ".") ? "is a draft that was left behind" : "";
    if (name != "profile" && name != "profile.kernels" && name != "recent.jsonl")
        return "was left behind";
    if (!contents.ends_with('\n'))
        return "is cut short";
    return holds(contents, name == "recent.jsonl" ? kOtherCall : kOtherDevice) ? "" : "has lost what it held";
}

} // namespace

std::string Fault::text() const {
    std::string words = spaceKiB != 0 ? "ulimit -v " + std::to_string(spaceKiB) : "";
    for (const std::string& setting : environment)
        words += (words.empty() ? "" : " ") + setting;
    return words;
}

Bench::Bench(Scenario chosen) : scenario(std::move(chosen)), folder(outside.path() / "work") {
    const fs::path scripts = test::sourceDir() / "tests/faults/scripts";
    before = {{"main.ash", test::readFile(scripts / scenario.script) + kEpilogue},
              {"helper.ash", test::readFile(scripts / "helper.ash")},
              {"memory/profile", std::string("pyre-profile 1\n") + kOtherDevice},
              {"memory/profile.kernels", std::string("pyre-profile 1\n") + kOtherDevice},
              {"memory/recent.jsonl", kOtherCall}};
    const test::Outcome outcome = run({});
    if (outcome.status != 0 || outcome.out.empty())
        throw std::runtime_error(scenario.name + " fails without a fault: " + outcome.err);
    answer = outcome.out;
    after = files();
    for (const auto& [name, contents] : after) {
        if (name.starts_with("old"))
            before[name] = "what the file held before\n";
        else if (name.starts_with("memory/") && scenario.remembers)
            before[name] = contents;
    }
}

test::Outcome Bench::run(const Fault& fault) const {
    fs::remove_all(folder);
    for (const auto& [name, contents] : before) {
        const fs::path file = outside.write("work/" + name, contents);
        fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
        fs::permissions(file.parent_path(), fs::perms::owner_all);
    }
    test::Command command{{test::program("ashvm"), "--jit=" + scenario.jit, "main.ash"},
                          {"PYRE_PROFILE=memory/profile", "PYRE_TARGETS=cpu", "PYRE_THREADS=2", "PYRE_TRACE",
                           "PYRE_KERNELS", "ASH_GC_STRESS", std::string("LD_PRELOAD=") + FAULT_SHIM,
                           "FAULT_TALLY=" + outside.write("tally", std::string(8, '\0'))},
                          "",
                          folder};
    for (const std::vector<std::string>* more : {&scenario.environment, &fault.environment})
        command.environment.insert(command.environment.end(), more->begin(), more->end());
    if (fault.spaceKiB != 0)
        command.arguments.insert(command.arguments.begin(), {"sh", "-c", R"(ulimit -v "$0" && exec "$@")",
                                                             std::to_string(fault.spaceKiB)});
    return test::run(command);
}

Bench::Files Bench::files() const {
    Files found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
        if (entry.is_regular_file())
            found[entry.path().lexically_relative(folder)] = test::readFile(entry.path());
    return found;
}

uint64_t Bench::count(const std::string& kind) {
    run({{"FAULT_KIND=" + kind}});
    uint64_t calls = 0;
    std::memcpy(&calls, test::readFile(outside.path() / "tally").data(), sizeof calls);
    return calls;
}

std::string Bench::judgeFile(const std::string& name, const std::string& contents, bool hasFinished) const {
    if (name.starts_with("memory/"))
        return judgeMemory(name.substr(name.find('/') + 1), contents);
    if (name.starts_with("log")) // which grows piece by piece
        return "";
    if (!after.contains(name))
        return "was left behind";
    const bool isOld = !hasFinished && before.contains(name) && before.at(name) == contents;
    return isOld || after.at(name) == contents ? "" : "holds neither its old contents nor its new";
}

std::string Bench::attempt(const Fault& fault) {
    const test::Outcome outcome = run(fault);
    const bool hasFinished = outcome.status == 0;
    ++(hasFinished ? finished : stopped);
    if (hasFinished && outcome.out != answer)
        return "the answer changed to " + outcome.out + outcome.err;
    if (!hasFinished && (outcome.status != 1 || !holds(outcome.err, "error: ")))
        return "it ended with status " + std::to_string(outcome.status) + ": " + outcome.err;
    const Files found = files();
    for (const auto& [name, contents] : found)
        if (const std::string wrong = judgeFile(name, contents, hasFinished); !wrong.empty())
            return std::string(name).append(" ").append(wrong);
    for (const auto& [name, contents] : hasFinished ? after : before)
        if (!found.contains(name) && (before.contains(name) || !name.starts_with("memory/")))
            return name + " is missing";
    return "";
}

} // namespace faults
