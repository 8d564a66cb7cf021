// Runs a program as a user would, without a shell.
#pragma once

#include <functional>
#include <string>
#include <sys/types.h>
#include <vector>

namespace test {

struct Command {
    std::vector<std::string> arguments;
    std::vector<std::string> environment{}; // "NAME=value" sets a variable, and "NAME" removes it
    std::string input{};
    std::string directory{};
};

struct Outcome {
    int status = 0; // the exit status, or minus the signal that ended it
    std::string out;
    std::string err;
    long peakKiB = 0;
};

// A running program. It is killed if the scope ends before wait().
class Process {
public:
    explicit Process(const Command& command);
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    // Waits until standard output or standard error holds `text`; false after a minute without it.
    bool awaitText(const std::string& text) const;
    // Waits until it has used so much more processor time. Unlike a sleep, that means the same on a busy
    // machine.
    bool awaitWork(double seconds) const;
    void signal(int number) const;
    Outcome wait();

private:
    pid_t id = -1;
    int outFile = -1;
    int errFile = -1;
};

// Waits until the condition holds; false after a minute without that.
bool await(const std::function<bool()>& condition);

Outcome run(const Command& command);

// In a forked child: takes on the command's folder and environment, and becomes its program.
[[noreturn]] void become(const Command& command);

// The path of one of our programs, such as "ashvm".
std::string program(const std::string& name);

} // namespace test
