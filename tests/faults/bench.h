// Runs one program again and again from the same files, and judges each run against one without faults.
#pragma once

#include "scenarios.h"
#include "shim.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"

#include <map>
#include <memory>

namespace faults {

struct Fault {
    std::vector<std::string> environment{}; // for the shim
    size_t spaceKiB = 0;                    // for `ulimit -v`

    std::string text() const;
};

class Bench {
public:
    // `kind` is "memory", "file" or "space". Throws std::runtime_error if the program fails or leaks without
    // a fault.
    Bench(Scenario scenario, const std::string& kind);

    // The allocations or file operations of a run without faults.
    uint64_t calls() const { return usualCalls; }

    // What was wrong, or nothing.
    std::string attempt(const Fault& fault);

    size_t finished = 0, stopped = 0; // of the attempts: with the right answer, and with an error
    std::string latestErrors;

private:
    using Files = std::map<std::string, std::string>;

    test::Command commandOf(std::vector<std::string> words) const;
    void layOut() const;
    void prepare();
    test::Outcome run(const Fault& fault) const;
    Files files() const;
    std::string judgeEnd(const test::Outcome& outcome, const Fault& fault) const;
    std::string judgeLeaks() const;
    std::string judgeFiles(bool hasFinished) const;
    std::string judgeFile(const std::string& name, const std::string& contents, bool hasFinished) const;

    Scenario scenario;
    std::string kind;
    test::ScratchDir outside;
    std::filesystem::path folder;
    std::shared_ptr<Tally> tally;
    Files before, after;
    std::string answer;
    uint64_t usualCalls = 0;
    uint64_t descriptors = 0;
};

} // namespace faults
