#include "vm/process.h"

#include "vm/limits.h"

#include <algorithm>
#include <climits>
#include <csignal>
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

namespace ash {

std::atomic<bool> interruptedBySignal{false};

namespace {

// Left for the code that runs between two checks, a GPU driver's included.
constexpr size_t kStackMargin = size_t{1} << 20;
constexpr size_t kLeastStackMargin = size_t{192} << 10;

const char* chosenLibraryFolder = nullptr;

std::atomic<pthread_t> scriptThread{};

std::atomic<int> terminationSignal{0};
std::atomic<int64_t> firstSignalAt{0}; // in milliseconds

// `timeout` sends its signal twice, to the process and to its group, and a launcher may pass one on too.
constexpr int64_t kEchoMilliseconds = 100;

// For a script that cannot stop, or whose output nobody takes. Ending a trace can take ten.
constexpr unsigned kSecondsToEnd = 20;

void onInterrupt(int number) {
    // Pyre's workers can receive it too, but only the script's own thread is woken from a read by it.
    if (const pthread_t script = scriptThread;
        script != pthread_t{} && !pthread_equal(script, pthread_self())) {
        pthread_kill(script, number);
        return;
    }
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const int64_t milliseconds = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
    if (milliseconds - firstSignalAt < kEchoMilliseconds && (interruptedBySignal || terminationSignal != 0))
        return;
    if (interruptedBySignal.exchange(true) || terminationSignal != 0)
        _exit(128 + number);
    firstSignalAt = milliseconds;
    if (number != SIGINT) {
        terminationSignal = number;
        std::signal(SIGALRM, [](int) { _exit(interruptStatus()); });
        alarm(kSecondsToEnd);
    }
}

void takeOverSignals() {
    struct sigaction ours{};
    ours.sa_handler = onInterrupt; // without SA_RESTART, so that a blocked read returns
    sigfillset(&ours.sa_mask);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        // A shell ignores SIGINT for its background jobs, and nohup SIGHUP. That should hold.
        if (struct sigaction inherited{};
            sigaction(number, nullptr, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaction(number, &ours, nullptr);
    }
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
}

// Under `ulimit -v`, the stack must leave most of the address space to the heap.
size_t affordableStackBytes() {
    rlimit space{};
    if (getrlimit(RLIMIT_AS, &space) != 0)
        return kNativeStackBytes;
    return std::min<size_t>(kNativeStackBytes, space.rlim_cur / 8 & ~rlim_t{0xFFFF});
}

// The default follows `ulimit -s`, or is small if that is unlimited, and LLVM's threads need more.
void raiseStackOfOtherThreads() {
    constexpr size_t kUsualBytes = size_t{8} << 20;
    pthread_attr_t attributes;
    size_t bytes = 0;
    if (pthread_getattr_default_np(&attributes) != 0)
        return;
    if (pthread_attr_getstacksize(&attributes, &bytes) == 0 && bytes < kUsualBytes &&
        pthread_attr_setstacksize(&attributes, kUsualBytes) == 0)
        pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

struct Launch {
    const std::function<int()>& body;
    sigset_t signals{};
    int status = 0;
};

void* runLaunch(void* opaque) {
    auto* launch = static_cast<Launch*>(opaque);
    scriptThread = pthread_self();
    pthread_sigmask(SIG_SETMASK, &launch->signals, nullptr);
    launch->status = launch->body();
    scriptThread = pthread_t{};
    return nullptr;
}

} // namespace

bool isTerminating() {
    return terminationSignal != 0;
}

int interruptStatus() {
    return 128 + (isTerminating() ? terminationSignal.load() : SIGINT);
}

int runAsScriptHost(const std::function<int()>& body) {
    takeOverSignals();
    raiseStackOfOtherThreads();
#ifdef M_ARENA_MAX
    // A thread's own arena reserves 64 MiB and grows a page at a time.
    mallopt(M_ARENA_MAX, 1);
#endif

    // The waiting thread blocks every signal, so that they reach the one that reads and writes.
    Launch launch{body};
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &launch.signals);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, affordableStackBytes());
    pthread_t thread{};
    if (pthread_create(&thread, &attributes, runLaunch, &launch) == 0)
        pthread_join(thread, nullptr);
    else
        runLaunch(&launch); // deep recursion then overflows sooner, and as cleanly
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &launch.signals, nullptr);
    return launch.status;
}

void setLibraryFolder(const char* folder) {
    chosenLibraryFolder = folder;
}

std::string libraryFolder() {
    if (chosenLibraryFolder)
        return chosenLibraryFolder;
    std::string path(PATH_MAX, '\0');
    path.resize(std::max<ssize_t>(readlink("/proc/self/exe", path.data(), path.size()), 0));
    return path.substr(0, path.rfind('/')) + "/../lib/";
}

const char* nativeStackFloor() {
    thread_local const char* const floor = [] {
        pthread_attr_t attributes;
        void* lowest = nullptr;
        size_t bytes = 0;
        if (pthread_getattr_np(pthread_self(), &attributes) != 0)
            return static_cast<const char*>(__builtin_frame_address(0)) - kStackMargin;
        pthread_attr_getstack(&attributes, &lowest, &bytes);
        pthread_attr_destroy(&attributes);
        return static_cast<const char*>(lowest) + std::clamp(bytes / 4, kLeastStackMargin, kStackMargin);
    }();
    return floor;
}

} // namespace ash
