// One `ashvm` at its prompt, fed through a pipe and watched through /proc.
#pragma once

#include "tests/support/process.h"

#include <array>
#include <cstdio>

namespace soak {

enum Gauge { kMemoryKiB, kThreads, kDescriptors, kMappings, kGauges };
using Reading = std::array<long, kGauges>;

// Throws std::runtime_error if the program ends before its input does.
class Session {
public:
    explicit Session(const test::Command& command);
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    // They must fit in a pipe.
    void enter(const std::string& entries);

    // Waits until those have run, and gives the lines that they printed on either stream.
    std::vector<std::string> await();

    Reading read() const;
    double processorSeconds() const;

    // Ends its input, and gives its exit status.
    int finish();

private:
    pid_t id = -1;
    int input = -1;
    FILE* output = nullptr;
};

} // namespace soak
