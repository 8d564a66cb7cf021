// The plugin's entry point, which finds the cards.
#include "backends/cuda/engine.h"
#include "backends/gpu/device.h"

namespace pyre::cuda {
namespace {

std::string findCards(std::vector<std::unique_ptr<Device>>& devices) {
    if (!driver().absence.empty())
        return driver().absence;
    const CUresult started = driver().cuInit(0);
    int count = 0;
    if (started != CUDA_ERROR_NO_DEVICE) {
        check(started, "cuInit");
        PYRE_CUDA_CALL(cuDeviceGetCount, &count);
    }
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        const Card card = examineCard(ordinal);
        devices.push_back(
            gpu::makeDevice("CUDA", card.info, [card] { return std::make_unique<Engine>(card); }));
    }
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
