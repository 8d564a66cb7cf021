#include "session.h"

#include "tests/support/scratch.h"

#include <algorithm>
#include <csignal>
#include <ctime>
#include <fcntl.h>
#include <stdexcept>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace soak {

Session::Session(const test::Command& command) {
    int in[2], out[2];
    if (pipe2(in, O_CLOEXEC) != 0 || pipe2(out, O_CLOEXEC) != 0)
        throw std::runtime_error("cannot make a pipe");
    id = fork();
    if (id < 0)
        throw std::runtime_error("cannot fork");
    if (id == 0) {
        dup2(in[0], STDIN_FILENO);
        dup2(out[1], STDOUT_FILENO);
        dup2(out[1], STDERR_FILENO);
        test::become(command);
    }
    close(in[0]);
    close(out[1]);
    input = in[1];
    output = fdopen(out[0], "r");
}

Session::~Session() {
    if (id > 0) {
        kill(id, SIGKILL);
        finish();
    }
    std::fclose(output);
}

void Session::enter(const std::string& entries) {
    const std::string text = entries + "\nsay \"all entered\";\n";
    if (write(input, text.data(), text.size()) != static_cast<ssize_t>(text.size()))
        throw std::runtime_error("ashvm ended with status " + std::to_string(finish()));
}

std::vector<std::string> Session::await() {
    std::vector<std::string> lines;
    for (char line[4096]; std::fgets(line, sizeof line, output);) {
        if (std::string_view(line) == "all entered\n")
            return lines;
        lines.emplace_back(line);
    }
    throw std::runtime_error("ashvm ended with status " + std::to_string(finish()) +
                             ", after: " + (lines.empty() ? "" : lines.back()));
}

Reading Session::read() const {
    const std::filesystem::path process = "/proc/" + std::to_string(id);
    const std::string status = test::readFile(process / "status");
    const auto field = [&](const std::string& name) {
        return std::stol(status.substr(status.find(name) + name.size()));
    };
    // Pages of libraries come in as code is first run, and the system may take them back.
    return {field("RssAnon:") + field("RssShmem:") + field("VmSwap:"), field("Threads:"),
            std::distance(std::filesystem::directory_iterator(process / "fd"), {}),
            std::ranges::count(test::readFile(process / "maps"), '\n')};
}

double Session::processorSeconds() const {
    clockid_t clock = 0;
    timespec time{};
    if (clock_getcpuclockid(id, &clock) == 0)
        clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

int Session::finish() {
    close(input);
    int status = 0;
    waitpid(std::exchange(id, -1), &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

} // namespace soak
