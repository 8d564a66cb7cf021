// The plugin's entry point, which finds the cards.
#include "backends/gpu/device.h"

#include "backends/cuda/engine.h"

#include <utility>

namespace pyre::cuda {
namespace {

// The fuel that a multiprocessor burns in a cycle: half its rate for doubles, or all of it where those are
// slow.
constexpr double kFuelPerCycle = 32;
constexpr double kFuelPerCycleWithSlowDoubles = 2;

class CudaDevice final : public gpu::Device {
public:
    explicit CudaDevice(Card card) : Device("CUDA"), card(std::move(card)) {}

    const DeviceInfo& info() const override { return card.info; }
    std::string notes() const override { return note; }

    // Nothing in the code depends on the card, so one text serves them all.
    CodeTarget codeTarget() const override {
        return {"llvm", "ptx sm_75 layout=" + std::to_string(gpu::kLayoutVersion)};
    }

private:
    std::unique_ptr<gpu::Engine> makeEngine() override {
        auto made = std::make_unique<Engine>(card);
        if (note.empty())
            note = "compute capability " + std::to_string(card.capability / 10) + "." +
                   std::to_string(card.capability % 10) + "; " + made->matmulNote();
        return made;
    }

    std::shared_ptr<gpu::Program> makeProgram(const ir::Kernel& kernel, std::string_view ptx) const override {
        const auto cycles = static_cast<double>(card.cyclesPerSecond * card.multiprocessors);
        const gpu::Strength strength{uint64_t{card.multiprocessors} * gpu::kGroupThreads,
                                     cycles *
                                         (card.fastDoubles ? kFuelPerCycle : kFuelPerCycleWithSlowDoubles)};
        return std::make_shared<gpu::Program>(kernel, ptx, strength);
    }

    const Card card;
    std::string note;
};

std::string findCards(std::vector<std::unique_ptr<Device>>& devices) {
    if (!driver().absence.empty())
        return driver().absence;
    const CUresult started = driver().cuInit(0);
    int count = 0;
    if (started != CUDA_ERROR_NO_DEVICE) {
        check(started, "cuInit");
        PYRE_CUDA_CALL(cuDeviceGetCount, &count);
    }
    for (int ordinal = 0; ordinal < count; ++ordinal)
        devices.push_back(std::make_unique<CudaDevice>(examineCard(ordinal)));
    return count == 0 ? "the NVIDIA driver sees no device" : "";
}

} // namespace
} // namespace pyre::cuda

extern "C" [[gnu::visibility("default")]] bool pyre_backend_discover(uint32_t version,
                                                                     pyre::Discovery* found) {
    if (version != pyre::kBackendVersion)
        return false;
    try {
        found->absence = pyre::cuda::findCards(found->devices);
    } catch (const pyre::gpu::DriverError& error) {
        found->absence = error.what();
    }
    return true;
}
