#pragma once

#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

#include <set>

namespace test {

namespace fs = std::filesystem;
using Catch::Matchers::Contains;
using Catch::Matchers::StartsWith;
using Arguments = std::vector<std::string>;
using Names = std::set<std::string>;

// A folder in which `kiln` and its products run.
struct Workshop : ScratchDir {
    std::string kilnProgram = program("kiln");
    Arguments environment = {"PYRE_PROFILE=off", "PYRE_TARGETS", "PYRE_TRACE", "LD_LIBRARY_PATH"};

    Command command(Arguments arguments) const { return {std::move(arguments), environment, "", path()}; }
    Outcome run(Arguments arguments) const { return test::run(command(std::move(arguments))); }

    Outcome kiln(Arguments arguments) const {
        arguments.insert(arguments.begin(), kilnProgram);
        return run(std::move(arguments));
    }

    // It must succeed without a word on standard error. Gives standard output.
    std::string build(Arguments arguments) const {
        const Outcome outcome = kiln(std::move(arguments));
        CHECK(outcome.err == ""); // NOLINT(readability-container-size-empty): shows the text
        REQUIRE(outcome.status == 0);
        return outcome.out;
    }

    // Skips the test if the tool is not installed.
    std::string toolOutput(const Arguments& arguments) const {
        const Outcome outcome = run(arguments);
        if (outcome.status == 127)
            skip(arguments[0] + " is not installed");
        return outcome.out + outcome.err;
    }

    std::string read(const std::string& name) const { return readFile(path() / name); }

    Names names(const std::string& folder = ".") const {
        Names found;
        for (const auto& entry : fs::directory_iterator(path() / folder))
            found.insert(entry.path().filename());
        return found;
    }
};

inline void checkFails(const Outcome& outcome, const std::string& message, int status = 1) {
    CHECK(outcome.status == status);
    CHECK(outcome.out.empty());
    CHECK_THAT(outcome.err, Contains(message));
}

} // namespace test
