// Runs the guest program, and sets up the fake GPUs of fake_plugin.cpp.
#pragma once

#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <catch2/catch.hpp>

namespace test {

using Words = std::vector<std::string>;

inline Words withFakeGpus(const std::string& settings, Words environment = {}) {
    environment.push_back("LD_LIBRARY_PATH=" + (buildDir() / "tests/fake-install").string());
    environment.push_back("PYRE_FAKE=" + settings);
    return environment;
}

inline size_t occurrences(const std::string& whole, const std::string& part) {
    size_t count = 0;
    for (size_t at = whole.find(part); at != std::string::npos; at = whole.find(part, at + 1))
        ++count;
    return count;
}

inline Command guest(Words scenario, const Words& environment) {
    scenario.insert(scenario.begin(), buildDir() / "tests/bin/guest");
    return {scenario, environment};
}

// The guest and the fake GPUs check much by themselves, and end with a failure status if anything is wrong.
inline Outcome succeed(const Command& command) {
    Outcome outcome = run(command);
    INFO(outcome.out << outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome;
}

} // namespace test
