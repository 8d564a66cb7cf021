// A program on a real pseudo-terminal, and the person in front of it.
#pragma once

#include "tests/support/process.h"

namespace test {

class Terminal {
public:
    explicit Terminal(const Command& command);
    ~Terminal();
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;

    void type(const std::string& keys) const;

    // Gives what appeared since the last call, up to the end of `text`. Throws if a minute passes without it.
    std::string await(const std::string& text);

    // Waits until the program is blocked on a read, so that a signal finds it there.
    void awaitSleep() const;

    int exitStatus();

private:
    bool readMore();

    int master = -1;
    pid_t id = -1;
    std::string unread;
};

} // namespace test
