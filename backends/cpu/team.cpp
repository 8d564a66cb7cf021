#include "backends/cpu/team.h"

#include "backends/cpu/occupied_processors.h"
#include "backends/cpu/thread_allowance.h"
#include "runtime/backend/processors.h"

#include <algorithm>
#include <chrono>
#include <exception>
#include <omp.h>
#include <thread>

#ifdef __x86_64__
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace pyre::cpu {
namespace {

// OpenMP's threads inherit the mode of whoever made them, and the program's own parallel regions share them.
class StandardArithmetic {
public:
    StandardArithmetic(const StandardArithmetic&) = delete;
    StandardArithmetic& operator=(const StandardArithmetic&) = delete;

#ifdef __x86_64__
    StandardArithmetic() { _mm_setcsr(_MM_MASK_MASK); }
    ~StandardArithmetic() { _mm_setcsr(saved); }

private:
    unsigned saved = _mm_getcsr();
#else
    StandardArithmetic() {
        std::fegetenv(&saved);
        std::fesetenv(FE_DFL_ENV);
    }
    ~StandardArithmetic() { std::fesetenv(&saved); }

private:
    std::fenv_t saved{};
#endif
};

// ThreadSanitizer cannot see how libgomp orders the start and the end of a region, so it is told.
void publish([[maybe_unused]] void* token) {
#ifdef __SANITIZE_THREAD__
    __tsan_release(token);
#endif
}

void receive([[maybe_unused]] void* token) {
#ifdef __SANITIZE_THREAD__
    __tsan_acquire(token);
#endif
}

} // namespace

bool Worker::report() {
    if (team.context.watcher) {
        team.workDone.fetch_add(unreported, std::memory_order_relaxed);
        if (ownNumber == 0)
            team.askWatcher();
    }
    // A teammate that has not turned up may be waiting for this very processor.
    if (ownNumber == 0 && team.absent.load(std::memory_order_relaxed) > 0)
        std::this_thread::yield();
    unreported = 0;
    return !team.cancelled.load(std::memory_order_relaxed);
}

uint64_t Team::tasksStarted() const {
    return std::min(nextTask.load(), taskCount);
}

void Team::askWatcher() {
    const double share = static_cast<double>(workDone.load(std::memory_order_relaxed)) / totalWork;
    if (context.watcher && !cancelled && !context.watcher->keepGoing(std::min(share, 1.0)))
        cancelled = true;
}

void Team::takeTasks(unsigned workerNumber) {
    Worker worker(*this, workerNumber);
    while (!cancelled.load(std::memory_order_relaxed)) {
        const uint64_t task = nextTask.fetch_add(1, std::memory_order_relaxed);
        if (task >= taskCount)
            break;
        callBody(taskBody, task, worker);
    }
}

// Instead of OpenMP's barrier, which would neither ask the watcher nor give way to a teammate.
void Team::awaitTeammates() {
    using namespace std::chrono_literals;
    const auto began = std::chrono::steady_clock::now();
    while (unfinished.load(std::memory_order_relaxed) > 0) {
        const auto waited = std::chrono::steady_clock::now() - began;
        if (waited > 2ms) {
            askWatcher();
            std::this_thread::sleep_for(50us);
        } else if (waited > 5us) {
            std::this_thread::yield();
        }
    }
}

// Not instrumented, since the region's shared variables are read before receive() can run.
[[gnu::no_sanitize("thread")]] void Team::runOnThreads(unsigned threads) {
    OccupiedProcessors occupied;
    occupied.moveToFreeOne();
    std::atomic_flag failed;
    std::exception_ptr failure;
    int teammates = 0;
    publish(this);
#pragma omp parallel num_threads(threads)
    {
        receive(this);
        followRebinding();
        const auto number = static_cast<unsigned>(omp_get_thread_num());
        try {
            if (number == 0) {
                teammates = omp_get_num_threads() - 1;
                absent += teammates;
                unfinished += teammates;
                takeTasks(0);
                awaitTeammates();
            } else {
                const StandardArithmetic arithmetic;
                occupied.moveToFreeOne();
                --absent;
                takeTasks(number);
            }
        } catch (...) {
            cancelled = true;
            if (!failed.test_and_set())
                failure = std::current_exception();
        }
        if (number != 0)
            --unfinished;
        publish(&failure);
    }
    receive(&failure);
    noteTeamSize(teammates + 1);
    if (failure)
        std::rethrow_exception(failure);
}

PieceStatus Team::runTasks() {
    const auto threads = affordableThreads(std::min<uint64_t>(context.threads, taskCount));
    if (threads > 1)
        runOnThreads(threads);
    else
        takeTasks(0);
    return cancelled ? PieceStatus::Cancelled : PieceStatus::Done;
}

} // namespace pyre::cpu
