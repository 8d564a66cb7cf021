#include "side_by_side.h"

#include <pyre.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <omp.h>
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
// Idle threads of OpenMP and OpenBLAS spin for a while, and would slow the other side.
constexpr std::chrono::milliseconds kRestAfterThreads{50};

double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

// Batches double until one is long enough to count. The shorter ones warm the caches and wake the threads.
double takeTurn(const std::function<void()>& call, unsigned threads) {
    if (threads > 1)
        std::this_thread::sleep_for(kRestAfterThreads);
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

Timing timeSideBySide(const std::function<void()>& ours, const std::function<void()>& peer,
                      unsigned threads) {
    std::vector<double> ourTimes;
    std::vector<double> peerTimes;
    std::vector<double> ratios;
    const double end = now() + kSecondsForRounds;
    while (ratios.size() < kLeastRounds || ratios.size() % 2 == 0 || now() < end) {
        ourTimes.push_back(takeTurn(ours, threads));
        peerTimes.push_back(peer ? takeTurn(peer, threads) : 0);
        ratios.push_back(peerTimes.back() / ourTimes.back());
    }
    return {median(ourTimes), median(peerTimes), median(ratios)};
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
