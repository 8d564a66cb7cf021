#include "runtime/core/fleet.h"

#include "runtime/cluster/cluster.h"
#include "runtime/core/call_trace.h"
#include "runtime/core/failure.h"
#include "runtime/core/host.h"
#include "runtime/core/membership.h"
#include "runtime/core/plugin.h"
#include "runtime/exercise/exercise.h"
#include "runtime/support/text.h"

#include <csignal>
#include <thread>
#include <utility>

namespace pyre {

namespace {

// A driver that hangs must not keep the process from ending.
constexpr std::chrono::seconds kLongestStartAtExit{20};
constexpr std::chrono::seconds kLongestPieceAtExit{1};

// A GPU that ran out of memory is passed over for this many times what the attempt cost.
constexpr double kRestFactor = 100;

constexpr const char* kNotAfterFork = "a forked child runs on one CPU thread only";

std::string uuidText(const DeviceInfo& info) {
    std::string digits;
    for (const uint8_t byte : info.uuid)
        digits += text("{:02x}", byte);
    return info.uuid == decltype(info.uuid){} ? "-" : digits;
}

} // namespace

Fleet::Fleet(std::mutex& mutex, const Settings& settings, Profile profile)
    : mutex(mutex), settings(settings), remembered(std::move(profile)),
      cpu(makeCpuDevice(settings.highestIsa)), threads(settings.threads) {
    const DeviceInfo& info = cpu->info();
    for (const size_t index : {kCpuOne, kCpuAll}) {
        Target target;
        target.id = index == kCpuOne ? "cpu:1" : "cpu:all";
        target.key = profileKey(
            {"cpu", info.name, info.speedKey, index == kCpuOne ? "one thread" : text("all of {}", threads)});
        target.memory = remembered.devices[target.key].memory;
        std::string reason = exclusion(target);
        if (reason.empty() && index == kCpuAll && threads == 1 && settings.targets.allows("cpu:1"))
            reason = "the same as cpu:1, since only one thread is allowed";
        target.readiness = reason.empty() ? Readiness::Ready : Readiness::Out;
        placer.targets.push_back(std::move(target));
        slots.push_back({nullptr, info, reason.empty() ? cpu->notes() : reason});
    }

    addCluster();

    // The GPUs that this machine had last time are presumed, so that none is opened just to find out.
    placer.search = Search::Done;
    bool searchedBefore = true;
    std::vector<std::string> cards;
    for (const Kind kind : kGpuKinds) {
        if (!settings.targets.allowsSome(kind))
            continue;
        placer.search = Search::NotYet;
        const auto entry = remembered.searches.find(searchKey(kind));
        if (entry == remembered.searches.end()) {
            searchedBefore = false;
            continue;
        }
        placer.searchSeconds += std::max(entry->second.seconds, 1e-6);
        for (const SeenDevice& seen : entry->second.seen) {
            if (slots.size() == kMostTargets)
                break;
            placer.targets.push_back(gpuTarget(kind, seen, cards));
            slots.push_back({nullptr, {}, exclusion(placer.targets.back())});
        }
    }
    leaveCardsToOtherRanks();
    if (!searchedBefore)
        placer.searchSeconds = 0;
    placer.seed = std::bit_cast<uint64_t>(clockSeconds());
}

std::string Fleet::searchKey(Kind kind) const {
    return profileKey({nameOf(kind), hostName(), cpu->info().name});
}

std::string Fleet::exclusion(const Target& target) const {
    if (!settings.targets.allows(target.id))
        return kLeftOut;
    if (target.software && !settings.targets.names(target.id))
        return text("a software device, used only when PYRE_TARGETS names {}", nameOf(target.kind));
    return {};
}

Target Fleet::gpuTarget(Kind kind, const SeenDevice& seen, std::vector<std::string>& cards) const {
    Target target{.id = seen.id, .key = seen.key, .kind = kind, .software = seen.software};
    cards.push_back(seen.uuid == "-" ? seen.id : seen.uuid);
    target.card = 1 + (std::find(cards.begin(), cards.end(), cards.back()) - cards.begin());
    if (const auto entry = remembered.devices.find(seen.key); entry != remembered.devices.end())
        target.memory = entry->second.memory;
    if (!exclusion(target).empty())
        target.readiness = Readiness::Out;
    return target;
}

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
        std::thread([this, job] {
            const StandardFloats floats;
            Lock lock(mutex);
            hadMemoryFor(lock, [&] { job(lock); });
        }).detach();
    } catch (const std::exception&) {
        launched = false;
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return launched;
}

