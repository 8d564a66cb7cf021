#include "base/workers.h"

#include "base/cgroup.h"
#include "base/clock.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <pthread.h>
#include <sched.h>

namespace base {

namespace {

// Array code comes in bursts, and waking a worker takes as long as a short job.
constexpr double kSecondsAwake = 300e-6;
constexpr long kMostThreads = 1024;

long numberIn(const char* variable) {
    const char* text = std::getenv(variable);
    return text ? std::strtol(text, nullptr, 10) : 0;
}

// By Pyre's rule, so that one setting holds for all the work of a script.
size_t allowedThreads() {
    if (const long asked = numberIn("PYRE_THREADS"); asked > 0)
        return std::min(asked, kMostThreads);
    cpu_set_t allowed;
    long threads = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    for (const long limit : {long{cpuQuota()}, numberIn("OMP_NUM_THREADS"), numberIn("OMP_THREAD_LIMIT")})
        threads = limit > 0 ? std::min(threads, limit) : threads;
    return threads;
}

class Workers {
public:
    bool tryRun(size_t tasks, const void* given, void (*caller)(const void*, size_t)) {
        if (isTaken.exchange(true, std::memory_order_acquire))
            return false;
        hire(tasks - 1);
        count = tasks;
        body = given;
        call = caller;
        cancellation = threadCancellation;
        next = 0;
        leader = sched_getcpu();
        attendance = kOpen;
        ++jobs;
        jobs.notify_all();
        takeTasks();
        // A worker that has not turned up by now is not waited for.
        attendance -= kOpen;
        while (attendance != 0)
            sched_yield();
        isTaken.store(false, std::memory_order_release);
        return true;
    }

    // In a forked child, which has none of the threads.
    void forget() {
        hired = 0;
        attendance = 0;
        isTaken = false;
    }

private:
    static constexpr uint32_t kOpen = 1U << 31;

    void hire(size_t wanted);

    void takeTasks() {
        for (size_t task = next++; task < count; task = next++)
            call(body, task);
    }

    [[noreturn]] void serve() {
        for (;;) {
            const uint32_t seen = jobs;
            leaveProcessor(leader);
            uint32_t present = attendance;
            while ((present & kOpen) != 0 && !attendance.compare_exchange_weak(present, present + 1)) {
            }
            if ((present & kOpen) != 0) {
                threadCancellation = cancellation;
                takeTasks();
                --attendance;
            }
            for (const double end = clockSeconds() + kSecondsAwake; jobs == seen && clockSeconds() < end;)
                sched_yield();
            jobs.wait(seen);
        }
    }

    std::atomic<bool> isTaken = false;
    size_t most = 0; // threads, with the caller's; 0 until it is known
    size_t hired = 0;

    size_t count = 0;
    const void* body = nullptr;
    void (*call)(const void*, size_t) = nullptr;
    std::atomic<bool>* cancellation = nullptr;
    std::atomic<size_t> next = 0;
    std::atomic<int> leader = -1;         // its processor
    std::atomic<uint32_t> attendance = 0; // the workers in the job, and kOpen while more may join
    std::atomic<uint32_t> jobs = 0;
};

// It has no destructor, since its threads outlive main.
constinit Workers workers;

void Workers::hire(size_t wanted) {
    if (most == 0) {
        most = allowedThreads();
        pthread_atfork(nullptr, nullptr, [] { workers.forget(); });
    }
    while (hired < std::min(wanted, most - 1)) {
        // Signals are for the threads that read and write.
        sigset_t all;
        sigset_t before;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &before);
        pthread_t thread{};
        const bool started =
            pthread_create(&thread, nullptr, [](void*) -> void* { workers.serve(); }, nullptr) == 0;
        pthread_sigmask(SIG_SETMASK, &before, nullptr);
        if (!started) {
            most = hired + 1;
            return;
        }
        pthread_detach(thread);
        ++hired;
    }
}

} // namespace

void runTasks(size_t count, const void* body, void (*call)(const void*, size_t)) {
    if (count > 1 && workers.tryRun(count, body, call))
        return;
    for (size_t task = 0; task < count; ++task)
        call(body, task);
}

void leaveProcessor(int processor) {
    cpu_set_t allowed;
    if (processor < 0 || processor >= CPU_SETSIZE || sched_getcpu() != processor ||
        sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
        return;
    cpu_set_t others = allowed;
    CPU_CLR(processor, &others);
    sched_setaffinity(0, sizeof others, &others);
    sched_setaffinity(0, sizeof allowed, &allowed);
}

} // namespace base
