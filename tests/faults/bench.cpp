#include "bench.h"

#include <fcntl.h>
#include <stdexcept>
#include <sys/mman.h>
#include <unistd.h>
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
    const bool isProfile = name == "profile" || name == "profile.kernels";
    if (!isProfile && !name.ends_with(".jsonl") && !name.ends_with(".json"))
        return "was left behind";
    if (!contents.ends_with(isProfile ? "\n" : "}\n"))
        return "is cut short";
    return name.ends_with(".json") || holds(contents, isProfile ? kOtherDevice : kOtherCall)
               ? ""
               : "has lost what it held";
}

std::shared_ptr<Tally> mapTally(const std::string& path) {
    fs::resize_file(path, sizeof(Tally));
    const int file = open(path.c_str(), O_RDWR);
    void* mapped = mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (mapped == MAP_FAILED)
        throw std::runtime_error("cannot map " + path);
    return {static_cast<Tally*>(mapped), [](Tally* tally) { munmap(tally, sizeof *tally); }};
}

} // namespace

std::string Fault::text() const {
    std::string words = spaceKiB != 0 ? "ulimit -v " + std::to_string(spaceKiB) : "";
    for (const std::string& setting : environment)
        words += (words.empty() ? "" : " ") + setting;
    return words;
}

Bench::Bench(Scenario chosen, const std::string& kind)
    : scenario(std::move(chosen)), kind(kind), folder(outside.path() / "work"),
      tally(mapTally(outside.write("tally", ""))) {
    prepare();
    test::Outcome outcome = run({});
    for (const auto& [name, contents] : files()) {
        if (name.starts_with("old"))
            before[name] = "what the file held before\n";
        else if (name.starts_with("memory/") && scenario.remembers)
            before[name] = contents;
    }
    outcome = run({});
    if (outcome.status != (scenario.outdated ? 1 : 0) || tally->inspected == 0)
        throw std::runtime_error(scenario.name + " fails without a fault: " + outcome.err);
    answer = outcome.out;
    after = files();
    usualCalls = tally->calls;
    descriptors = tally->descriptors;
    if (const std::string leak = judgeLeaks(); !leak.empty())
        throw std::runtime_error(scenario.name + ", without a fault: " + leak);
}

// Leading words with a = are settings.
test::Command Bench::commandOf(std::vector<std::string> words) const {
    test::Command command{{},
                          {"PYRE_PROFILE=memory/profile", "PYRE_TARGETS=cpu", "PYRE_THREADS=2", "PYRE_TRACE",
                           "PYRE_KERNELS", "ASH_GC_STRESS", "OMP_WAIT_POLICY=passive"},
                          scenario.input,
                          folder};
    for (; holds(words.front(), "="); words.erase(words.begin()))
        command.environment.push_back(words.front());
    if (!holds(words.front(), "/"))
        words.front() = test::program(words.front());
    command.arguments = std::move(words);
    return command;
}

void Bench::prepare() {
    const fs::path scripts = test::sourceDir() / "tests/faults/scripts";
    const std::string heading = scenario.outdated ? "pyre-profile 999\n" : "pyre-profile 1\n";
    before = {{"main.ash", test::readFile(scripts / scenario.script) + kEpilogue},
              {"helper.ash", test::readFile(scripts / "helper.ash")},
              {"memory/profile", heading + kOtherDevice},
              {"memory/profile.kernels", std::string("pyre-profile 1\n") + kOtherDevice},
              {"memory/recent.jsonl", kOtherCall},
              {"memory/history.jsonl", kOtherCall}};
    if (scenario.preparation.empty())
        return;
    layOut();
    if (const test::Outcome outcome = test::run(commandOf(scenario.preparation)); outcome.status != 0)
        throw std::runtime_error(scenario.name + " cannot be prepared: " + outcome.err);
}

void Bench::layOut() const {
    fs::remove_all(folder);
    for (const auto& [name, contents] : before) {
        const fs::path file = outside.write("work/" + name, contents);
        fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
        fs::permissions(file.parent_path(), fs::perms::owner_all);
    }
}

