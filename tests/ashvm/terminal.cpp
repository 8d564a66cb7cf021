#include "tests/ashvm/terminal.h"

#include "tests/support/scratch.h"

#include <csignal>
#include <fstream>
#include <poll.h>
#include <pty.h>
#include <stdexcept>
#include <sys/wait.h>
#include <unistd.h>

namespace test {

Terminal::Terminal(const Command& command) {
    const winsize window{24, 100, 0, 0};
    id = forkpty(&master, nullptr, nullptr, &window);
    if (id < 0)
        throw std::runtime_error("cannot open a pseudo-terminal");
    if (id == 0)
        become(command);
}

Terminal::~Terminal() {
    if (id > 0) {
        kill(id, SIGKILL);
        waitpid(id, nullptr, 0);
    }
    close(master);
}

void Terminal::type(const std::string& keys) const {
    if (write(master, keys.data(), keys.size()) != static_cast<ssize_t>(keys.size()))
        throw std::runtime_error("cannot type");
}

bool Terminal::readMore() {
    pollfd wanted{master, POLLIN, 0};
    char block[4096];
    const ssize_t count = poll(&wanted, 1, 60000) > 0 ? read(master, block, sizeof block) : 0;
    if (count > 0)
        unread.append(block, count);
    return count > 0;
}

std::string Terminal::await(const std::string& text) {
    while (unread.find(text) == std::string::npos)
        if (!readMore())
            throw std::runtime_error("never saw '" + text + "' in: " + unread);
    std::string seen = unread.substr(0, unread.find(text) + text.size());
    unread.erase(0, seen.size());
    return seen;
}

void Terminal::awaitSleep() const {
    const auto allAsleep = [&] {
        for (const auto& task :
             std::filesystem::directory_iterator("/proc/" + std::to_string(id) + "/task")) {
            std::string state; // stays empty if the thread has just ended
            std::getline(std::ifstream(task.path() / "stat"), state);
            if (state.find(") S ") == std::string::npos)
                return false;
        }
        return true;
    };
    for (int tries = 0; tries < 12000 && !allAsleep(); ++tries)
        usleep(5000);
}

int Terminal::exitStatus() {
    while (readMore()) {
    }
    int status = 0;
    waitpid(id, &status, 0);
    id = -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

} // namespace test
