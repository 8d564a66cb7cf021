#include "tests/simulated_cuda/memory.h"

#include "tests/simulated_cuda/fault.h"

namespace sim {
namespace {

// All that the driver promises. Every second address has no more, so nothing can come to rely on more.
constexpr uint64_t kAlignment = 256;
constexpr uint64_t kGap = (uint64_t{1} << 24) + kAlignment;

} // namespace

uint64_t DeviceMemory::allocate(uint64_t bytes) {
    if (bytes > capacity - usedBytes)
        return 0;
    const uint64_t address = next;
    allocations[address].assign(bytes, kPoison);
    next += bytes / kAlignment * kAlignment + kGap;
    usedBytes += bytes;
    return address;
}

void DeviceMemory::free(uint64_t address) {
    const auto found = allocations.find(address);
    require(found != allocations.end(), CUDA_ERROR_INVALID_VALUE, "the address is not that of an allocation");
    usedBytes -= found->second.size();
    allocations.erase(found);
    recent = {};
}

void DeviceMemory::clear() {
    allocations.clear();
    usedBytes = 0;
    recent = {};
}

DeviceMemory::Span DeviceMemory::find(uint64_t address, uint64_t bytes) {
    std::string where = "is in no allocation";
    if (auto above = allocations.upper_bound(address); above != allocations.begin()) {
        auto& [start, contents] = *--above;
        const Span span{start, contents.size(), contents.data()};
        if (span.holds(address, bytes))
            return span;
        where = "is at offset " + std::to_string(address - start) + " of an allocation of " +
                std::to_string(span.bytes);
    }
    throw Fault(CUDA_ERROR_ILLEGAL_ADDRESS,
                "out of bounds: a global access of " + std::to_string(bytes) + " bytes " + where);
}

} // namespace sim