test::Outcome Bench::run(const Fault& fault) const {
    layOut();
    tally->calls = tally->inspected = tally->descriptors = tally->lostBlocks = 0;
    test::Command command = commandOf(scenario.command);
    const std::vector<std::string> shim{std::string("LD_PRELOAD=") + FAULT_SHIM,
                                        "FAULT_TALLY=" + (outside.path() / "tally").string(),
                                        kind == "space" ? "FAULT_KIND" : "FAULT_KIND=" + kind};
    for (const std::vector<std::string>* more : {&shim, &scenario.environment, &fault.environment})
        command.environment.insert(command.environment.end(), more->begin(), more->end());
    // The shim hands itself to no child, so the shell does that.
    if (fault.spaceKiB != 0)
        command.arguments.insert(command.arguments.begin(),
                                 {"sh", "-c",
                                  R"(ulimit -v "$0" && export LD_PRELOAD="$1" && shift && exec "$@")",
                                  std::to_string(fault.spaceKiB), FAULT_SHIM});
    if (fault.spaceKiB != 0)
        command.environment.emplace_back("LD_PRELOAD");
    return test::run(command);
}

Bench::Files Bench::files() const {
    Files found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        if (entry.is_regular_file())
            found[entry.path().lexically_relative(folder)] = test::readFile(entry.path());
        else if (entry.path().filename().string().starts_with('.'))
            found[entry.path().lexically_relative(folder)] = "a hidden folder";
    }
    return found;
}

std::string Bench::judgeEnd(const test::Outcome& outcome, const Fault& fault) const {
    if (outcome.status == 0)
        return scenario.varies || outcome.out == answer
                   ? ""
                   : "the answer changed to " + outcome.out + outcome.err;
    if (outcome.status != 1 || !(holds(outcome.err, "error: ") || outcome.err.starts_with("pyre: ")))
        return "it ended with status " + std::to_string(outcome.status) + ": " + outcome.err;
    if (fault.spaceKiB != 0 && !holds(outcome.err, "ulimit -v"))
        return "the limit is not named: " + outcome.err;
    return "";
}

std::string Bench::judgeLeaks() const {
    if (tally->lostBlocks > 0)
        return std::to_string(tally->lostBlocks) + " blocks leaked, the first from allocation " +
               std::to_string(tally->firstLost);
    return tally->descriptors > descriptors ? "a descriptor leaked" : "";
}

std::string Bench::judgeFile(const std::string& name, const std::string& contents, bool hasFinished) const {
    constexpr size_t kEndBytes = 16;
    // A profile that cannot be read might be some other file, and is only moved aside.
    if (scenario.forgets && name == "memory/profile.damaged" && contents == before.at("memory/profile"))
        return "";
    if (name.starts_with("memory/"))
        return judgeMemory(name.substr(name.find('/') + 1), contents);
    if (name.starts_with("log"))
        return "";
    if (!after.contains(name))
        return "was left behind";
    const std::string& whole = after.at(name);
    const bool isOld = !hasFinished && before.contains(name) && before.at(name) == contents;
    const bool isNew =
        scenario.varies ? contents.ends_with(whole.substr(whole.size() - kEndBytes)) : contents == whole;
    return isOld || isNew ? "" : "holds neither its old contents nor its new";
}

std::string Bench::judgeFiles(bool hasFinished) const {
    const Files found = files();
    for (const auto& [name, contents] : found)
        if (const std::string wrong = judgeFile(name, contents, hasFinished); !wrong.empty())
            return std::string(name).append(" ").append(wrong);
    if (scenario.outdated && !found.contains("memory/profile") && !found.contains("memory/profile.damaged"))
        return "a later release's profile was removed";
    for (const auto& [name, contents] : hasFinished ? after : before) {
        const bool isOptional = name.starts_with("memory/") && (scenario.forgets || !before.contains(name));
        if (!found.contains(name) && !isOptional)
            return name + " is missing";
    }
    return "";
}

std::string Bench::attempt(const Fault& fault) {
    const test::Outcome outcome = run(fault);
    latestErrors = outcome.err;
    ++(outcome.status == 0 ? finished : stopped);
    for (const std::string& wrong : {judgeEnd(outcome, fault), judgeLeaks(), judgeFiles(outcome.status == 0)})
        if (!wrong.empty())
            return wrong;
    return "";
}

} // namespace faults
