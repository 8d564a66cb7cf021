// A started device: its queues, its entry points, and ownership of the objects made on it.
#pragma once

#include "backends/vulkan/adapter.h"

#include <utility>

namespace pyre::vulkan {

template <typename Handle>
class Owned {
public:
    using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

    Owned() = default;
    Owned(VkDevice device, Destroy destroy, Handle handle)
        : device(device), destroy(destroy), handle(handle) {}
    Owned(Owned&& other) noexcept { *this = std::move(other); }
    Owned& operator=(Owned&& other) noexcept {
        std::swap(device, other.device);
        std::swap(destroy, other.destroy);
        std::swap(handle, other.handle);
        return *this;
    }
    ~Owned() {
        if (destroy)
            destroy(device, handle, nullptr);
    }

    const Handle& operator*() const { return handle; }

private:
    VkDevice device = VK_NULL_HANDLE;
    Destroy destroy = nullptr;
    Handle handle = VK_NULL_HANDLE;
};

struct Context {
    explicit Context(const Adapter& adapter);
    ~Context();
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;

    template <typename Handle, typename Request>
    Owned<Handle> make(const char* call,
                       VkResult (*create)(VkDevice, const Request*, const VkAllocationCallbacks*, Handle*),
                       typename Owned<Handle>::Destroy destroy, const Request& request) const {
        Handle handle = VK_NULL_HANDLE;
        check(create(device, &request, nullptr, &handle), call);
        return {device, destroy, handle};
    }

    const Adapter& adapter;
    VkDevice device = VK_NULL_HANDLE;
    VolkDeviceTable api{};
    VkQueue computeQueue = VK_NULL_HANDLE;
    VkQueue uploadQueue = VK_NULL_HANDLE; // may be the same
};

// Calls a function of the device, and throws if it fails.
#define PYRE_VULKAN_CALL(context, function, ...) check((context).api.function(__VA_ARGS__), #function)

// PYRE_VULKAN_MAKE(context, Fence, request) makes an Owned<VkFence>.
#define PYRE_VULKAN_MAKE(context, Kind, request)                                                             \
    (context).make("vkCreate" #Kind, (context).api.vkCreate##Kind, (context).api.vkDestroy##Kind, request)

} // namespace pyre::vulkan
