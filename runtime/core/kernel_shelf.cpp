// In the kernels' profile a device's key has one of these before it: a kernel's hash, for its rates and
// compile time; "compile", for the time that a kernel of size 1 takes; or "load", for the time from the
// cache.
#include "runtime/core/kernel_shelf.h"

#include "runtime/support/text.h"

#include <utility>

namespace pyre {

namespace {

// Until they are measured.
constexpr double kCompileSeconds = 0.04;
constexpr double kLoadSeconds = 0.008;

// What its compile time is taken to be in proportion to.
double sizeOf(const ir::Kernel& kernel) {
    constexpr double kExpandedLength = 60, kFixedCost = 600; // in instructions
    double instructions = 0;
    for (const ir::Instruction& instruction : kernel.code)
        instructions += instruction.op >= ir::Op::Math ? kExpandedLength : 1;
    return 1 + instructions / kFixedCost;
}

void put(Profile& into, const std::string& key, const DeviceMemory& memory, uint64_t used) {
    into.devices[key] = {used, memory};
    into.trim(kMostKernelEntries);
}

} // namespace

Profile& KernelShelf::memory() {
    if (!remembered) {
        remembered = profile.ofKernels().load();
        for (const auto& [key, entry] : remembered->devices)
            uses = std::max(uses, entry.used);
    }
    return *remembered;
}

std::string KernelShelf::hostKey() const {
    return pyre::hostKey(fleet.device(kCpuOne).info().name);
}

std::shared_ptr<ShelvedKernel> KernelShelf::find(Lock& lock, std::string_view blob) {
    auto found = std::ranges::find_if(kernels, [&](const auto& kernel) { return kernel->blob == blob; });
    if (found == kernels.end()) {
        lock.unlock();
        std::optional<ir::Kernel> kernel = ir::fromBlob(blob);
        const ir::Fingerprint fingerprint = kernel ? ir::fingerprintOf(*kernel) : ir::Fingerprint();
        lock.lock();
        if (!kernel)
            return nullptr;
        found = std::ranges::find(kernels, fingerprint, &ShelvedKernel::fingerprint);
        if (found == kernels.end()) {
            makeRoom();
            auto fresh = std::make_shared<ShelvedKernel>(ShelvedKernel{std::move(*kernel), fingerprint});
            fresh->state.host = recall(*fresh, hostKey());
            found = kernels.insert(kernels.end(), std::move(fresh));
        }
        (*found)->blob = blob;
    }
    (*found)->lastUse = ++uses;
    update(**found);
    return *found;
}

void KernelShelf::makeRoom() {
    while (kernels.size() >= kMostKernels) {
        const auto oldest = std::ranges::min_element(kernels, {}, [](const auto& kernel) {
            return std::pair(kernel.use_count() > 1, kernel->lastUse);
        });
        if (oldest->use_count() > 1)
            return;
        gatherNews(**oldest);
        // Unloading calls into a compiler or a driver, so it is a chore like loading.
        const auto doomed = std::make_shared<std::vector<ShelvedKernel::Code>>();
        const bool loaded =
            std::ranges::any_of((*oldest)->code, [](const auto& code) { return code.loaded != nullptr; });
        if (loaded && !fleet.startChore([doomed](Lock& lock) {
                lock.unlock();
                doomed->clear();
                lock.lock();
            }))
            return;
        doomed->swap((*oldest)->code);
        kernels.erase(oldest);
    }
}

KernelSite KernelShelf::recall(const ShelvedKernel& kernel, const std::string& key) {
    const auto& entries = memory().devices;
    const auto startOf = [&](const std::string& name, double otherwise) {
        const auto entry = entries.find(name);
        return entry != entries.end() && entry->second.memory.startSeconds > 0
                   ? entry->second.memory.startSeconds
                   : otherwise;
    };
    KernelSite site{key};
    if (const auto entry = entries.find(kernelKey(kernel.hash(), key)); entry != entries.end())
        site.memory = entry->second.memory;
    if (site.memory.startSeconds == 0)
        site.codeSeconds = startOf("compile|" + key, kCompileSeconds) * sizeOf(kernel.kernel);
    else if (profile.enabled())
        site.codeSeconds = std::min(startOf("load|" + key, kLoadSeconds), site.memory.startSeconds);
    else
        site.codeSeconds = site.memory.startSeconds;
    return site;
}

void KernelShelf::update(ShelvedKernel& kernel) {
    const std::vector<Target>& targets = fleet.placer.targets;
    std::vector<KernelSite>& sites = kernel.state.sites;
    sites.resize(targets.size());
    kernel.code.resize(targets.size());
    // Only GPUs that were presumed, and so have no code, are ever replaced.
    for (size_t index = 0; index < targets.size(); ++index) {
        if (sites[index].key != targets[index].key)
            sites[index] = recall(kernel, targets[index].key);
    }
}

void KernelShelf::noteBuild(ShelvedKernel& kernel, size_t target, double seconds, bool fromCache) {
    KernelSite& site = kernel.state.sites[target];
    if (!fromCache || site.memory.startSeconds == 0)
        site.memory.startSeconds = seconds;
    kernel.unsaved = true;
    // The next process will have to open the generator too, so only the first build speaks for it.
    if (builtFor[target])
        return;
    builtFor.set(target);
    const DeviceMemory measured{.rates = {},
                                .startSeconds = fromCache ? seconds : seconds / sizeOf(kernel.kernel)};
    for (Profile* into : {&memory(), &news})
        put(*into, (fromCache ? "load|" : "compile|") + site.key, measured, uses);
}

void KernelShelf::gatherNews(ShelvedKernel& kernel) {
    if (!std::exchange(kernel.unsaved, false))
        return;
    const auto gather = [&](KernelSite& site) {
        if (site.memory.rates.empty() && site.memory.startSeconds == 0)
            return;
        const std::string key = kernelKey(kernel.hash(), site.key);
        put(news, key, site.memory, kernel.lastUse);
        site.memory.rates.markSaved();
        put(memory(), key, site.memory, kernel.lastUse);
    };
    gather(kernel.state.host);
    std::ranges::for_each(kernel.state.sites, gather);
}

Profile KernelShelf::takeNews() {
    for (const std::shared_ptr<ShelvedKernel>& kernel : kernels)
        gatherNews(*kernel);
    return std::exchange(news, {});
}

bool KernelShelf::hasNews() const {
    return !news.devices.empty() || std::ranges::any_of(kernels, &ShelvedKernel::unsaved);
}

std::vector<KernelRates> KernelShelf::rates() {
    Profile known = memory();
    for (const std::shared_ptr<ShelvedKernel>& kernel : kernels) {
        known.devices[kernelKey(kernel->hash(), hostKey())].memory = kernel->state.host.memory;
        for (const KernelSite& site : kernel->state.sites)
            known.devices[kernelKey(kernel->hash(), site.key)].memory = site.memory;
    }
    const std::vector<Target>& targets = fleet.placer.targets;
    std::vector<KernelRates> all;
    for (const auto& [key, entry] : known.devices) {
        const auto parts = splitKernelKey(key);
        if (!parts || (entry.memory.rates.empty() && entry.memory.startSeconds == 0))
            continue;
        const auto& [hash, device] = *parts;
        if (const auto target = std::ranges::find(targets, device, &Target::key); target != targets.end())
            all.push_back({hash, target->id, entry.memory});
        else if (device == hostKey())
            all.push_back({hash, "host", entry.memory});
    }
    return all;
}

void KernelShelf::forget() {
    remembered = news = {};
    for (const std::shared_ptr<ShelvedKernel>& kernel : kernels) {
        kernel->state.host.memory = {};
        for (KernelSite& site : kernel->state.sites)
            site.memory = {};
    }
}

std::vector<std::shared_ptr<LoadedKernel>> KernelShelf::takeCode(size_t target) {
    std::vector<std::shared_ptr<LoadedKernel>> taken;
    for (const std::shared_ptr<ShelvedKernel>& kernel : kernels) {
        if (target < kernel->code.size() && kernel->code[target].loaded)
            taken.push_back(std::move(kernel->code[target].loaded));
    }
    return taken;
}

void KernelShelf::becomeChild() {
    for (size_t target = kFirstGpu; target < fleet.placer.targets.size(); ++target)
        std::ranges::move(takeCode(target), std::back_inserter(orphans));
    for (const std::shared_ptr<ShelvedKernel>& kernel : kernels) {
        for (KernelSite& site : kernel->state.sites)
            site.code = site.code == Readiness::Starting ? Readiness::Cold : site.code;
    }
    takeNews(); // the parent saves what it has learned
}

} // namespace pyre
