// Runs one script case in every way; README.md has the format.
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <cstdio>
#include <sstream>

namespace {

namespace fs = std::filesystem;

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

bool passes(const fs::path& stem) {
    const test::ScratchDir folder;
    fs::copy(stem.parent_path(), folder.path(), fs::copy_options::recursive);
    const std::string script = stem.filename().string() + ".ash";
    bool passed = true;
    for (const char* stress : {"ASH_GC_STRESS=0", "ASH_GC_STRESS=1"}) {
        const test::Outcome outcome =
            test::run({{test::program("ashvm"), script}, {stress}, "", folder.path()});
        const std::string complaints = complaintsAbout(outcome, stem);
        if (!complaints.empty())
            std::printf("== %s\n%sstandard error:\n%s", stress, complaints.c_str(), outcome.err.c_str());
        passed = passed && complaints.empty();
    }
    return passed;
}

} // namespace

int main(int argc, char** argv) {
    try {
        return argc == 2 && passes(argv[1]) ? 0 : 1;
    } catch (const std::exception& error) {
        std::puts(error.what());
        return 1;
    }
}
