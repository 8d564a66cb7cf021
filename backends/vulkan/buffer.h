#pragma once

#include "backends/vulkan/context.h"

#include <cstddef>

namespace pyre::vulkan {

enum class Residence {
    Device,   // for what shaders read many times; mapped only where the device needs no staging
    Upload,   // the host's memory, for the host to write
    Readback, // the host's memory, cached if possible, for the host to read
};

// Throws if no heap is large enough.
uint32_t chooseMemoryType(const Adapter& adapter, Residence residence, const VkMemoryRequirements& needs);

class Buffer {
public:
    Buffer() = default;
    Buffer(const Context& context, Residence residence, uint64_t bytes);

    bool holds(uint64_t bytes) const { return bytes <= capacity; }

    VkBuffer handle() const { return *buffer; }
    // Null if the host cannot reach it. Coherent, so it needs no flush.
    std::byte* mapped() const { return static_cast<std::byte*>(address); }

    uint64_t lastUse = 0; // the latest submission that touches it

private:
    Owned<VkDeviceMemory> memory;
    Owned<VkBuffer> buffer;
    void* address = nullptr;
    uint64_t capacity = 0;
};

} // namespace pyre::vulkan
