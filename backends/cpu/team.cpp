#include "backends/cpu/team.h"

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
    unreported = 0;
    return !team.cancelled.load(std::memory_order_relaxed);
}

uint64_t Team::tasksStarted() const {
    return std::min(nextTask.load(), taskCount);
}

void Team::askWatcher() {
    const double share = static_cast<double>(workDone.load(std::memory_order_relaxed)) / totalWork;
    if (!cancelled && !context.watcher->keepGoing(std::min(share, 1.0)))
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

// Another thread's last task may be long, and only this one may ask the watcher.
void Team::watchUntilZero(const std::atomic<unsigned>& busy) {
    using namespace std::chrono_literals;
    const auto napsBegin = std::chrono::steady_clock::now() + 2ms;
    while (busy.load(std::memory_order_relaxed) != 0) {
        if (std::chrono::steady_clock::now() < napsBegin) {
            std::this_thread::yield();
        } else {
            askWatcher();
            std::this_thread::sleep_for(50us);
        }
    }
}

// Not instrumented, since the region's shared variables are read before receive() can run.
[[gnu::no_sanitize("thread")]] void Team::runOnThreads(unsigned threads) {
    std::atomic<unsigned> busy = 0;
    std::atomic_flag failed;
    std::exception_ptr failure;
    publish(this);
#pragma omp parallel num_threads(threads)
    {
        receive(this);
        const auto number = static_cast<unsigned>(omp_get_thread_num());
        try {
            if (number == 0) {
                takeTasks(0);
                if (context.watcher)
                    watchUntilZero(busy);
            } else {
                const StandardArithmetic arithmetic;
                ++busy;
                takeTasks(number);
            }
        } catch (...) {
            cancelled = true;
            if (!failed.test_and_set())
                failure = std::current_exception();
        }
        if (number != 0)
            --busy;
        publish(&busy);
    }
    receive(&busy);
    if (failure)
        std::rethrow_exception(failure);
}

PieceStatus Team::runTasks() {
    const auto threads = static_cast<unsigned>(std::min<uint64_t>(context.threads, taskCount));
    if (threads > 1)
        runOnThreads(threads);
    else
        takeTasks(0);
    return cancelled ? PieceStatus::Cancelled : PieceStatus::Done;
}

} // namespace pyre::cpu
