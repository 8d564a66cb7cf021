#pragma once

#include "backends/vulkan/context.h"

namespace pyre::vulkan {

enum class Residence {
    Device,   // for what shaders read many times; mapped only where the device needs no staging
    Upload,   // the host's memory, for the host to write
    Readback, // the host's memory, cached if possible, for the host to read
};

// Throws if no heap is large enough.
uint32_t chooseMemoryType(const Adapter& adapter, Residence residence, const VkMemoryRequirements& needs);

// There was no room for a buffer. Nothing else is amiss, so smaller tiles may still do.
struct NoRoom : VulkanError {
    explicit NoRoom(const VulkanError& cause) : VulkanError(cause) {}
};

// Memory that grows on demand and is kept for later pieces.
class Buffer {
public:
    // Loses the contents if it has to grow. The device must be done with it.
    void reserve(const Context& context, Residence residence, uint64_t bytes);

    bool holds(uint64_t bytes) const { return bytes <= capacity; }

    VkBuffer handle() const { return *buffer; }
    // Null if the host cannot reach it. Coherent, so it needs no flush.
    void* mapped() const { return address; }

    uint64_t lastUse = 0; // the latest submission that touches it

private:
    void allocate(const Context& context, Residence residence, uint64_t bytes);

    Owned<VkDeviceMemory> memory;
    Owned<VkBuffer> buffer;
    void* address = nullptr;
    uint64_t capacity = 0;
};

} // namespace pyre::vulkan
