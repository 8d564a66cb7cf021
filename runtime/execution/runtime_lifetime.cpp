// How the runtime is made, and what becomes of it at fork and exit.
#include "runtime/cluster/membership.h"
#include "runtime/devices/failure.h"
#include "runtime/devices/host.h"
#include "runtime/execution/runtime.h"

#include <chrono>
#include <cmath>
#include <unistd.h>

namespace pyre {

namespace {

constexpr double kExitPatienceSeconds = 5;

constinit std::atomic<Runtime*> theRuntime = nullptr;
constinit std::mutex* heldForFork = nullptr;
constinit bool forked = false;

void shutDownIfMade(bool everything) noexcept try {
    if (Runtime* runtime = theRuntime)
        runtime->shutDown(everything);
} catch (const std::bad_alloc&) {
    return;
}

// exit() destroys its thread's objects before it runs any exit handler. That is the only moment known to come
// before those of a driver which is being loaded right then.
struct ExitGuard {
    bool armed = false;
    ~ExitGuard() { shutDownIfMade(gettid() == getpid()); }
};

thread_local ExitGuard exitGuard;

// At load time, since a program may use OpenMP and fork before its first call.
__attribute__((constructor)) void watchTheProcess() {
    guardThisThreadsExit();
    const auto beforeFork = [] {
        Lock held = Runtime::lock();
        if (Runtime* runtime = theRuntime)
            runtime->fleet.awaitCompilerTasks(held);
        heldForFork = held.release();
    };
    pthread_atfork(
        beforeFork, [] { heldForFork->unlock(); },
        [] {
            forked = true;
            if (Runtime* runtime = theRuntime)
                runtime->becomeChild();
            heldForFork->unlock();
        });
}

} // namespace

void guardThisThreadsExit() {
    exitGuard.armed = true;
}

void guardProcessExit() {
    std::atexit([] { shutDownIfMade(true); });
}

constinit std::mutex Runtime::mutex;

Lock Runtime::lock() {
    return Lock(mutex);
}

Runtime::Runtime(Settings chosen)
    : settings(std::move(chosen)), store(settings.profilePath), fleet(mutex, settings, store.load()),
      savedAt(clockSeconds()) {}

Runtime& Runtime::instance(double threadShare) {
    if (Runtime* runtime = theRuntime.load(std::memory_order_acquire))
        return *runtime;
    const Lock held(mutex);
    if (!theRuntime) {
        Settings settings = Settings::fromEnvironment();
        settings.threads = static_cast<unsigned>(std::ceil(settings.threads * threadShare));
        auto* runtime = new Runtime(std::move(settings));
        if (forked)
            runtime->becomeChild();
        theRuntime = runtime;
        guardProcessExit();
    }
    return *theRuntime;
}

bool Runtime::exists() {
    return theRuntime != nullptr;
}

void Runtime::dismissSaver(Lock& lock) {
    fleet.changed.wait_for(lock, std::chrono::duration<double>(kExitPatienceSeconds),
                           [&] { return saver != Saver::Saving; });
    saver = Saver::Dismissed;
}

bool Runtime::abandonDriver() {
    Lock held(mutex);
    if (activeTrace || membership || fleet.stopCompiling(held))
        return false;
    dismissSaver(held);
    const bool news = hasNews();
    held.unlock();
    if (news)
        save(kExitPatienceSeconds);
    return true;
}

void Runtime::shutDown(bool everything) {
    const StandardFloats floats;
    // exit() may come from a signal handler that interrupted the lock's holder.
    Lock held(mutex, std::defer_lock);
    for (const double deadline = clockSeconds() + kExitPatienceSeconds; !held.try_lock(); usleep(100)) {
        if (clockSeconds() > deadline)
            return;
    }
    if (!everything) {
        fleet.settle(held);
        return;
    }
    dismissSaver(held);
    fleet.close(held, [&](size_t target) { return kernels.takeCode(target); });
    if (!forked)
        hadMemoryFor(held, [&] { compiler.trace.writeStages(held); });
    const bool news = hasNews();
    held.unlock();
    if (news)
        save(kExitPatienceSeconds);
}

void Runtime::becomeChild() {
    fleet.becomeChild();
    kernels.becomeChild();
    unsavedCalls = 0;
    saver = Saver::Dismissed;
}

} // namespace pyre
