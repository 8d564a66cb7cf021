// It knows only the functions that the backend uses, so a new one cannot slip past the fault loop.
#include "shim.h"

#include "shim_shaders.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <map>
#include <string_view>

namespace {

test::Shim* makeShim() {
    auto* made = new test::Shim;
    if (const char* cards = std::getenv("VULKAN_SHIM_CARDS")) {
        char* rest = nullptr;
        made->settings.validate = false;
        made->settings.vendor = std::strtoul(cards, &rest, 0);
        made->settings.types.assign(std::strtoul(rest, nullptr, 0), VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
    }
    return made;
}

// Never destroyed, since the backend may call while the process exits.
test::Shim& shim = *makeShim();
test::ShimSettings& settings = shim.settings;
test::ShimRecord& record = shim.record;

// The least that Vulkan lets a device offer.
constexpr uint32_t kLeastAllocations = 4096, kLeastStorageBuffers = 4, kLeastPushBytes = 128;
constexpr uint64_t kLeastAllocationBytes = uint64_t{1} << 30;

// Of a discrete card. Only the first and the last are fit for use: the others are the host's small window
// into the card, and memory that needs flushing.
constexpr VkMemoryPropertyFlags kCardMemory[] = {
    VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT |
        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT};
constexpr uint32_t kHostType = std::size(kCardMemory) - 1;

struct Allocation {
    uint64_t bytes;
    bool mappable;
};

auto& allocations = *new std::map<VkDeviceMemory, Allocation>;
auto& messengers = *new std::map<VkInstance, VkDebugUtilsMessengerEXT>;
size_t devicesDescribed = 0;
VkPhysicalDeviceType currentType = VK_PHYSICAL_DEVICE_TYPE_CPU;

bool discrete() {
    return currentType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

void complainIf(bool condition, const char* message) {
    if (!condition)
        return;
    ++record.complaints;
    std::fprintf(stderr, "%s\n", message);
}

bool failsNow() {
    ++record.calls;
    const bool fails =
        settings.failingCall != 0 &&
        (settings.failureLasts ? record.calls >= settings.failingCall : record.calls == settings.failingCall);
    record.faults += fails;
    return fails;
}

PFN_vkVoidFunction realAddress(VkInstance instance, const char* name) {
    static const auto lookUp = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
        dlsym(dlopen(VULKAN_LOADER, RTLD_NOW), "vkGetInstanceProcAddr"));
    return lookUp(instance, name);
}

VkInstance latestInstance = VK_NULL_HANDLE;

#define REAL(name) reinterpret_cast<PFN_##name>(realAddress(latestInstance, #name))

namespace disguise {

VkBool32 onMessage(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                   const VkDebugUtilsMessengerCallbackDataEXT* data, void*) {
    complainIf(true, data->pMessage);
    return VK_FALSE;
}

VkResult vkCreateInstance(const VkInstanceCreateInfo* given, const VkAllocationCallbacks* allocator,
                          VkInstance* instance) {
    const char* layer = "VK_LAYER_KHRONOS_validation";
    const char* extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const VkValidationFeatureEnableEXT hazards = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeatureDisableEXT cache = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT;
    const VkValidationFeaturesEXT features{
        VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &hazards, 1, &cache};
    const VkInstanceCreateInfo validated{given->sType, &features, 0,         given->pApplicationInfo, 1,
                                         &layer,       2,         extensions};
    // Held, if they have these names, so that each instance does not load them again and a leak can be
    // traced.
    dlopen("libvulkan_lvp.so", RTLD_NOW);
    if (settings.validate)
        dlopen("libVkLayer_khronos_validation.so", RTLD_NOW);
    latestInstance = VK_NULL_HANDLE;
    const VkResult result =
        REAL(vkCreateInstance)(settings.validate ? &validated : given, allocator, instance);
    if (result != VK_SUCCESS)
        return result;
    latestInstance = *instance;
    devicesDescribed = 0;
    const VkDebugUtilsMessengerCreateInfoEXT listener{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType =
            VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = onMessage};
    return settings.validate
               ? REAL(vkCreateDebugUtilsMessengerEXT)(*instance, &listener, nullptr, &messengers[*instance])
               : result;
}

void vkDestroyInstance(VkInstance instance, const VkAllocationCallbacks* allocator) {
    if (const auto messenger = messengers.extract(instance))
        REAL(vkDestroyDebugUtilsMessengerEXT)(instance, messenger.mapped(), nullptr);
    REAL(vkDestroyInstance)(instance, allocator);
    latestInstance = VK_NULL_HANDLE;
}

VkResult vkEnumeratePhysicalDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* devices) {
    VkPhysicalDevice lavapipe = VK_NULL_HANDLE;
    *count = 1;
    const VkResult result = REAL(vkEnumeratePhysicalDevices)(instance, count, &lavapipe);
    *count = *count == 0 ? 0 : settings.types.size();
    if (devices)
        std::fill_n(devices, *count, lavapipe);
    return result;
}

// The devices share one handle, so each is known by its turn.
void vkGetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
    REAL(vkGetPhysicalDeviceProperties)(device, properties);
    currentType = properties->deviceType = settings.types[devicesDescribed++ % settings.types.size()];
    std::snprintf(properties->deviceName, sizeof properties->deviceName, "lavapipe as type %d", currentType);
    if (settings.vendor)
        std::snprintf(properties->deviceName, sizeof properties->deviceName, "card %zu",
                      (devicesDescribed - 1) % settings.types.size());
    properties->vendorID = settings.vendor ? settings.vendor : properties->vendorID;
    properties->limits.maxStorageBufferRange = settings.bufferRange;
    properties->limits.maxComputeWorkGroupCount[0] = settings.groupCount;
}

VkResult vkEnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char* layer, uint32_t* count,
                                              VkExtensionProperties* extensions) {
    std::vector<VkExtensionProperties> all(512);
    auto real = static_cast<uint32_t>(all.size());
    const VkResult result = REAL(vkEnumerateDeviceExtensionProperties)(device, layer, &real, all.data());
    all.resize(settings.hasFloatControls ? real : 0);
    if (settings.vendor)
        all.push_back({VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, 2});
    if (settings.multiprocessors)
        all.push_back({VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME, 1});
    *count = all.size();
    if (extensions)
        std::ranges::copy(all, extensions);
    return result;
}

void vkGetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
    REAL(vkGetPhysicalDeviceProperties2)(device, properties);
    const auto number = static_cast<uint32_t>((devicesDescribed - 1) % settings.types.size());
    for (auto* next = static_cast<VkBaseOutStructure*>(properties->pNext); next; next = next->pNext) {
        if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV) {
            reinterpret_cast<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV*>(next)->shaderSMCount =
                settings.multiprocessors;
        } else if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT) {
            reinterpret_cast<VkPhysicalDevicePCIBusInfoPropertiesEXT*>(next)->pciBus = 200 - number;
        } else if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES && settings.vendor) {
            char uuid[VK_UUID_SIZE] = {};
            std::snprintf(uuid, sizeof uuid, "simulated %u", number % 1000);
            std::memcpy(reinterpret_cast<VkPhysicalDeviceIDProperties*>(next)->deviceUUID, uuid, sizeof uuid);
        }
    }
}

void vkGetPhysicalDeviceFeatures(VkPhysicalDevice device, VkPhysicalDeviceFeatures* features) {
    REAL(vkGetPhysicalDeviceFeatures)(device, features);
    features->shaderFloat64 = settings.hasFloat64;
}

void vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties* memory) {
    REAL(vkGetPhysicalDeviceMemoryProperties)(device, memory);
    memory->memoryHeaps[0].size = settings.memoryBytes;
    if (!discrete())
        return;
    memory->memoryTypeCount = 0;
    for (const VkMemoryPropertyFlags flags : kCardMemory)
        memory->memoryTypes[memory->memoryTypeCount++] = {flags, 0};
}

void vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice device, uint32_t* count,
                                              VkQueueFamilyProperties* families) {
    *count = 1;
    REAL(vkGetPhysicalDeviceQueueFamilyProperties)(device, count, families);
    *count = discrete() ? 2 : 1;
    if (families && discrete())
        families[1] = {VK_QUEUE_TRANSFER_BIT, 1};
}

// Lavapipe's one queue serves as the copy queue too.
VkResult vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* given,
                        const VkAllocationCallbacks* allocator, VkDevice* device) {
    complainIf(given->queueCreateInfoCount != (discrete() ? 2 : 1), "the copy queue goes unused");
    VkDeviceCreateInfo request = *given;
    request.queueCreateInfoCount = 1;
    return REAL(vkCreateDevice)(physical, &request, allocator, device);
}

