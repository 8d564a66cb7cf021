#include "backends/vulkan/engine.h"

#include <bit>

namespace pyre::vulkan {
namespace {

constexpr uint64_t kLeastBudget = uint64_t{256} << 10;
constexpr uint64_t kMostBudget = uint64_t{16} << 30;
constexpr uint64_t kLargestAllocation = uint64_t{1} << 30; // that every device grants
constexpr uint64_t kMostBufferBytes = uint64_t{16} << 20;
constexpr uint64_t kLeastBuffersInBudget = 32;

} // namespace

// Half of the device's memory is left to its other users.
Engine::Engine(const Adapter& adapter)
    : context(adapter), pipelines(context), stream(context, pipelines),
      budget(std::clamp(adapter.info.memoryBytes / 2, kLeastBudget, kMostBudget)) {}

uint64_t Engine::shareOfBudget(uint64_t parts) const {
    const uint64_t range = context.adapter.properties.limits.maxStorageBufferRange;
    return std::bit_floor(std::min({budget / parts, range, kLargestAllocation}));
}

uint64_t Engine::bufferBytes() const {
    return std::min(kMostBufferBytes, shareOfBudget(kLeastBuffersInBudget));
}

bool Engine::shrink() {
    abandon();
    workspace = {};
    return std::exchange(budget, std::max(budget / 2, kLeastBudget)) > kLeastBudget;
}

void Engine::abandon() {
    stream.abandon();
    workspace.callOfData = 0;
    for (ResidentTile& tile : workspace.tiles)
        tile.identity = {};
}

Buffer& Engine::prepare(Buffer& buffer, Residence residence, uint64_t bytes) {
    stream.await(buffer.lastUse);
    buffer.reserve(context, residence, bytes);
    return buffer;
}

double* Engine::stage(Buffer& to, uint64_t elements) {
    const uint64_t bytes = elements * sizeof(double);
    if (prepare(to, Residence::Device, bytes).mapped())
        return static_cast<double*>(to.mapped());
    Buffer& staging = nextUpload(bytes);
    stream.copy(staging, to, bytes);
    return static_cast<double*>(staging.mapped());
}

} // namespace pyre::vulkan