// It needs no start and no self-check: the ranks are of one release, and each checks its own GPUs.
void Fleet::addCluster() {
    Membership* member = membership();
    if (!member || member->link.rank != 0)
        return;
    const DeviceInfo& info = member->others;
    Target target{.id = nameOf(Kind::Mpi),
                  .key = profileKey({nameOf(Kind::Mpi), info.name, info.speedKey}),
                  .kind = Kind::Mpi,
                  .card = SIZE_MAX,
                  .readiness = Readiness::Ready};
    target.memory = remembered.devices[target.key].memory;
    target.suspect.set();
    placer.targets.push_back(std::move(target));
    slots.push_back({std::make_unique<Cluster>(member->link, info), info, ""});
    if (!inBackground([this](Lock& lock) { feed(lock, kFirstGpu); }))
        retire(kFirstGpu, "cannot start a thread");
}

Cluster* Fleet::cluster() const {
    const bool present = placer.firstFound() > kFirstGpu && !child;
    return present ? static_cast<Cluster*>(slots[kFirstGpu].device.get()) : nullptr;
}

// A software device is no card: it runs on the cores.
void Fleet::leaveCardsToOtherRanks() {
    std::vector<size_t> cards; // CUDA's first
    for (size_t index = placer.firstFound(); index < slots.size(); ++index) {
        Target& target = placer.targets[index];
        if (target.readiness == Readiness::Out || target.software)
            continue;
        const size_t number = std::ranges::find(cards, target.card) - cards.begin();
        const bool hidden =
            number == cards.size() && settings.seat.onlyCudaCards && target.kind != Kind::Cuda;
        if (number == cards.size() && !hidden)
            cards.push_back(target.card);
        if (hidden || !settings.seat.hasCard(number))
            retire(index, "left to another rank on this host");
    }
}

bool Fleet::startChore(const std::function<void(Lock&)>& chore) {
    const auto job = [this, chore](Lock& lock) {
        hadMemoryFor(lock, [&] { chore(lock); });
        --chores;
        announce();
    };
    const bool launched = !closed && !choresLost && inBackground(job);
    chores += launched ? 1 : 0;
    return launched;
}

bool Fleet::startErrand(const std::function<void(Lock&)>& job) {
    return !closed && !child && inBackground(job, false);
}

void Fleet::finishChores(Lock& lock) {
    changed.wait_for(lock, kLongestStartAtExit, [&] { return chores == 0; });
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
    if (target >= kFirstGpu && lost)
        retire(target, what);
    else if (target >= kFirstGpu)
        placer.targets[target].restUntil = clockSeconds() + kRestFactor * seconds;
    return text("{} {}", placer.targets[target].id, what);
}

