#include "backends/vulkan/buffer.h"

#include <algorithm>
#include <bit>

namespace pyre::vulkan {
namespace {

constexpr uint64_t kLeastBytes = 4096;
constexpr VkMemoryPropertyFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

struct Wish {
    VkMemoryPropertyFlags needed;
    VkMemoryPropertyFlags preferred;
};

Wish wishFor(const Adapter& adapter, Residence residence) {
    if (residence == Residence::Device)
        return {adapter.needsStaging() ? 0 : kMappable, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
    if (residence == Residence::Readback)
        return {kMappable, VK_MEMORY_PROPERTY_HOST_CACHED_BIT};
    return {kMappable, 0};
}

// Drivers list a type before any with more properties, so the first match spares scarce memory that is
// both on the card and mappable.
uint32_t chooseType(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed, Wish wish) {
    for (const VkMemoryPropertyFlags flags : {wish.needed | wish.preferred, wish.needed}) {
        for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            if ((allowed >> type & 1) && (memory.memoryTypes[type].propertyFlags & flags) == flags)
                return type;
        }
    }
    throw VulkanError("the search for mappable memory", VK_ERROR_FEATURE_NOT_PRESENT);
}

} // namespace

void Buffer::reserve(const Context& context, Residence residence, uint64_t bytes) {
    if (bytes <= capacity)
        return;
    *this = {};
    try {
        allocate(context, residence, std::bit_ceil(std::max(bytes, kLeastBytes)));
    } catch (const VulkanError& error) {
        if (error.outOfMemory())
            throw NoRoom(error);
        throw;
    }
}

void Buffer::allocate(const Context& context, Residence residence, uint64_t bytes) {
    const Adapter& adapter = context.adapter;
    const uint32_t families[] = {adapter.computeFamily, adapter.uploadFamily};
    const bool twoFamilies = families[0] != families[1];
    const VkBufferCreateInfo request{
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = bytes,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT,
        .sharingMode = twoFamilies ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = twoFamilies ? 2U : 0U,
        .pQueueFamilyIndices = families};
    buffer = PYRE_VULKAN_MAKE(context, Buffer, request);

    VkMemoryRequirements needs;
    context.api.vkGetBufferMemoryRequirements(context.device, *buffer, &needs);
    const Wish wish = wishFor(adapter, residence);
    const VkMemoryAllocateInfo allocation{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                          .allocationSize = needs.size,
                                          .memoryTypeIndex =
                                              chooseType(adapter.memory, needs.memoryTypeBits, wish)};
    memory =
        context.make("vkAllocateMemory", context.api.vkAllocateMemory, context.api.vkFreeMemory, allocation);
    PYRE_VULKAN_CALL(context, vkBindBufferMemory, context.device, *buffer, *memory, 0);
    if (wish.needed == kMappable)
        PYRE_VULKAN_CALL(context, vkMapMemory, context.device, *memory, 0, VK_WHOLE_SIZE, 0, &address);
    capacity = bytes;
}

} // namespace pyre::vulkan