void vkGetDeviceQueue(VkDevice device, uint32_t /*family*/, uint32_t index, VkQueue* queue) {
    REAL(vkGetDeviceQueue)(device, 0, index, queue);
}

VkResult vkCreateCommandPool(VkDevice device, const VkCommandPoolCreateInfo* given,
                             const VkAllocationCallbacks* allocator, VkCommandPool* pool) {
    VkCommandPoolCreateInfo request = *given;
    request.queueFamilyIndex = 0;
    return REAL(vkCreateCommandPool)(device, &request, allocator, pool);
}

VkResult vkCreateBuffer(VkDevice device, const VkBufferCreateInfo* given,
                        const VkAllocationCallbacks* allocator, VkBuffer* buffer) {
    complainIf(given->size > settings.bufferRange, "a buffer exceeds the range");
    complainIf(discrete() && given->sharingMode != VK_SHARING_MODE_CONCURRENT,
               "a buffer belongs to one queue");
    VkBufferCreateInfo request = *given;
    request.sharingMode = VK_SHARING_MODE_EXCLUSIVE;
    return REAL(vkCreateBuffer)(device, &request, allocator, buffer);
}

void vkGetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements* needs) {
    REAL(vkGetBufferMemoryRequirements)(device, buffer, needs);
    needs->memoryTypeBits = discrete() ? (2 << kHostType) - 1 : 1;
}

VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo* given,
                          const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
    complainIf(given->memoryTypeIndex % kHostType != 0, "memory is of a type that is scarce or not coherent");
    complainIf(allocations.size() >= kLeastAllocations || given->allocationSize > kLeastAllocationBytes,
               "allocations are too many or too large");
    if (record.liveBytes + given->allocationSize > settings.freeBytes)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkMemoryAllocateInfo request = *given;
    request.memoryTypeIndex = 0;
    const VkResult result = REAL(vkAllocateMemory)(device, &request, allocator, memory);
    if (result == VK_SUCCESS) {
        allocations[*memory] = {given->allocationSize, !discrete() || given->memoryTypeIndex == kHostType};
        record.liveBytes += given->allocationSize;
        record.peakBytes = std::max(record.peakBytes, record.liveBytes);
    }
    return result;
}

void vkFreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* allocator) {
    record.liveBytes -= allocations.extract(memory).mapped().bytes;
    REAL(vkFreeMemory)(device, memory, allocator);
}

VkResult vkMapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                     VkMemoryMapFlags flags, void** address) {
    complainIf(!allocations.at(memory).mappable, "the card's own memory is mapped");
    if (allocations.at(memory).bytes > settings.longestMapping)
        return VK_ERROR_MEMORY_MAP_FAILED;
    return REAL(vkMapMemory)(device, memory, offset, size, flags, address);
}

VkResult vkCreateDescriptorSetLayout(VkDevice device, const VkDescriptorSetLayoutCreateInfo* given,
                                     const VkAllocationCallbacks* allocator, VkDescriptorSetLayout* layout) {
    complainIf(given->bindingCount > kLeastStorageBuffers, "a shader has too many buffers");
    return REAL(vkCreateDescriptorSetLayout)(device, given, allocator, layout);
}

void vkCmdPushConstants(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
                        uint32_t offset, uint32_t bytes, const void* values) {
    complainIf(offset + bytes > kLeastPushBytes, "a shader has too many push constants");
    REAL(vkCmdPushConstants)(commands, layout, stages, offset, bytes, values);
}

VkResult vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* given, VkFence fence) {
    std::vector<VkSubmitInfo> batches(given, given + count);
    for (VkSubmitInfo& batch : batches) {
        if (settings.submissionsUntilLoss == 0)
            batch.commandBufferCount = 0;
        else
            --settings.submissionsUntilLoss;
    }
    return REAL(vkQueueSubmit)(queue, count, batches.data(), fence);
}

void vkCmdCopyBuffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                     const VkBufferCopy* regions) {
    for (uint32_t i = 0; i < count; ++i)
        record.copiedBytes += regions[i].size;
    REAL(vkCmdCopyBuffer)(commands, from, to, count, regions);
}

void vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
    complainIf(x > settings.groupCount, "a dispatch has too many groups");
    ++record.dispatches;
    if (settings.multiprocessors)
        record.groups.push_back(x);
    REAL(vkCmdDispatch)(commands, x, y, z);
}

void vkDestroyFence(VkDevice device, VkFence fence, const VkAllocationCallbacks* allocator) {
    if (!settings.forgetsFences)
        REAL(vkDestroyFence)(device, fence, allocator);
}

// A wait that timed out is not counted, so that the calls have the same numbers on a slow machine.
VkResult vkWaitForFences(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 all,
                         uint64_t timeout) {
    if (failsNow())
        return VK_ERROR_DEVICE_LOST;
    const VkResult result = REAL(vkWaitForFences)(device, count, fences, all, timeout);
    record.calls -= result == VK_TIMEOUT;
    return result;
}

// A lost device has stopped working, so the failure comes after the real wait.
VkResult vkDeviceWaitIdle(VkDevice device) {
    const VkResult result = REAL(vkDeviceWaitIdle)(device);
    return failsNow() ? VK_ERROR_DEVICE_LOST : result;
}

VkResult vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* given,
                              const VkAllocationCallbacks* allocator, VkShaderModule* made) {
    test::Spirv code(given->pCode, given->pCode + given->codeSize / sizeof(uint32_t));
    const char* unportable = test::unportablePartOf(code);
    complainIf(unportable != nullptr, unportable);
    record.modesForDoubles = test::modesForDoublesIn(code);
    test::breakInstructions(code, settings);
    VkShaderModuleCreateInfo request = *given;
    request.pCode = code.data();
    return REAL(vkCreateShaderModule)(device, &request, allocator, made);
}

} // namespace disguise

enum class Role { Plain, Makes, Destroys };

// Calls the function that the lambda `Target` yields. It fails with `Error`, unless that is VK_SUCCESS.
template <typename Target, Role Does, VkResult Error, typename Result, typename... Arguments>
Result wrapper(Arguments... arguments) {
    if constexpr (std::is_void_v<Result>) {
        record.liveObjects -= Does == Role::Destroys;
        Target{}()(arguments...);
    } else {
        const VkResult result = Error != VK_SUCCESS && failsNow() ? Error : Target{}()(arguments...);
        record.liveObjects += Does == Role::Makes && result == VK_SUCCESS;
        record.objectsMade += Does == Role::Makes && result == VK_SUCCESS;
        return result;
    }
}

template <typename Target, Role Does, VkResult Error, typename Result, typename... Arguments>
PFN_vkVoidFunction wrap(Result (* /*signature*/)(Arguments...)) {
    return reinterpret_cast<PFN_vkVoidFunction>(wrapper<Target, Does, Error, Result, Arguments...>);
}

