#include "backends/vulkan/buffer.h"

#include <algorithm>

namespace pyre::vulkan {
namespace {

constexpr uint64_t kLeastBytes = 4096;
constexpr VkMemoryPropertyFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
// These need features that are not enabled.
constexpr VkMemoryPropertyFlags kForbidden =
    VK_MEMORY_PROPERTY_PROTECTED_BIT | VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;

struct MemoryRequest {
    VkMemoryPropertyFlags needed = 0, preferred = 0, avoided = 0;
};

// Of a card's own memory the host may see only a small window, which it reads very slowly.
MemoryRequest requestFor(const Adapter& adapter, Residence residence) {
    if (residence == Residence::Device)
        return {adapter.needsStaging() ? 0 : kMappable, kLocal};
    const VkMemoryPropertyFlags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    return {kMappable, residence == Residence::Readback ? cached : 0, adapter.needsStaging() ? kLocal : 0};
}

} // namespace

// Among types that fit equally well, drivers list the plainest and fastest first.
uint32_t chooseMemoryType(const Adapter& adapter, Residence residence, const VkMemoryRequirements& needs) {
    const MemoryRequest request = requestFor(adapter, residence);
    const VkPhysicalDeviceMemoryProperties& memory = adapter.memory;
    for (const MemoryRequest& tried :
         {request, MemoryRequest{request.needed, request.preferred},
          MemoryRequest{request.needed, 0, request.avoided}, MemoryRequest{request.needed}}) {
        const VkMemoryPropertyFlags wanted = tried.needed | tried.preferred;
        for (uint32_t index = 0; index < memory.memoryTypeCount; ++index) {
            const VkMemoryType& type = memory.memoryTypes[index];
            if ((needs.memoryTypeBits >> index & 1) &&
                needs.size <= memory.memoryHeaps[type.heapIndex].size &&
                (type.propertyFlags & (wanted | tried.avoided | kForbidden)) == wanted)
                return index;
        }
    }
    // Vulkan promises a type that is mappable, so its heap is too small.
    throw gpu::DriverError("the search for a heap failed: out of device memory", true);
}

Buffer::Buffer(const Context& context, Residence residence, uint64_t bytes)
    : capacity(std::max(bytes, kLeastBytes)) {
    const Adapter& adapter = context.adapter;
    const uint32_t families[] = {adapter.computeFamily, adapter.uploadFamily};
    const bool twoFamilies = families[0] != families[1];
    const VkBufferCreateInfo request{
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = capacity,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT,
        .sharingMode = twoFamilies ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = twoFamilies ? 2U : 0U,
        .pQueueFamilyIndices = families};
    buffer = PYRE_VULKAN_MAKE(context, Buffer, request);

    VkMemoryRequirements needs;
    context.api.vkGetBufferMemoryRequirements(context.device, *buffer, &needs);
    const VkMemoryAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                          .allocationSize = needs.size,
                                          .memoryTypeIndex = chooseMemoryType(adapter, residence, needs)};
    memory =
        context.make("vkAllocateMemory", context.api.vkAllocateMemory, context.api.vkFreeMemory, allocation);
    PYRE_VULKAN_CALL(context, vkBindBufferMemory, context.device, *buffer, *memory, 0);
    if (requestFor(adapter, residence).needed == kMappable)
        PYRE_VULKAN_CALL(context, vkMapMemory, context.device, *memory, 0, VK_WHOLE_SIZE, 0, &address);
}

} // namespace pyre::vulkan
