#include "python/extension/interrupts.h"

#include <atomic>
#include <csignal>
#include <sched.h>

namespace ash_lang {

namespace {

pthread_t mainThread{};
struct sigaction previous{};
std::atomic<ash_vm*> running = nullptr; // the innermost
std::atomic<int> handlersBusy = 0;

void onInterrupt(int number, siginfo_t* information, void* context) {
    if (previous.sa_handler == SIG_IGN)
        return;
    if (previous.sa_handler == SIG_DFL) {
        sigaction(number, &previous, nullptr);
        std::raise(number);
    } else if (previous.sa_flags & SA_SIGINFO) {
        previous.sa_sigaction(number, information, context);
    } else {
        previous.sa_handler(number);
    }
    ++handlersBusy;
    ash_cancel(running);
    --handlersBusy;
}

void restoreHandler() {
    // A callback may have set one of its own, which should stay.
    struct sigaction found{};
    if (sigaction(SIGINT, &previous, &found) == 0 && found.sa_sigaction != onInterrupt)
        sigaction(SIGINT, &found, nullptr);
}

// Python makes the thread that forked the main one.
void becomeChild() {
    handlersBusy = 0;
    if (!pthread_equal(mainThread, pthread_self()) && running.exchange(nullptr))
        restoreHandler();
    mainThread = pthread_self();
}

} // namespace

void setMainThread(pthread_t thread) {
    mainThread = thread;
    sigaction(SIGINT, nullptr, &previous); // a signal may come before the first exchange has filled it in
    [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, becomeChild);
}

CancelOnInterrupt::CancelOnInterrupt(ash_vm* vm) : isActive(pthread_equal(mainThread, pthread_self()) != 0) {
    if (!isActive)
        return;
    outer = running.exchange(vm);
    if (outer)
        return;
    struct sigaction ours{};
    ours.sa_sigaction = onInterrupt;
    ours.sa_flags = SA_SIGINFO | SA_ONSTACK; // without SA_RESTART, so that a blocked read returns
    sigaction(SIGINT, &ours, &previous);
}

CancelOnInterrupt::~CancelOnInterrupt() {
    if (!isActive)
        return;
    if (!outer)
        restoreHandler();
    running = outer;
    // The signal may have gone to another thread, and the VM may be closed next.
    while (handlersBusy > 0)
        sched_yield();
}

} // namespace ash_lang
