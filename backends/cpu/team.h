// Shares a piece's tasks between threads. This has Pyre's only parallel region.
#pragma once

#include "runtime/backend/backend.h"

#include <atomic>

namespace pyre::cpu {

class Team;

// One thread of a team. Number 0 is the caller's own.
class Worker {
public:
    Worker(Team& team, unsigned number) : team(team), ownNumber(number) {}

    unsigned number() const { return ownNumber; }

    // Notes work done, in units of about one multiply-add. False once the piece is cancelled.
    bool advance(uint64_t work) {
        unreported += work;
        return unreported < kWorkPerReport || report();
    }

    // The same at once, for work that cannot be counted while it runs.
    bool report();

private:
    static constexpr uint64_t kWorkPerReport = 1 << 20;

    Team& team;
    unsigned ownNumber;
    uint64_t unreported = 0;
};

class Team {
public:
    Team(const RunContext& context, double totalWork) : context(context), totalWork(totalWork) {}

    // Calls body(task, worker) for the tasks from 0 to count - 1, which start in order. A cancellation
    // starts no more of them. What a task or the watcher throws is thrown again on the calling thread.
    template <typename Body>
    PieceStatus run(uint64_t count, const Body& body) {
        taskCount = count;
        taskBody = &body;
        callBody = [](const void* erased, uint64_t task, Worker& worker) {
            (*static_cast<const Body*>(erased))(task, worker);
        };
        return runTasks();
    }

    uint64_t tasksStarted() const;

private:
    friend class Worker;

    PieceStatus runTasks();
    void runOnThreads(unsigned threads);
    void takeTasks(unsigned workerNumber);
    void awaitTeammates();
    void askWatcher();

    const RunContext& context;
    double totalWork;
    uint64_t taskCount = 0;
    const void* taskBody = nullptr;
    void (*callBody)(const void*, uint64_t, Worker&) = nullptr;
    std::atomic<uint64_t> nextTask = 0;
    std::atomic<uint64_t> workDone = 0;
    std::atomic<bool> cancelled = false;
    // Of the other threads. Below zero until the calling one has added their number.
    std::atomic<int> absent = 0;
    std::atomic<int> unfinished = 0;
};

constexpr uint64_t divideRoundingUp(uint64_t amount, uint64_t divisor) {
    return amount / divisor + (amount % divisor != 0);
}

} // namespace pyre::cpu
