// Which devices the fleet has: those that the profile remembers, those that a search finds, and why any is
// left out.
#include "runtime/devices/failure.h"
#include "runtime/devices/fleet.h"
#include "runtime/devices/host.h"
#include "runtime/support/text.h"

#include <utility>

namespace pyre {

Fleet::Fleet(std::mutex& mutex, const Settings& settings, Profile profile)
    : mutex(mutex), settings(settings), remembered(std::move(profile)),
      cpu(makeCpuDevice(settings.highestIsa)), threads(settings.threads) {
    const DeviceInfo& info = cpu->info();
    placer.targets.push_back({.id = nameOf(Kind::Host),
                              .key = hostKey(info.name),
                              .kind = Kind::Host,
                              .readiness = Readiness::Ready});
    slots.push_back({nullptr, info, ""});
    for (const size_t index : {kOneThread, kAllThreads}) {
        Target target;
        target.id = index == kOneThread ? "cpu:1" : "cpu:all";
        target.key = profileKey({"cpu", info.name, info.speedKey,
                                 index == kOneThread ? "one thread" : text("all of {}", threads)});
        target.learned = remembered.devices[target.key].learned;
        std::string reason = exclusion(target, {});
        if (reason.empty() && index == kAllThreads && threads == 1 && settings.targets.allows("cpu:1"))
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
            slots.push_back({nullptr, {}, exclusion(placer.targets.back(), seen)});
        }
    }
    if (!searchedBefore)
        placer.searchSeconds = 0;
    placer.seed = std::bit_cast<uint64_t>(clockSeconds());
}

std::string Fleet::searchKey(Kind kind) const {
    return profileKey({nameOf(kind), hostName() + visibilitySettings(), cpu->info().name});
}

std::string Fleet::exclusion(const Target& target, const SeenDevice& seen) const {
    if (!settings.targets.allows(target.id))
        return kLeftOut;
    if (target.software && !settings.targets.names(target.id))
        return text("a software device, used only when PYRE_TARGETS names {}", nameOf(target.kind));
    if (std::ranges::count(settings.share.cardsOfOthers, cardName(seen.id, seen.uuid)) > 0)
        return "left to another rank on this host";
    return {};
}

Target Fleet::gpuTarget(Kind kind, const SeenDevice& seen, std::vector<std::string>& cards) const {
    Target target{.id = seen.id, .key = seen.key, .kind = kind, .software = seen.software};
    cards.push_back(cardName(seen.id, seen.uuid));
    target.card = 1 + (std::find(cards.begin(), cards.end(), cards.back()) - cards.begin());
    if (const auto entry = remembered.devices.find(seen.key); entry != remembered.devices.end())
        target.learned = entry->second.learned;
    if (!exclusion(target, seen).empty())
        target.readiness = Readiness::Out;
    return target;
}

void Fleet::runSearch(Lock& lock) {
    const bool thorough = listsDevices;
    lock.unlock();
    GpuSearches searches = searchGpus(settings.targets, thorough);
    guardProcessExit();
    lock.lock();
    admit(searches);
    announce();
}

void Fleet::admit(GpuSearches& searches) {
    std::vector<Target> gpus;
    std::vector<std::string> cards, models;
    slots.resize(placer.countBeforeGpus());
    placer.searchSeconds = 0;
    for (size_t index = 0; index < kGpuKinds.size(); ++index) {
        const Kind kind = kGpuKinds[index];
        if (!settings.targets.allowsSome(kind))
            continue;
        auto& [found, seconds] = searches[index];
        absences[index] = found.absence;
        placer.searchSeconds += seconds;
        SearchEntry& entry = unsavedSearches[searchKey(kind)] = {0, seconds, {}};
        for (size_t number = 0; number < found.devices.size() && slots.size() < kMostTargets; ++number) {
            std::unique_ptr<Device>& device = found.devices[number];
            const DeviceInfo info = device->info();
            // Two cards of one model may sit in unequal slots, so each has its own rates.
            models.push_back(profileKey({nameOf(kind), info.name, info.speedKey}));
            const auto ordinal = std::count(models.begin(), models.end(), models.back());
            const SeenDevice seen{text("{}:{}", nameOf(kind), number), uuidText(info), info.software,
                                  text("{}|{}", models.back(), ordinal)};
            Target& target = gpus.emplace_back(gpuTarget(kind, seen, cards));
            slots.push_back(
                {std::move(device), info, info.unusable.empty() ? exclusion(target, seen) : info.unusable});
            if (info.unusable.empty())
                entry.seen.push_back(seen);
            if (closed || !info.unusable.empty())
                target.readiness = Readiness::Out;
        }
    }
    placer.found(std::move(gpus));
    ++changes;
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
            const std::string name = index != kAllThreads ? slot.info.name
                                                          : text("{}, {} thread{}", slot.info.name, threads,
                                                                 threads == 1 ? "" : "s");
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

std::string Fleet::noTargetMessage() const {
    std::vector<std::string> reasons;
    for (const DeviceReport& device : report()) {
        if (device.reason != kLeftOut)
            reasons.push_back(
                text("{}: {}", device.id, device.usable ? "failed in this call" : device.reason));
    }
    return text("no target that PYRE_TARGETS allows is usable ({})", join(reasons, "; "));
}

void Fleet::requireTarget(Lock& lock) {
    if (placer.cpuAllowed())
        return;
    search(lock);
    if (!placer.remotePossible())
        throw Failure(PYRE_NO_TARGET, noTargetMessage());
}

Profile Fleet::takeNews() {
    Profile news;
    unsavedStart = false;
    news.searches = std::exchange(unsavedSearches, {});
    for (Target& target : placer.targets) {
        if (target.readiness == Readiness::Cold ||
            (target.learned.rates.empty() && target.learned.startSeconds == 0))
            continue;
        news.devices[target.key].learned = target.learned;
        target.learned.rates.markSaved();
    }
    return news;
}

void Fleet::forget() {
    remembered = {};
    for (Target& target : placer.targets)
        target.learned.rates = {};
    ++changes;
}

} // namespace pyre
