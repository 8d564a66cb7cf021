// In the kernels' profile a device's key has one of these before it: a kernel's hash, for its rates and
// compile time; "compile", for the time that a kernel of size 1 takes; or "load", for the time from the
// cache.
#include "runtime/kernels/kernel_cache.h"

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
        instructions += ir::isExpanded(instruction.op) ? kExpandedLength : 1;
    return 1 + instructions / kFixedCost;
}

void put(Profile& into, const std::string& key, const Learned& learned, uint64_t used) {
    into.devices[key] = {used, learned};
    into.trim(kMostKernelEntries);
}

} // namespace

Profile& KernelCache::stored() {
    if (!remembered) {
        remembered = profile.ofKernels().load();
        for (const auto& [key, entry] : remembered->devices)
            uses = std::max(uses, entry.used);
    }
    return *remembered;
}

std::shared_ptr<CachedKernel> KernelCache::find(Lock& lock, std::string_view blob) {
    auto found = std::ranges::find_if(kernels, [&](const auto& kernel) { return kernel->blob == blob; });
    if (found == kernels.end()) {
        lock.unlock();
        std::optional<ir::Kernel> kernel = ir::fromBlob(blob);
        const ir::Fingerprint fingerprint = kernel ? ir::fingerprintOf(*kernel) : ir::Fingerprint();
        lock.lock();
        if (!kernel)
            return nullptr;
        found = std::ranges::find(kernels, fingerprint, &CachedKernel::fingerprint);
        if (found == kernels.end()) {
            makeRoom();
            auto fresh = std::make_shared<CachedKernel>(CachedKernel{std::move(*kernel), fingerprint});
            found = kernels.insert(kernels.end(), std::move(fresh));
        }
        (*found)->blob = blob;
    }
    (*found)->lastUse = ++uses;
    update(**found);
    return *found;
}

void KernelCache::makeRoom() {
    while (kernels.size() >= kMostKernels) {
        const auto oldest = std::ranges::min_element(kernels, {}, [](const auto& kernel) {
            return std::pair(kernel.use_count() > 1, kernel->lastUse);
        });
        if (oldest->use_count() > 1)
            return;
        gatherNews(**oldest);
        // Unloading calls into a compiler or a driver, so it is a task like loading.
        const auto doomed = std::make_shared<std::vector<CachedKernel::Code>>();
        const bool loaded =
            std::ranges::any_of((*oldest)->code, [](const auto& code) { return code.loaded != nullptr; });
        if (loaded && !fleet.startCompilerTask([doomed](Lock& lock) {
                lock.unlock();
                doomed->clear();
                lock.lock();
            }))
            return;
        doomed->swap((*oldest)->code);
        kernels.erase(oldest);
    }
}

KernelOnTarget KernelCache::recall(const CachedKernel& kernel, const std::string& key) {
    const auto& entries = stored().devices;
    const auto startOf = [&](const std::string& name, double otherwise) {
        const auto entry = entries.find(name);
        return entry != entries.end() && entry->second.learned.startSeconds > 0
                   ? entry->second.learned.startSeconds
                   : otherwise;
    };
    KernelOnTarget onTarget{key};
    if (const auto entry = entries.find(kernelKey(kernel.hash(), key)); entry != entries.end())
        onTarget.learned = entry->second.learned;
    if (onTarget.learned.startSeconds == 0)
        onTarget.codeSeconds = startOf("compile|" + key, kCompileSeconds) * sizeOf(kernel.kernel);
    else if (profile.enabled())
        onTarget.codeSeconds = std::min(startOf("load|" + key, kLoadSeconds), onTarget.learned.startSeconds);
    else
        onTarget.codeSeconds = onTarget.learned.startSeconds;
    return onTarget;
}

void KernelCache::update(CachedKernel& kernel) {
    const std::vector<Target>& targets = fleet.placer.targets;
    std::vector<KernelOnTarget>& entries = kernel.state.on;
    entries.resize(targets.size());
    kernel.code.resize(targets.size());
    // Only GPUs that were presumed, and so have no code, are ever replaced.
    for (size_t index = 0; index < targets.size(); ++index) {
        if (entries[index].key != targets[index].key)
            entries[index] = recall(kernel, targets[index].key);
    }
}