#define HOOK(name, target, role, error)                                                                      \
    if (wanted == #name) {                                                                                   \
        const auto yield = [] { return target; };                                                            \
        return wrap<decltype(yield), Role::role, error>(PFN_##name{});                                       \
    }
#define PASS(name, role, error) HOOK(name, REAL(name), role, error)
#define DISGUISE(name, role, error) HOOK(name, disguise::name, role, error)

PFN_vkVoidFunction hookFor(std::string_view wanted) {
    constexpr VkResult kNever = VK_SUCCESS;
    constexpr VkResult kNoHostMemory = VK_ERROR_OUT_OF_HOST_MEMORY;
    constexpr VkResult kNoDeviceMemory = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    // clang-format off
    PASS(vkEnumerateInstanceVersion, Plain, kNoHostMemory)
    DISGUISE(vkCreateInstance, Makes, VK_ERROR_INITIALIZATION_FAILED)
    DISGUISE(vkDestroyInstance, Destroys, kNever)
    DISGUISE(vkEnumeratePhysicalDevices, Plain, VK_ERROR_INITIALIZATION_FAILED)
    DISGUISE(vkGetPhysicalDeviceProperties, Plain, kNever)
    DISGUISE(vkGetPhysicalDeviceProperties2, Plain, kNever)
    DISGUISE(vkEnumerateDeviceExtensionProperties, Plain, kNoHostMemory)
    DISGUISE(vkGetPhysicalDeviceFeatures, Plain, kNever)
    DISGUISE(vkGetPhysicalDeviceMemoryProperties, Plain, kNever)
    DISGUISE(vkGetPhysicalDeviceQueueFamilyProperties, Plain, kNever)
    DISGUISE(vkCreateDevice, Makes, VK_ERROR_DEVICE_LOST)
    PASS(vkDestroyDevice, Destroys, kNever)
    DISGUISE(vkGetDeviceQueue, Plain, kNever)
    DISGUISE(vkDeviceWaitIdle, Plain, kNever)

    DISGUISE(vkCreateBuffer, Makes, kNoHostMemory)
    PASS(vkDestroyBuffer, Destroys, kNever)
    DISGUISE(vkGetBufferMemoryRequirements, Plain, kNever)
    DISGUISE(vkAllocateMemory, Makes, kNoDeviceMemory)
    DISGUISE(vkFreeMemory, Destroys, kNever)
    PASS(vkBindBufferMemory, Plain, kNoDeviceMemory)
    DISGUISE(vkMapMemory, Plain, VK_ERROR_MEMORY_MAP_FAILED)

    DISGUISE(vkCreateShaderModule, Makes, kNoHostMemory)
    PASS(vkDestroyShaderModule, Destroys, kNever)
    DISGUISE(vkCreateDescriptorSetLayout, Makes, kNoHostMemory)
    PASS(vkDestroyDescriptorSetLayout, Destroys, kNever)
    PASS(vkCreatePipelineLayout, Makes, kNoHostMemory)
    PASS(vkDestroyPipelineLayout, Destroys, kNever)
    PASS(vkCreateComputePipelines, Makes, kNoDeviceMemory)
    PASS(vkDestroyPipeline, Destroys, kNever)
    PASS(vkCreateDescriptorPool, Makes, kNoDeviceMemory)
    PASS(vkDestroyDescriptorPool, Destroys, kNever)
    PASS(vkAllocateDescriptorSets, Plain, VK_ERROR_OUT_OF_POOL_MEMORY)
    PASS(vkUpdateDescriptorSets, Plain, kNever)

    DISGUISE(vkCreateCommandPool, Makes, kNoHostMemory)
    PASS(vkDestroyCommandPool, Destroys, kNever)
    PASS(vkAllocateCommandBuffers, Plain, kNoHostMemory)
    PASS(vkBeginCommandBuffer, Plain, kNoHostMemory)
    PASS(vkEndCommandBuffer, Plain, kNoDeviceMemory)
    DISGUISE(vkCmdCopyBuffer, Plain, kNever)
    PASS(vkCmdFillBuffer, Plain, kNever)
    PASS(vkCmdBindPipeline, Plain, kNever)
    PASS(vkCmdBindDescriptorSets, Plain, kNever)
    DISGUISE(vkCmdPushConstants, Plain, kNever)
    DISGUISE(vkCmdDispatch, Plain, kNever)
    PASS(vkCmdPipelineBarrier, Plain, kNever)

    PASS(vkCreateSemaphore, Makes, kNoHostMemory)
    PASS(vkDestroySemaphore, Destroys, kNever)
    PASS(vkCreateFence, Makes, kNoHostMemory)
    DISGUISE(vkDestroyFence, Destroys, kNever)
    PASS(vkResetFences, Plain, kNoDeviceMemory)
    DISGUISE(vkQueueSubmit, Plain, VK_ERROR_DEVICE_LOST)
    DISGUISE(vkWaitForFences, Plain, kNever)
    // clang-format on
    return nullptr;
}

PFN_vkVoidFunction deviceFunction(VkDevice /*device*/, const char* name) {
    return hookFor(name);
}

} // namespace

// volk.h declares this name as a variable, so the function gets it only in the object file.
[[gnu::visibility("default")]] PFN_vkVoidFunction instanceFunction(VkInstance,
                                                                   const char*) asm("vkGetInstanceProcAddr");

PFN_vkVoidFunction instanceFunction(VkInstance /*instance*/, const char* name) {
    return std::strcmp(name, "vkGetDeviceProcAddr") == 0
               ? reinterpret_cast<PFN_vkVoidFunction>(deviceFunction)
               : hookFor(name);
}

extern "C" [[gnu::visibility("default")]] test::Shim* vulkanShim() {
    return &shim;
}
