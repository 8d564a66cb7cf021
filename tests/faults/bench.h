// Runs one script again and again from the same files, and judges each run against one without faults.
#pragma once

#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <map>

namespace faults {

struct Scenario {
    std::string name;
    std::string script; // in scripts/; it defines work(), which is called again if it fails
    std::vector<std::string> environment{};
    std::string jit = "off";
    bool remembers = false; // it starts with the profile and the kernel cache of an earlier run
};

struct Fault {
    std::vector<std::string> environment{}; // for the shim
    size_t spaceKiB = 0;                    // for `ulimit -v`

    std::string text() const;
};

class Bench {
public:
    // Throws std::runtime_error if the script fails without a fault.
    explicit Bench(Scenario scenario);

    // Of allocations or file operations.
    uint64_t count(const std::string& kind);

    // What was wrong, or nothing.
    std::string attempt(const Fault& fault);

    size_t finished = 0, stopped = 0; // of the attempts: with the right answer, and with an error

private:
    using Files = std::map<std::string, std::string>;

    test::Outcome run(const Fault& fault) const;
    Files files() const;
    std::string judgeFile(const std::string& name, const std::string& contents, bool hasFinished) const;

    Scenario scenario;
    test::ScratchDir outside;
    std::filesystem::path folder;
    Files before, after;
    std::string answer;
};

} // namespace faults
