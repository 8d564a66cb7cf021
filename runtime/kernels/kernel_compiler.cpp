#include "runtime/kernels/kernel_compiler.h"

#include "base/address_space.h"
#include "runtime/cluster/cluster.h"
#include "runtime/devices/failure.h"
#include "runtime/devices/host.h"
#include "runtime/exercise/kernel_exercise.h"
#include "runtime/ir/lower.h"
#include "runtime/support/text.h"

namespace pyre {

namespace {

constexpr const char* kEnding = "the process is ending";

// Runs the action without the lock, and gives its failure, thrown or returned.
template <typename Action>
std::string unlocked(Lock& lock, Action action) {
    lock.unlock();
    std::string failure = failureOf([&] {
        const StandardFloats floats; // a driver may have changed them
        return action();
    });
    guardProcessExit();
    lock.lock();
    return failure;
}

} // namespace

Generator generatorFor(const Device& device) {
    const std::string plugin = device.codeTarget().plugin;
    if (plugin.empty())
        return {nullptr, "", "it runs no generated code"};
    return base::hasAddressSpace(base::kSpaceForCompiler) ? openGenerator(plugin)
                                                          : Generator{nullptr, "", base::kNoSpaceForCompiler};
}

void KernelCompiler::startRequested(const std::shared_ptr<CachedKernel>& kernel) {
    for (size_t target = 0; target < kernel->state.on.size(); ++target) {
        KernelOnTarget& onTarget = kernel->state.on[target];
        if (onTarget.code != Readiness::Wanted)
            continue;
        // A call may wait for as long as the code is Starting, so that has to end whatever happens.
        const bool launched = fleet.startCompilerTask([this, kernel, target](Lock& lock) {
            if (!hadMemoryFor(lock, [&] { build(lock, kernel, target); })) {
                kernel->state.on[target].code = Readiness::Out;
                kernel->code[target].failure = kNoMemory;
            }
        });
        onTarget.code = launched ? Readiness::Starting : Readiness::Out;
        if (!launched)
            kernel->code[target].failure = "no thread can be started to compile it";
    }
}

// The key holds the lowered kernel's fingerprint, so any change to the math makes a new one.
CachedKernel::Code KernelCompiler::fetch(const ir::Kernel& kernel, const CodeTarget& target,
                                         const Generator& generator, bool holdsUpExit,
                                         const Loader& loader) const {
    const auto ran = [&](const std::function<void()>& work) {
        return holdsUpExit ? (work(), true) : fleet.runDespiteExit(work);
    };
    ir::Kernel lowered;
    if (!ran([&] { lowered = ir::lower(kernel); }))
        return {nullptr, kEnding};
    const std::string key =
        text("{} {} {} {}", ir::fingerprintOf(lowered).hex(), target.plugin, generator.build, target.name);
    const CodeCache cache = profile.codeCache();
    if (const std::optional<std::string> bytes = cache.find(key)) {
        if (KernelLoad load = loader(lowered, *bytes); load.code)
            return {std::move(load.code), "", true};
    }
    GeneratedCode generated;
    if (!ran([&] { generated = generator.plugin->generate(lowered, target.name, false); }))
        return {nullptr, kEnding};
    if (!generated.failure.empty())
        return {nullptr, "compiling failed: " + generated.failure};
    KernelLoad load = loader(lowered, generated.bytes);
    if (!load.code)
        return {nullptr, "loading failed: " + load.failure};
    cache.put(key, generated.bytes);
    return {std::move(load.code), ""};
}

CachedKernel::Code KernelCompiler::fetch(const ir::Kernel& kernel, Device& device, const Generator& generator,
                                         bool holdsUpExit) const {
    return fetch(kernel, device.codeTarget(), generator, holdsUpExit,
                 [&](const ir::Kernel& lowered, std::string_view bytes) {
                     return device.load(lowered, bytes, *generator.plugin);
                 });
}

// A piece of the kernel is running, so its code is there.
bool KernelCompiler::startOtherForm(const std::shared_ptr<CachedKernel>& kernel, size_t target,
                                    const CodeTarget& form, const Generator& generator) {
    const Lock held = fleet.lock();
    return fleet.startCompilerTask([this, kernel, code = kernel->code[target].loaded, form,
                                    generator](Lock& lock) {
        const std::string failure = unlocked(lock, [&] {
            return fetch(kernel->kernel, form, generator, false,
                         [&](const ir::Kernel&, std::string_view bytes) {
                             const bool taken = code->receiveCode(form.name, bytes, *generator.plugin);
                             return taken ? KernelLoad{code, ""} : KernelLoad{nullptr, "it cannot be linked"};
                         })
                .failure;
        });
        if (!failure.empty())
            code->receiveCode(form.name, {}, *generator.plugin);
    });
}

std::string KernelCompiler::selfCheck(Lock& lock, size_t target, const Generator& generator) {
    Device& device = fleet.device(target);
    std::vector<KernelExercise> exercises;
    std::vector<std::shared_ptr<LoadedKernel>> code;
    std::string failure = unlocked(lock, [&]() -> std::string {
        exercises = selfCheckKernelExercises();
        for (const KernelExercise& exercise : exercises) {
            const CachedKernel::Code fetched = fetch(exercise.kernel, device, generator, true);
            if (!fetched.loaded)
                return fetched.failure;
            code.push_back(fetched.loaded);
        }
        return {};
    });
    const bool occupied = failure.empty() && fleet.occupy(lock, target);
    std::string mismatch = unlocked(lock, [&]() -> std::string {
        const std::vector<std::shared_ptr<LoadedKernel>> loaded = std::move(code);
        for (size_t index = 0; occupied && index < exercises.size(); ++index) {
            const std::string wrong =
                KernelChecker(exercises[index]).mismatch(loaded[index].get(), [&](const KernelPiece& piece) {
                    return device.runKernel(piece, {});
                });
            if (!wrong.empty())
                return text("{} for kernels: in {}, {}", kFailedSelfCheck, exercises[index].name, wrong);
        }
        return {};
    });
    if (occupied)
        fleet.placer.targets[target].busy = false;
    return std::move(failure.empty() ? mismatch : failure);
}

std::string KernelCompiler::earnTrust(Lock& lock, size_t target, const Generator& generator) {
    Trust& own = trust[target];
    fleet.changed.wait(lock, [&] { return own.state != Trust::State::Checking; });
    if (own.state == Trust::State::Unchecked) {
        own.state = Trust::State::Checking;
        own.failure = selfCheck(lock, target, generator);
        own.state = Trust::State::Checked;
        fleet.announce();
    }
    return own.failure;
}

void KernelCompiler::build(Lock& lock, const std::shared_ptr<CachedKernel>& shared, size_t target) {
    CachedKernel& kernel = *shared;
    const double began = clockSeconds();
    Device& device = fleet.device(target);
    const CodeTarget codeTarget = device.codeTarget();
    const bool traced = activeTrace != nullptr; // a trace tells of every compilation
    Generator generator;
    CachedKernel::Code code;
    std::string failure;
    if (Cluster* cluster = fleet.cluster(); cluster == &device) {
        failure = unlocked(lock, [&] {
            const KernelLoad load = cluster->prepare(kernel.kernel);
            code.loaded = load.code;
            return load.failure;
        });
    } else {
        failure = unlocked(lock, [&] { return (generator = generatorFor(device)).absence; });
        if (failure.empty() && fleet.placer.targets[target].isRemote())
            failure = earnTrust(lock, target, generator);
        if (failure.empty())
            failure = unlocked(
                lock, [&] { return (code = fetch(kernel.kernel, device, generator, traced)).failure; });
    }
    code.failure = std::move(failure);
    if (code.loaded && generator.plugin)
        code.loaded->requestCode = [=, this, owner = std::weak_ptr(shared)](const std::string& name) {
            return startOtherForm(owner.lock(), target, {codeTarget.plugin, name}, generator);
        };
    kernel.state.on[target].code = code.loaded ? Readiness::Ready : Readiness::Out;
    if (code.loaded)
        kernels.noteBuild(kernel, target, clockSeconds() - began, code.fromCache);
    trace.noteBuild(kernel, target == kOneThread ? "cpu" : fleet.placer.targets[target].id, codeTarget,
                    generator.plugin, began, code);
    kernel.code[target] = std::move(code);
}

} // namespace pyre
