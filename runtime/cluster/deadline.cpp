#include "runtime/cluster/deadline.h"

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <unistd.h>

namespace pyre {

namespace {

// A large job's start is slow, however quick its ranks are.
constexpr double kSilencesAllowed = 10;

constexpr std::chrono::duration<double> kRound{0.1};

} // namespace

Deadline::Deadline(double silenceSeconds, const char* step) {
    try {
        if (silenceSeconds > 0)
            watcher = std::thread(&Deadline::watch, this, kSilencesAllowed * silenceSeconds, step);
    } catch (const std::exception&) {
        return; // the step itself may still succeed
    }
}

Deadline::~Deadline() {
    if (!watcher.joinable())
        return;
    {
        const std::lock_guard held(mutex);
        met = true;
    }
    changed.notify_one();
    watcher.join();
}

// Time is counted in rounds, so a job that is suspended as a whole goes on afterwards.
void Deadline::watch(double seconds, const char* step) {
    std::unique_lock held(mutex);
    for (uint64_t round = 0; static_cast<double>(round) * kRound.count() < seconds; ++round)
        if (changed.wait_for(held, kRound, [&] { return met; }))
            return;
    dprintf(STDERR_FILENO,
            "pyre: the job ends, since some rank has not come to its %s within %g s (%g times "
            "PYRE_MPI_TIMEOUT)\n",
            step, seconds, kSilencesAllowed);
    std::this_thread::sleep_for(kRound); // a launcher drops what it has not passed on yet
    _exit(1);
}

} // namespace pyre
