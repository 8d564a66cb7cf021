#include "side_by_side.h"

#include <pyre.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <omp.h>
#include <sched.h>
#include <spawn.h>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace bench {
namespace {

constexpr double kTurnSeconds = 0.01;
constexpr double kSecondsForRounds = 0.6;
constexpr size_t kLeastRounds = 3;
constexpr double kMostRestSeconds = 1;

double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

size_t runningThreads() {
    size_t running = 0;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string status;
        std::getline(std::ifstream(task.path() / "stat"), status);
        running += status.find(") R ") != std::string::npos;
    }
    return running;
}

// A library's idle threads spin, some for a fifth of a second, and would slow the next one's turn.
void awaitSleepingThreads() {
    const double end = now() + kMostRestSeconds;
    while (runningThreads() > 1) {
        if (now() > end) {
            std::puts("idle threads keep spinning, so the next time is too long; is OMP_WAIT_POLICY set?");
            return;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

// Linux may wake a thread on its waker's processor and leave it there for a whole turn. That would halve the
// speed of a peer, while Pyre's threads move by themselves.
void keepOtherThreadsAway() {
    cpu_set_t others;
    if (sched_getaffinity(0, sizeof others, &others) != 0 || CPU_COUNT(&others) < 2)
        return;
    CPU_CLR(sched_getcpu(), &others);
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
        if (const pid_t thread = std::stoi(task.path().filename()); thread != gettid())
            sched_setaffinity(thread, sizeof others, &others);
    }
}

// Batches double until one is long enough to count. The shorter ones warm the caches and wake the threads.
double takeTurn(const std::function<void()>& call) {
    awaitSleepingThreads();
    keepOtherThreadsAway();
    for (long calls = 1;; calls *= 2) {
        const double start = now();
        for (long i = 0; i < calls; ++i)
            call();
        const double seconds = now() - start;
        if (seconds >= kTurnSeconds)
            return seconds / static_cast<double>(calls);
    }
}

} // namespace

std::vector<Rounds> timeInRounds(const std::vector<std::function<void()>>& calls) {
    std::vector<Rounds> times(calls.size());
    const double end = now() + kSecondsForRounds;
    for (size_t round = 0; round < kLeastRounds || round % 2 == 0 || now() < end; ++round) {
        for (size_t i = 0; i < calls.size(); ++i)
            times[i].push_back(calls[i] ? takeTurn(calls[i]) : 0);
    }
    return times;
}

double medianOf(Rounds rounds) {
    std::ranges::sort(rounds);
    return rounds[rounds.size() / 2];
}

double medianRatio(const Rounds& above, const Rounds& below) {
    Rounds ratios(above.size());
    std::ranges::transform(above, below, ratios.begin(), std::divides());
    return medianOf(ratios);
}

Timing timeSideBySide(const std::function<void()>& ours, const std::function<void()>& peer) {
    const std::vector<Rounds> times = timeInRounds({ours, peer});
    return {medianOf(times[0]), medianOf(times[1]), medianRatio(times[1], times[0])};
}

int onOneThreadAndAll(char** argv, const std::function<bool(unsigned threads)>& body) {
    constexpr const char* kThreadsOfThisRun = "ASH_BENCH_THREADS";
    if (const char* threads = std::getenv(kThreadsOfThisRun))
        return body(std::strtoul(threads, nullptr, 10)) ? 0 : 1;

    const int all = omp_get_max_threads();
    setenv("PYRE_PROFILE", "off", 1);
    for (const int threads : {1, all}) {
        setenv("PYRE_TARGETS", threads == 1 ? "cpu:1" : "cpu:all", 1);
        for (const char* name : {"PYRE_THREADS", kThreadsOfThisRun})
            setenv(name, std::to_string(threads).c_str(), 1);
        pid_t child = 0;
        int status = 0;
        if (posix_spawn(&child, "/proc/self/exe", nullptr, nullptr, argv, environ) != 0 ||
            waitpid(child, &status, 0) < 0 || status != 0)
            return 1;
        if (all == 1)
            break;
    }
    return 0;
}

void require(int status) {
    if (status == PYRE_OK)
        return;
    std::fprintf(stderr, "%s\n", pyre_error_message());
    std::exit(1);
}

} // namespace bench
