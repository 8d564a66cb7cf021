#include "runtime/api/workbench.h"

#include "runtime/api/guarded.h"
#include "runtime/execution/info.h"
#include "runtime/execution/runtime.h"
#include "runtime/support/text.h"

#include <utility>

namespace pyre {

namespace {

constexpr double kSavePatienceSeconds = 5;

class RuntimeWorkbench final : public Workbench {
public:
    explicit RuntimeWorkbench(Runtime& runtime) : runtime(runtime), fleet(runtime.fleet) {}

    std::vector<DeviceReport> devices() override { return gatherInfo().devices; }

    JsonObject info() override { return infoJson(gatherInfo()); }

    Placer knowledge() override {
        const Lock held = Runtime::lock();
        return fleet.placer;
    }

    bool adopt(const Placer& placer, bool replacing) override {
        Lock held = Runtime::lock();
        if (replacing) {
            fleet.forget();
            runtime.kernels.forget();
        }
        for (size_t index = 0; index < placer.targets.size(); ++index)
            fleet.placer.targets[index].learned.rates = placer.targets[index].learned.rates;
        held.unlock();
        return runtime.save(kSavePatienceSeconds, replacing);
    }

    bool forget() override {
        const bool done = runtime.store.forget();
        const Lock held = Runtime::lock();
        fleet.forget();
        runtime.kernels.forget();
        return done;
    }

    Timing run(size_t target, const Piece& piece, Watcher* watcher) override {
        Device& device = fleet.device(target);
        const RunContext context{0, fleet.threadsFor(target), watcher};
        Timing timing;
        const double began = clockSeconds();
        timing.result = device.run(piece, context);
        timing.seconds = clockSeconds() - began;
        if (timing.result.status == PieceStatus::OutOfMemory) {
            timing.failure = "ran out of memory: " + device.failure();
        } else if (timing.result.status == PieceStatus::DeviceLost) {
            timing.failure = "was lost: " + device.failure();
            const Lock held = Runtime::lock();
            fleet.retire(target, timing.failure);
        }
        return timing;
    }

    KernelDevice kernelDevice(size_t target) override {
        return {&fleet.device(target), fleet.threadsFor(target), generatorFor(fleet.device(target))};
    }

    std::vector<KernelDevice> lowerInstructionSets() override {
        lowerCpus.clear();
        std::vector<KernelDevice> units;
        std::string above = fleet.device(kOneThread).codeTarget().name;
        for (const InstructionSet set :
             {InstructionSet::Avx2, InstructionSet::Neon, InstructionSet::Portable}) {
            Device& cpu = *lowerCpus.emplace_back(makeCpuDevice(std::min(set, runtime.settings.highestIsa)));
            const std::string name = cpu.codeTarget().name;
            if (name != std::exchange(above, name))
                units.push_back({&cpu, 1, generatorFor(cpu), name.substr(name.find(' ') + 1)});
        }
        return units;
    }

    const ProfileStore& store() override { return runtime.store; }

private:
    Runtime& runtime;
    Fleet& fleet;
    std::vector<std::unique_ptr<Device>> lowerCpus;
};

} // namespace

} // namespace pyre

pyre::Workbench* pyre_private_workbench(const char* release, double threadShare) {
    using namespace pyre;
    Workbench* opened = nullptr;
    guarded([&] {
        if (release != std::string_view(pyre_version()))
            throw Failure(PYRE_INVALID_ARGUMENT,
                          text("this tool is release {}, but libpyre is {}", release, pyre_version()));
        static RuntimeWorkbench workbench(Runtime::instance(threadShare));
        Runtime::instance().requireSoundSettings();
        opened = &workbench;
    });
    return opened;
}