void Fleet::grantWishes() {
    if (placer.search == Search::Wanted) {
        placer.search = Search::Running;
        const auto findNothing = [this](const char* reason) {
            slots.resize(placer.firstFound());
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
    for (size_t index = kFirstGpu; index < slots.size(); ++index) {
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
    grantWishes();
    changed.notify_all();
}

void Fleet::retire(size_t target, const std::string& reason) {
    placer.targets[target].readiness = Readiness::Out;
    slots[target].reason = reason;
    ++changes;
}

void Fleet::runSearch(Lock& lock) {
    std::array<Discovery, kGpuKinds.size()> found;
    std::array<double, kGpuKinds.size()> seconds{};
    lock.unlock();
    for (size_t index = 0; index < kGpuKinds.size(); ++index) {
        if (!settings.targets.allowsSome(kGpuKinds[index]))
            continue;
        const double began = clockSeconds();
        found[index].absence = failureOf([&] {
            found[index] = discoverDevices(kGpuKinds[index]);
            return found[index].absence;
        });
        seconds[index] = clockSeconds() - began;
        traceWarmUp(text("{}:0", nameOf(kGpuKinds[index])),
                    found[index].devices.empty() ? "search, in vain" : "search", began, "");
    }
    guardProcessExit();
    lock.lock();
    admit(found, seconds);
    announce();
}

void Fleet::admit(std::array<Discovery, kGpuKinds.size()>& found,
                  const std::array<double, kGpuKinds.size()>& seconds) {
    std::vector<Target> gpus;
    std::vector<std::string> cards, models;
    slots.resize(placer.firstFound());
    placer.searchSeconds = 0;
    for (size_t index = 0; index < kGpuKinds.size(); ++index) {
        const Kind kind = kGpuKinds[index];
        if (!settings.targets.allowsSome(kind))
            continue;
        absences[index] = found[index].absence;
        placer.searchSeconds += seconds[index];
        SearchEntry& entry = unsavedSearches[searchKey(kind)] = {0, seconds[index], {}};
        for (size_t number = 0; number < found[index].devices.size() && slots.size() < kMostTargets;
             ++number) {
            std::unique_ptr<Device>& device = found[index].devices[number];
            const DeviceInfo info = device->info();
            // Two cards of one model may sit in unequal slots, so each has its own rates.
            models.push_back(profileKey({nameOf(kind), info.name, info.speedKey}));
            const auto ordinal = std::count(models.begin(), models.end(), models.back());
            const SeenDevice seen{text("{}:{}", nameOf(kind), number), uuidText(info), info.software,
                                  text("{}|{}", models.back(), ordinal)};
            Target& target = gpus.emplace_back(gpuTarget(kind, seen, cards));
            slots.push_back(
                {std::move(device), info, info.unusable.empty() ? exclusion(target) : info.unusable});
            if (info.unusable.empty())
                entry.seen.push_back(seen);
            if (closed || !info.unusable.empty())
                target.readiness = Readiness::Out;
        }
    }
    placer.found(std::move(gpus));
    leaveCardsToOtherRanks();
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
        return problem.empty() ? selfCheck(starting, runReference) : "failed to start: " + problem;
    });
    const double seconds = clockSeconds() - began;
    guardProcessExit();
    lock.lock();
    placer.targets[index].busy = false;
    placer.started(index, seconds);
    traceWarmUp(placer.targets[index].id, "start and self-check", began, failure);
    if (!failure.empty())
        traceDeviceFailure(placer.targets[index].id, failure);
    unsavedStart |= placer.targets[index].urge >= 1;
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
    if (placer.search == Search::NotYet)
        placer.search = Search::Wanted;
    grantWishes();
    changed.wait(lock, [&] { return placer.search == Search::Done; });
}

void Fleet::startAll(Lock& lock) {
    search(lock);
    // One at a time, so that each start is timed alone.
    for (size_t index = kFirstGpu; index < slots.size(); ++index) {
        if (placer.targets[index].readiness == Readiness::Cold)
            placer.targets[index].readiness = Readiness::Wanted;
        grantWishes();
        changed.wait(lock, [&] { return !slots[index].starting; });
    }
}

std::vector<DeviceReport> Fleet::report() const {
    std::vector<DeviceReport> reports;
    const auto addTargetsOf = [&](Kind kind) {
        const size_t before = reports.size();
        for (size_t index = 0; index < slots.size(); ++index) {
            const Target& target = placer.targets[index];
            const Slot& slot = slots[index];
            if (target.kind != kind)
                continue;
            const std::string name =
                index != kCpuAll ? slot.info.name
                                 : text("{}, {} thread{}", slot.info.name, threads, threads == 1 ? "" : "s");
            reports.push_back({target.id, name, target.readiness != Readiness::Out, slot.reason,
                               slot.info.memoryBytes, target.software, index});
        }
        return reports.size() > before;
    };
    const auto addMissing = [&](const std::string& id, const std::string& reason) {
        if (std::none_of(reports.begin(), reports.end(),
                         [&](const DeviceReport& report) { return report.id == id; }))
            reports.push_back({id, "none", false, reason, 0, false, 0});
    };
    addTargetsOf(Kind::Cpu);
    for (size_t index = 0; index < kGpuKinds.size(); ++index) {
        const Kind kind = kGpuKinds[index];
        const bool some = addTargetsOf(kind);
        const std::string absence = !settings.targets.allowsSome(kind) ? kLeftOut
                                    : child                            ? kNotAfterFork
                                    : some                             ? "there is no such device"
                                                                       : absences[index];
        if (!some)
            addMissing(text("{}:0", nameOf(kind)), absence);
        for (const std::string& entry : settings.targets.listed()) {
            if (kindOfId(entry) == nameOf(kind) && entry != nameOf(kind))
                addMissing(entry, absence);
        }
    }
    if (!addTargetsOf(Kind::Mpi) && settings.targets.names(nameOf(Kind::Mpi)))
        addMissing(nameOf(Kind::Mpi), "there is no other rank; that takes PYRE_MPI=on and a launcher");
    return reports;
}

Profile Fleet::takeNews() {
    Profile news;
    unsavedStart = false;
    news.searches = std::exchange(unsavedSearches, {});
    for (Target& target : placer.targets) {
        if (target.readiness == Readiness::Cold ||
            (target.memory.rates.empty() && target.memory.startSeconds == 0))
            continue;
        news.devices[target.key].memory = target.memory;
        target.memory.rates.markSaved();
    }
    return news;
}

void Fleet::forget() {
    remembered = {};
    for (Target& target : placer.targets)
        target.memory.rates = {};
    ++changes;
}

bool Fleet::settled() const {
    return placer.search != Search::Running && chores == 0 &&
           std::none_of(slots.begin(), slots.end(), [](const Slot& slot) { return slot.starting; });
}

void Fleet::settle(Lock& lock) {
    changed.wait_for(lock, kLongestStartAtExit, [&] { return settled(); });
}

void Fleet::close(Lock& lock, const CodeTaker& takeCode) {
    constexpr const char* kExiting = "process exiting"; // fits a string without allocating
    if (std::exchange(closed, true))
        return;
    if (child)
        return finishChores(lock);
    if (placer.search != Search::Running)
        placer.search = Search::Done;
    absences.fill(kExiting);
    for (size_t index = kFirstGpu; index < slots.size(); ++index) {
        if (placer.targets[index].readiness != Readiness::Out)
            retire(index, kExiting);
    }
    announce();
    settle(lock);
    for (size_t index = kFirstGpu; index < slots.size(); ++index) {
        if (slots[index].starting || chores > 0 ||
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
    choresLost |= std::exchange(chores, 0) > 0;
    threads = 1;
    clients.clear();
    placer.search = Search::Done;
    for (size_t index = kCpuAll; index < slots.size(); ++index) {
        retire(index, kNotAfterFork);
        placer.targets[index].busy = slots[index].starting = false;
    }
    if (settings.targets.allowsSome(Kind::Cpu)) {
        placer.targets[kCpuOne].readiness = Readiness::Ready;
        slots[kCpuOne].reason.clear();
    }
    // The parent saves what it has learned.
    unsavedSearches.clear();
    unsavedStart = false;
    for (Target& target : placer.targets)
        target.memory.rates.markSaved();
}

} // namespace pyre
