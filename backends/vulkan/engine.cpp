#include "backends/vulkan/engine.h"

#include <bit>

namespace pyre::vulkan {
namespace {

constexpr uint64_t kLeastBudget = uint64_t{256} << 10;
constexpr uint64_t kMostBudget = uint64_t{16} << 30;
constexpr uint64_t kLargestAllocation = uint64_t{1} << 30; // that every device grants
constexpr uint64_t kLargestTile = uint64_t{16} << 20;
constexpr uint64_t kMostDepth = 1024; // bounds the time of one group of matmul, and its loop count
constexpr uint64_t kPanelRows = 256;  // dispatches do not overlap, so each must fill the device

// Vulkan does not tell how fast a device is. These rates of fuel are only where the tuning begins.
constexpr gpu::Speed kSoftware{16, 5e8};
constexpr double kFuelRateOfAMultiprocessor = 5e8;
constexpr double kSlowdownOfEmulation = 4;

} // namespace

// Half of the device's memory is left to its other users. A quarter of the rest is for the five buffers that
// the engine keeps itself, each as large as a tile.
gpu::Limits limitsFor(const Adapter& adapter) {
    const uint64_t budget = std::clamp(adapter.info.memoryBytes / 2, kLeastBudget, kMostBudget);
    const uint64_t buffer = std::bit_floor(
        std::min<uint64_t>(adapter.properties.limits.maxStorageBufferRange, kLargestAllocation));
    const uint64_t tile = std::min({std::bit_floor(budget / 32), buffer, kLargestTile});
    return {.budgetBytes = budget / 4 * 3,
            .bufferBytes = buffer,
            .laneBufferBytes = tile,
            .tileBytes = tile,
            .tileDepth = kMostDepth,
            .panelRows = kPanelRows,
            .offsetsInBuffers = false,
            .lanesOverlap = false};
}

Engine::Engine(const Adapter& adapter) : adapter(adapter) {
    limits = limitsFor(adapter);
}

void Engine::use(const Arithmetic& chosen) {
    arithmetic = chosen;
    const gpu::Speed hardware{uint64_t{adapter.multiprocessors} * gpu::kGroupThreads,
                              adapter.multiprocessors * kFuelRateOfAMultiprocessor};
    description = {chosen.description(), chosen.kernels ? codeTargetFor(*chosen.kernels) : CodeTarget{},
                   adapter.info.software ? kSoftware : hardware};
    if (chosen.kernels != Methods{})
        description.speed.fuelPerSecond /= kSlowdownOfEmulation;
}

// The piece may have ended for want of memory, so the engine's own buffers go too.
bool Engine::abandon() noexcept {
    if (!stream.abandon())
        return false;
    staging = {};
    carried = {};
    return true;
}

gpu::BufferId Engine::allocate(gpu::Use use, uint64_t bytes) {
    const Residence residence = use == gpu::Use::Input    ? Residence::Upload
                                : use == gpu::Use::Output ? Residence::Readback
                                                          : Residence::Device;
    buffers.try_emplace(++latestId, context, residence, bytes);
    return latestId;
}

void Engine::grow(Buffer& buffer, Residence residence, uint64_t bytes) {
    if (buffer.holds(bytes))
        return;
    stream.await(buffer);
    buffer = {};
    buffer = Buffer(context, residence, std::bit_ceil(bytes));
}

// Limits::transferBytes is not set, so a copy is a whole buffer's, and at most two wait for the next job.
void Engine::upload(const gpu::Copy& copy, const std::function<void(std::byte*)>& fill) {
    Buffer& to = buffers.at(copy.buffer);
    stream.await(to);
    if (to.mapped())
        return fill(to.mapped());
    Buffer& from = staging[copy.slot % staging.size()];
    stream.await(from);
    grow(from, Residence::Upload, copy.bytes);
    fill(from.mapped());
    stream.copy(from, to, copy.bytes);
}

const std::byte* Engine::awaitDownload(const gpu::Copy& copy) {
    const Buffer& from = buffers.at(copy.buffer);
    stream.await(from);
    return from.mapped() + copy.offset;
}

} // namespace pyre::vulkan
