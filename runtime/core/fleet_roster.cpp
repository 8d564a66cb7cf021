// Which devices the fleet has: those that the profile remembers, those that a search finds, and why any is
// left out.
#include "runtime/core/call_trace.h"
#include "runtime/core/failure.h"
#include "runtime/core/fleet.h"
#include "runtime/core/host.h"
#include "runtime/core/plugin.h"
#include "runtime/support/text.h"

#include <utility>

namespace pyre {

namespace {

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

} // namespace pyre
