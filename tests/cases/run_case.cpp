// run_case off|always|kiln CASE [ASHVM...]: runs one script case on one engine, perhaps through another
// command for ashvm. README.md has the format.
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <cstdio>
#include <sstream>

namespace {

namespace fs = std::filesystem;

std::vector<std::string> ashvm;

// Empty if the outcome is the expected one.
std::string complaintsAbout(const test::Outcome& outcome, const std::string& stem) {
    std::string complaints;
    if (const std::string expected = test::readFile(stem + ".out"); outcome.out != expected)
        complaints += "expected output:\n" + expected + "found:\n" + outcome.out;
    const bool mustFail = fs::exists(stem + ".err");
    std::istringstream lines(mustFail ? test::readFile(stem + ".err") : "0");
    std::string line;
    std::getline(lines, line);
    if (line != std::to_string(outcome.status))
        complaints += "expected status " + line + ", found " + std::to_string(outcome.status) + "\n";
    while (std::getline(lines, line))
        if (outcome.err.find(line) == std::string::npos)
            complaints += "standard error lacks: " + line + "\n";
    if (!mustFail && !outcome.err.empty())
        complaints += "standard error should be empty\n";
    return complaints;
}

// The note on ordinary calls that take long depends on the clock.
test::Outcome withoutNotes(test::Outcome outcome) {
    while (outcome.err.starts_with("note: ") && outcome.err.find(" on one core") < outcome.err.find('\n'))
        outcome.err.erase(0, outcome.err.find('\n')).erase(0, 1);
    return outcome;
}

// For an executable, a failed build counts as the run. With -g, its reports quote the source.
test::Outcome runOn(const std::string& engine, const std::string& script, const char* stress,
                    const fs::path& folder) {
    if (engine != "kiln") {
        std::vector<std::string> command = ashvm;
        command.insert(command.end(), {"--jit=" + engine, script});
        return withoutNotes(test::run({command, {stress}, "", folder}));
    }
    static const test::Outcome build =
        test::run({{test::program("kiln"), "-g", script, "-o", "built"}, {}, "", folder});
    if (build.status != 0)
        return build;
    return withoutNotes(test::run({{"./built"}, {stress}, "", folder}));
}

bool passes(const std::string& engine, const fs::path& stem) {
    const test::ScratchDir folder;
    fs::copy(stem.parent_path(), folder.path(), fs::copy_options::recursive);
    const std::string script = stem.filename().string() + ".ash";
    bool passed = true;
    for (const char* stress : {"ASH_GC_STRESS=0", "ASH_GC_STRESS=1"}) {
        const test::Outcome outcome = runOn(engine, script, stress, folder.path());
        std::string complaints = complaintsAbout(outcome, stem);
        if (engine != "off" && !outcome.err.empty() &&
            outcome.err != runOn("off", script, stress, folder.path()).err)
            complaints += "the interpreter's report differs\n";
        if (!complaints.empty())
            std::printf("== %s\n%sstandard error:\n%s", stress, complaints.c_str(), outcome.err.c_str());
        passed = passed && complaints.empty();
    }
    return passed;
}

} // namespace

int main(int argc, char** argv) {
    try {
        if (argc < 3)
            return 2;
        ashvm =
            argc > 3 ? std::vector<std::string>(argv + 3, argv + argc) : std::vector{test::program("ashvm")};
        return passes(argv[1], argv[2]) ? 0 : 1;
    } catch (const std::exception& error) {
        std::puts(error.what());
        return 1;
    }
}
