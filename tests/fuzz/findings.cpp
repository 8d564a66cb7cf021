#include "findings.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>

namespace fuzz {

namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr auto kReductionTime = std::chrono::seconds(60);
constexpr const char* kMostSeconds = "100"; // of one run; only a fault takes so long

// Describes the first line in which two texts differ.
std::string firstDifference(const std::string& expected, const std::string& actual) {
    const size_t at = std::ranges::mismatch(expected, actual).in1 - expected.begin();
    const size_t start = at == 0 ? 0 : expected.rfind('\n', at - 1) + 1;
    const auto lineOf = [&](const std::string& text) {
        return start < text.size() ? text.substr(start, text.find('\n', start) - start) : "(the end)";
    };
    return "line " + std::to_string(1 + std::count(expected.begin(), expected.begin() + start, '\n')) +
           "\n  expected: " + lineOf(expected) + "\n  got:      " + lineOf(actual);
}

} // namespace

fs::path ourTree() {
    return fs::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::string besideUs(const std::string& program) {
    return ourTree() / "bin" / program;
}

std::vector<std::string> withTimeLimit(std::vector<std::string> command) {
    command.insert(command.begin(), {"timeout", "--foreground", "--signal=KILL", kMostSeconds});
    return command;
}

std::string differenceBetween(const test::Outcome& wanted, const test::Outcome& got) {
    if (got.status != wanted.status)
        return "status " + std::to_string(got.status) + " instead of " + std::to_string(wanted.status) +
               "\n" + got.err.substr(0, 1000);
    if (got.out != wanted.out)
        return "standard output differs at " + firstDifference(wanted.out, got.out);
    return got.err == wanted.err ? "" : "standard error differs at " + firstDifference(wanted.err, got.err);
}

bool compiles(const test::Outcome& outcome) {
    return outcome.err.find("error: undefined ") == std::string::npos;
}

void keep(const std::string& name, const Script& script) {
    const fs::path path = ourTree() / "fuzz-failures" / name;
    fs::create_directories(path.parent_path());
    std::ofstream(path) << textOf(script);
    std::printf("kept %s (%zu lines)\n", path.c_str(), script.size());
}

void keepReduced(const std::string& name, const Script& script,
                 const std::function<bool(const Script&)>& stillFails) {
    keep(name + ".ash", script);
    const auto deadline = Clock::now() + kReductionTime;
    keep(name + "-reduced.ash", reduce(script, [&](const Script& shorter) {
             return Clock::now() < deadline && stillFails(shorter);
         }));
}

} // namespace fuzz
