#include "tools/kiln/interruption.h"

#include <atomic>
#include <csignal>
#include <initializer_list>
#include <unistd.h>

namespace kiln {

namespace {

std::atomic<bool> deferring{false};
std::atomic<int> notedSignal{0};
std::atomic<pid_t> childGroup{0};

// The first request lets the compiler driver remove its temporary files. A second does not wait for that.
void onSignal(int number) {
    if (!deferring)
        _exit(128 + number);
    const bool again = notedSignal.exchange(number) != 0;
    if (const pid_t group = childGroup)
        kill(-group, again ? SIGKILL : SIGTERM);
}

} // namespace

void handleInterruptions() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
        struct sigaction action{};
        if (sigaction(number, nullptr, &action) != 0 || action.sa_handler == SIG_IGN)
            continue;
        action = {};
        action.sa_handler = onSignal;
        action.sa_flags = SA_RESTART;
        sigaction(number, &action, nullptr);
    }
    // If this were inherited as ignored, the linker's status would be lost.
    std::signal(SIGCHLD, SIG_DFL);
}

DeferredInterruption::DeferredInterruption() {
    deferring = true;
}

DeferredInterruption::~DeferredInterruption() {
    deferring = false;
}

void throwIfInterrupted() {
    if (const int number = notedSignal)
        throw Interrupted{number};
}

void endOnInterruption(pid_t group) {
    childGroup = group;
    if (group != 0 && notedSignal != 0)
        kill(-group, SIGTERM);
}

} // namespace kiln
