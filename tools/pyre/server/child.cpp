#include "tools/pyre/server/child.h"

#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace pyre {

namespace {

constexpr int kCannotRunStatus = 127;

// Made before the fork, after which nothing may be allocated.
std::vector<char*> pointersTo(const std::vector<std::string>& arguments) {
    std::vector<char*> pointers(arguments.size() + 1);
    for (size_t index = 0; index < arguments.size(); ++index)
        pointers[index] = const_cast<char*>(arguments[index].c_str());
    return pointers;
}

// Signals wait until the child has dropped our handlers, which would swallow an early stop.
pid_t forkWithoutHandlers() {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t child = fork();
    if (child == 0) {
        for (const int number : {SIGINT, SIGTERM, SIGPIPE})
            std::signal(number, SIG_DFL);
        sigemptyset(&before);
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return child;
}

// A negative `output` drops what it prints.
[[noreturn]] void become(const std::vector<char*>& arguments, int output) {
    const int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(output < 0 ? nothing : output, STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1); // cpp-httplib's connections would stay open
    execvp(arguments[0], arguments.data());
    _exit(kCannotRunStatus);
}

} // namespace

pid_t startTiedChild(const std::vector<std::string>& arguments, int output) {
    const std::vector<char*> pointers = pointersTo(arguments);
    const pid_t parent = getpid();
    const pid_t child = forkWithoutHandlers();
    if (child != 0)
        return child;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(kCannotRunStatus);
    become(pointers, output);
}

void openInBrowser(const std::string& link) {
    const char* chosen = std::getenv("BROWSER");
    const std::vector<std::string> arguments{chosen && *chosen ? chosen : "xdg-open", link};
    const std::vector<char*> pointers = pointersTo(arguments);
    const pid_t child = forkWithoutHandlers();
    if (child == 0) {
        setsid();
        if (fork() == 0)
            become(pointers, -1);
        _exit(0);
    }
    if (child > 0)
        waitpid(child, nullptr, 0);
}

} // namespace pyre