void KernelCache::noteBuild(CachedKernel& kernel, size_t target, double seconds, bool fromCache) {
    KernelOnTarget& onTarget = kernel.state.on[target];
    if (!fromCache || onTarget.learned.startSeconds == 0)
        onTarget.learned.startSeconds = seconds;
    kernel.unsaved = true;
    // The next process will have to open the generator too, so only the first build speaks for it.
    if (builtFor[target])
        return;
    builtFor.set(target);
    const Learned measured{.rates = {},
                           .startSeconds = fromCache ? seconds : seconds / sizeOf(kernel.kernel)};
    for (Profile* into : {&stored(), &news})
        put(*into, (fromCache ? "load|" : "compile|") + onTarget.key, measured, uses);
}

void KernelCache::gatherNews(CachedKernel& kernel) {
    if (!std::exchange(kernel.unsaved, false))
        return;
    const auto gather = [&](KernelOnTarget& onTarget) {
        if (onTarget.learned.rates.empty() && onTarget.learned.startSeconds == 0)
            return;
        const std::string key = kernelKey(kernel.hash(), onTarget.key);
        put(news, key, onTarget.learned, kernel.lastUse);
        onTarget.learned.rates.markSaved();
        put(stored(), key, onTarget.learned, kernel.lastUse);
    };
    std::ranges::for_each(kernel.state.on, gather);
    if (kernel.origin)
        news.labels[kernel.hash()] = stored().labels[kernel.hash()] = kernel.origin->label();
}

Profile KernelCache::takeNews() {
    for (const std::shared_ptr<CachedKernel>& kernel : kernels)
        gatherNews(*kernel);
    return std::exchange(news, {});
}

bool KernelCache::hasNews() const {
    return !news.devices.empty() || std::ranges::any_of(kernels, &CachedKernel::unsaved);
}

std::vector<KernelRates> KernelCache::rates() {
    Profile known = stored();
    for (const std::shared_ptr<CachedKernel>& kernel : kernels) {
        for (const KernelOnTarget& onTarget : kernel->state.on)
            known.devices[kernelKey(kernel->hash(), onTarget.key)].learned = onTarget.learned;
        if (kernel->origin)
            known.labels[kernel->hash()] = kernel->origin->label();
    }
    const std::vector<Target>& targets = fleet.placer.targets;
    std::vector<KernelRates> all;
    for (const auto& [key, entry] : known.devices) {
        const auto parts = splitKernelKey(key);
        if (!parts || (entry.learned.rates.empty() && entry.learned.startSeconds == 0))
            continue;
        const auto& [hash, device] = *parts;
        if (const auto target = std::ranges::find(targets, device, &Target::key); target != targets.end())
            all.push_back({hash, target->id, entry.learned, known.labelOf(hash)});
    }
    return all;
}

void KernelCache::forget() {
    remembered = news = {};
    for (const std::shared_ptr<CachedKernel>& kernel : kernels) {
        for (KernelOnTarget& onTarget : kernel->state.on)
            onTarget.learned = {};
    }
}

std::vector<std::shared_ptr<LoadedKernel>> KernelCache::takeCode(size_t target) {
    std::vector<std::shared_ptr<LoadedKernel>> taken;
    for (const std::shared_ptr<CachedKernel>& kernel : kernels) {
        if (target < kernel->code.size() && kernel->code[target].loaded)
            taken.push_back(std::move(kernel->code[target].loaded));
    }
    return taken;
}

void KernelCache::becomeChild() {
    for (size_t target = 0; target < fleet.placer.targets.size(); ++target) {
        if (fleet.placer.targets[target].isRemote())
            std::ranges::move(takeCode(target), std::back_inserter(orphans));
    }
    for (const std::shared_ptr<CachedKernel>& kernel : kernels) {
        for (KernelOnTarget& onTarget : kernel->state.on)
            onTarget.code = onTarget.code == Readiness::Starting ? Readiness::Cold : onTarget.code;
    }
    takeNews(); // the parent saves what it has learned
}

} // namespace pyre
