// The devices behind the targets, and the threads that find, start and feed the GPUs.
//
// One mutex guards the fleet, the placer and every running call's schedule. It is never held while a device
// works or a file is written. A member that takes a Lock may release it for a while.
#pragma once

#include "runtime/devices/gpu_search.h"
#include "runtime/devices/settings.h"
#include "runtime/placement/placer.h"
#include "runtime/profile/profile.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace pyre {

using Lock = std::unique_lock<std::mutex>;

class Cluster;

// A running call.
class Client {
public:
    // Hands out whatever pieces can be handed out now.
    virtual void advance() noexcept = 0;

    // Runs the piece that was posted for this target, on the target's own thread.
    virtual void serve(Lock& lock, size_t target) noexcept = 0;

protected:
    ~Client() = default;
};

constexpr const char* kLeftOut = "left out by PYRE_TARGETS";
constexpr const char* kNotAfterFork = "a forked child runs on one CPU thread only";

struct DeviceReport {
    std::string id;
    std::string name;
    bool usable = false;
    std::string reason; // why not, or else remarks
    uint64_t memoryBytes = 0;
    bool software = false;
    size_t target = 0; // if it is usable

    bool isCpu() const { return kindOfId(id) == nameOf(Kind::Cpu); }
};

class Fleet {
public:
    Fleet(std::mutex& mutex, const Settings& settings, Profile remembered);

    // For a thread that is inside a device.
    Lock lock() const { return Lock(mutex); }

    Placer placer;
    std::condition_variable changed;

    Device& device(size_t target) const {
        return placer.targets[target].isRemote() ? *slots[target].device : *cpu;
    }
    Device& cpuDevice() const { return *cpu; } // needs no lock
    unsigned threadsFor(size_t target) const { return target == kOneThread ? 1 : threads; }

    // Null but on rank 0 of a job.
    Cluster* cluster() const { return child || closed ? nullptr : ranks; }

    void addClient(Client& client) { clients.push_back(&client); }
    void removeClient(Client& client) { std::erase(clients, &client); }
    void post(size_t target, Client& client);

    // Begins the search and the starts that the placer wants.
    void startRequested();

    // After a card came free, or a target's readiness changed.
    void announce();

    // The target is Out from now on.
    void retire(size_t target, const std::string& reason);

    // Retires or rests a GPU whose piece failed after `seconds`. Returns the words for it.
    std::string noteFailure(size_t target, PieceStatus status, const std::string& failure, double seconds);

    // Waits for the target's card and makes it busy. False if the process is ending.
    bool occupy(Lock& lock, size_t target);

    // Runs work inside a compiler or a driver on a thread of its own, once that has the lock. Exit and fork
    // wait for it, within reason. False if there can be no such thread.
    bool startCompilerTask(const std::function<void(Lock&)>& task);
    void awaitCompilerTasks(Lock& lock);

    // For such a task, without the lock: runs work that exit does not wait for, and that so must use no
    // device and no static object with a destructor. False if the process began to end meanwhile; the task's
    // device may then be gone.
    bool runDespiteExit(const std::function<void()>& work);

    // No task starts, or goes on to a driver, from now on. False if one is still in a driver after a moment.
    bool stopCompiling(Lock& lock);

    // Runs the job on a thread of its own, once that has the lock. Nothing waits for it. False if there can
    // be none.
    bool startBackgroundTask(const std::function<void(Lock&)>& job);

    // Whether no call is running, and no driver or compiler is being loaded.
    bool atRest() const { return clients.empty() && settled() && compilerTasks == 0; }

    // Counts the changes that make earlier decisions stale.
    uint32_t generation() const { return changes; }

    // These wait: for the search, and then for every candidate to have started or failed.
    void search(Lock& lock);
    void startAll(Lock& lock);

    std::vector<DeviceReport> report() const;

    // Why PYRE_TARGETS leaves nothing to run on. The second throws that as a Failure, if it is so.
    std::string noTargetMessage() const;
    void requireTarget(Lock& lock);

    // What the profile's file lacks. Each thing is handed out once.
    Profile takeNews();
    bool hasNews() const { return unsavedStart || (placer.searchedForWork() && !unsavedSearches.empty()); }
    void forget();

    // Waits, within reason, until no driver is being loaded or started, and no task needs one.
    void settle(Lock& lock);

    // Before the process ends: releases the GPUs, and first their code, while their drivers are still whole.
    using CodeTaker = std::function<std::vector<std::shared_ptr<LoadedKernel>>(size_t target)>;
    void close(Lock& lock, const CodeTaker& takeCode);

    // In a forked child, where no other thread and no driver has survived.
    void becomeChild();

private:
    struct Slot {
        std::unique_ptr<Device> device;
        DeviceInfo info;
        std::string reason;       // why it is Out, or else remarks
        Client* client = nullptr; // has posted a piece
        bool starting = false;
    };

    bool settled() const;
    void addCluster();
    Target gpuTarget(Kind kind, const SeenDevice& seen, std::vector<std::string>& cards) const;
    std::string exclusion(const Target& target, const SeenDevice& seen) const;
    std::string searchKey(Kind kind) const;
    void runSearch(Lock& lock);
    void admit(GpuSearches& searches);
    void runDevice(Lock& lock, size_t target);
    void feed(Lock& lock, size_t target);
    void start(Lock& lock, size_t target);

    template <typename Job>
    bool inBackground(const Job& job, bool loads = true); // a driver or a compiler

    std::mutex& mutex;
    const Settings& settings;
    Profile remembered;
    std::map<std::string, SearchEntry> unsavedSearches;
    std::unique_ptr<Device> cpu;
    Cluster* ranks = nullptr;
    unsigned threads;
    std::deque<Slot> slots; // by target
    std::array<std::string, kGpuKinds.size()> absences;
    std::vector<Client*> clients;
    std::atomic<uint32_t> changes = 0;
    unsigned compilerTasks = 0;
    unsigned tasksDespiteExit = 0; // among those
    bool compilerForked = false;   // to a fork, which may have left a compiler half changed
    bool compilingStopped = false;
    bool listsDevices = false; // someone asked for them, and not only for speed
    bool unsavedStart = false;
    bool closed = false;
    bool child = false;
};

// Has exit() on this thread wait for starting devices before any driver's own exit handler runs.
void guardThisThreadsExit();

// Has the fleet closed before the exit handlers that a driver has registered so far.
void guardProcessExit();

} // namespace pyre
