// MPI's start and end wait for every rank, and cannot be called off. Meanwhile no other thread may use MPI,
// so no rank can be asked whether it lives.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

namespace pyre {

// Ends this process, and through the launcher the job, unless it is destroyed in time.
class Deadline {
public:
    // The time is a multiple of the allowed silence, and so endless if that is zero. `step` is "start" or
    // "end".
    Deadline(double silenceSeconds, const char* step);
    ~Deadline();
    Deadline(const Deadline&) = delete;
    Deadline& operator=(const Deadline&) = delete;

private:
    void watch(double seconds, const char* step);

    std::mutex mutex;
    std::condition_variable changed;
    bool met = false;
    std::thread watcher;
};

} // namespace pyre
