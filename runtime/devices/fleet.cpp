// The fleet's threads: those that start and feed the GPUs, and their end at exit and fork.
#include "runtime/devices/fleet.h"

#include "base/workers.h"
#include "runtime/backend/processors.h"
#include "runtime/cluster/cluster.h"
#include "runtime/cluster/membership.h"
#include "runtime/devices/device_trace.h"
#include "runtime/devices/failure.h"
#include "runtime/devices/host.h"
#include "runtime/exercise/exercise.h"
#include "runtime/support/text.h"

#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

namespace pyre {

namespace {

// A driver that hangs must not keep the process from ending.
constexpr std::chrono::seconds kLongestStartAtExit{20};
constexpr std::chrono::seconds kLongestPieceAtExit{1};
constexpr std::chrono::milliseconds kLongestLoadAtExit{50};

// A GPU that ran out of memory is passed over for this many times what the attempt cost.
constexpr double kRestFactor = 100;

} // namespace

template <typename Job>
bool Fleet::inBackground(const Job& job, bool loads) {
    if (loads)
        guardThisThreadsExit();
    // The program's signals are none of our threads' business. A fault still is.
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL})
        sigdelset(&blocked, fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool launched = true;
    try {
        std::thread([this, job, parents = sched_getcpu()] {
            const StandardFloats floats;
            base::leaveProcessor(parents);
            Lock lock(mutex);
            hadMemoryFor(lock, [&] {
                unpinThisThread();
                job(lock);
            });
        }).detach();
    } catch (const std::exception&) {
        launched = false;
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return launched;
}

// It needs no start and no self-check: the ranks are of one release, and each checks its own GPUs.
void Fleet::addCluster() {
    Membership* member = membership;
    if (!member || member->link.rank != 0)
        return;
    const DeviceInfo& info = member->others;
    Target target{.id = nameOf(Kind::Mpi),
                  .key = profileKey({nameOf(Kind::Mpi), info.name, info.speedKey}),
                  .kind = Kind::Mpi,
                  .card = SIZE_MAX,
                  .readiness = Readiness::Ready};
    target.learned = remembered.devices[target.key].learned;
    target.suspect.set();
    placer.targets.push_back(std::move(target));
    auto cluster = std::make_unique<Cluster>(member->link, info);
    ranks = cluster.get();
    const size_t index = slots.size();
    slots.push_back({std::move(cluster), info, ""});
    if (!inBackground([this, index](Lock& lock) { feed(lock, index); }))
        retire(index, "cannot start a thread");
}

bool Fleet::startCompilerTask(const std::function<void(Lock&)>& task) {
    const auto job = [this, task](Lock& lock) {
        hadMemoryFor(lock, [&] { task(lock); });
        --compilerTasks;
        announce();
    };
    const bool launched = !compilingStopped && !compilerForked && inBackground(job);
    compilerTasks += launched ? 1 : 0;
    return launched;
}

bool Fleet::runDespiteExit(const std::function<void()>& work) {
    Lock lock(mutex);
    if (compilingStopped)
        return false;
    ++tasksDespiteExit;
    changed.notify_all();
    lock.unlock();
    std::exception_ptr thrown;
    try {
        work();
    } catch (...) {
        thrown = std::current_exception();
    }
    lock.lock();
    --tasksDespiteExit;
    if (thrown)
        std::rethrow_exception(thrown);
    return !compilingStopped;
}

bool Fleet::stopCompiling(Lock& lock) {
    compilingStopped = true;
    return changed.wait_for(lock, kLongestLoadAtExit, [&] { return compilerTasks == tasksDespiteExit; });
}

bool Fleet::startBackgroundTask(const std::function<void(Lock&)>& job) {
    return !closed && !child && inBackground(job, false);
}

void Fleet::awaitCompilerTasks(Lock& lock) {
    changed.wait_for(lock, kLongestStartAtExit, [&] { return compilerTasks == 0; });
}

bool Fleet::occupy(Lock& lock, size_t target) {
    changed.wait(lock, [&] { return closed || !placer.cardBusy(target); });
    if (!closed)
        placer.targets[target].busy = true;
    return !closed;
}

std::string Fleet::noteFailure(size_t target, PieceStatus status, const std::string& failure,
                               double seconds) {
    const bool lost = status != PieceStatus::OutOfMemory;
    const std::string what =
        text("{}{}{}", lost ? "was lost" : "ran out of memory", failure.empty() ? "" : ": ", failure);
    traceDeviceFailure(placer.targets[target].id, what);
    if (placer.targets[target].isRemote() && lost)
        retire(target, what);
    else if (placer.targets[target].isRemote())
        placer.targets[target].restUntil = clockSeconds() + kRestFactor * seconds;
    return text("{} {}", placer.targets[target].id, what);
}

void Fleet::startRequested() {
    if (placer.search == Search::Wanted) {
        placer.search = Search::Running;
        const auto findNothing = [this](const char* reason) {
            slots.resize(placer.countBeforeGpus());
            placer.found({});
            absences.fill(reason);
        };
        const auto job = [this, findNothing](Lock& lock) {
            if (!hadMemoryFor(lock, [&] { runSearch(lock); })) {
                findNothing(kNoMemory);
                announce();
            }
        };
        if (!inBackground(job))
            findNothing("cannot start a thread");
    }
    if (placer.search != Search::Done)
        return;
    for (size_t index = 0; index < slots.size(); ++index) {
        if (placer.targets[index].readiness != Readiness::Wanted)
            continue;
        placer.targets[index].readiness = Readiness::Starting;
        slots[index].starting = inBackground([this, index](Lock& lock) { runDevice(lock, index); });
        if (!slots[index].starting)
            retire(index, "cannot start a thread");
    }
}

void Fleet::announce() {
    for (Client* client : clients)
        client->advance();
    startRequested();
    changed.notify_all();
}

void Fleet::retire(size_t target, const std::string& reason) {
    placer.targets[target].readiness = Readiness::Out;
    slots[target].reason = reason;
    ++changes;
}

void Fleet::start(Lock& lock, size_t index) {
    // The self-check is work on the card, which its other API may be using.
    if (!occupy(lock, index))
        return;
    Device& starting = device(index);
    lock.unlock();
    const double began = clockSeconds();
    const std::string failure = failureOf([&] {
        const std::string problem = starting.start();
        const StandardFloats floats; // a driver may have changed them
        return problem.empty() ? selfCheck(starting) : "failed to start: " + problem;
    });
    const double seconds = clockSeconds() - began;
    guardProcessExit();
    lock.lock();
    placer.targets[index].busy = false;
    placer.started(index, seconds);
    traceWarmUp(placer.targets[index].id, "start and self-check", began, failure);
    if (!failure.empty())
        traceDeviceFailure(placer.targets[index].id, failure);
    unsavedStart |= placer.targets[index].demand >= 1;
    ++changes;
    if (!failure.empty() || closed)
        retire(index, failure.empty() ? slots[index].reason : failure);
    else
        slots[index].reason = starting.notes();
}

void Fleet::runDevice(Lock& lock, size_t index) {
    if (!hadMemoryFor(lock, [&] { start(lock, index); })) {
        placer.targets[index].busy = false;
        retire(index, kNoMemory);
    }
    slots[index].starting = false;
    feed(lock, index);
}

void Fleet::feed(Lock& lock, size_t index) {
    Slot& slot = slots[index];
    while (true) {
        announce();
        changed.wait(lock, [&] { return slot.client || placer.targets[index].readiness == Readiness::Out; });
        if (!slot.client)
            return;
        std::exchange(slot.client, nullptr)->serve(lock, index);
    }
}

void Fleet::post(size_t target, Client& client) {
    slots[target].client = &client;
    changed.notify_all();
}

void Fleet::search(Lock& lock) {
    listsDevices = true;
    if (placer.search == Search::NotYet)
        placer.search = Search::Wanted;
    startRequested();
    changed.wait(lock, [&] { return placer.search == Search::Done; });
}

void Fleet::startAll(Lock& lock) {
    search(lock);
    // One at a time, so that each start is timed alone.
    for (size_t index = 0; index < slots.size(); ++index) {
        if (placer.targets[index].readiness == Readiness::Cold)
            placer.targets[index].readiness = Readiness::Wanted;
        startRequested();
        changed.wait(lock, [&] { return !slots[index].starting; });
    }
}

bool Fleet::settled() const {
    return placer.search != Search::Running && compilerTasks == tasksDespiteExit &&
           std::none_of(slots.begin(), slots.end(), [](const Slot& slot) { return slot.starting; });
}

void Fleet::settle(Lock& lock) {
    changed.wait_for(lock, kLongestStartAtExit, [&] { return settled(); });
}

void Fleet::close(Lock& lock, const CodeTaker& takeCode) {
    constexpr const char* kExiting = "process exiting"; // fits a string without allocating
    if (std::exchange(closed, true))
        return;
    compilingStopped = true;
    if (child)
        return settle(lock);
    if (ranks)
        ranks->stopPreparing();
    if (placer.search != Search::Running)
        placer.search = Search::Done;
    absences.fill(kExiting);
    for (size_t index = 0; index < slots.size(); ++index) {
        if (placer.targets[index].isRemote() && placer.targets[index].readiness != Readiness::Out)
            retire(index, kExiting);
    }
    announce();
    settle(lock);
    for (size_t index = 0; index < slots.size(); ++index) {
        if (!slots[index].device || slots[index].starting || compilerTasks > tasksDespiteExit ||
            !changed.wait_for(lock, kLongestPieceAtExit, [&] { return !placer.cardBusy(index); }))
            continue;
        std::unique_ptr<Device> idle = std::move(slots[index].device);
        std::vector<std::shared_ptr<LoadedKernel>> code = takeCode(index);
        lock.unlock();
        code.clear();
        idle.reset();
        lock.lock();
    }
}

void Fleet::becomeChild() {
    new (&changed) std::condition_variable(); // the old one counts waiters that are gone
    child = true;
    compilerForked |= std::exchange(compilerTasks, 0) > 0;
    tasksDespiteExit = 0;
    threads = 1;
    clients.clear();
    placer.search = Search::Done;
    for (size_t index = kAllThreads; index < slots.size(); ++index) {
        retire(index, kNotAfterFork);
        placer.targets[index].busy = slots[index].starting = false;
    }
    if (settings.targets.allowsSome(Kind::Cpu)) {
        placer.targets[kOneThread].readiness = Readiness::Ready;
        slots[kOneThread].reason.clear();
    }
    // The parent saves what it has learned.
    unsavedSearches.clear();
    unsavedStart = false;
    for (Target& target : placer.targets)
        target.learned.rates.markSaved();
}

} // namespace pyre
