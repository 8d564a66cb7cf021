#include "backends/vulkan/adapter.h"

#include "shaders/layout.h"

#include <algorithm>
#include <optional>
#include <unistd.h>
#include <utility>

namespace pyre::vulkan {
namespace {

// Raise it when a shader's speed changes, so that rates learned for the old one are left behind.
constexpr const char* kKernelVersion = "2";

// Where the driver does not tell.
constexpr uint32_t kMultiprocessorsOfSoftware = 4, kMultiprocessorsBesideACpu = 8,
                   kMultiprocessorsOfACard = 64;

std::shared_ptr<void> createInstance() {
    static const VkResult loaded = volkInitialize();
    if (loaded != VK_SUCCESS)
        throw std::runtime_error("no Vulkan driver is installed (libvulkan.so.1 was not found)");
    if (!vkEnumerateInstanceVersion)
        throw std::runtime_error("libvulkan.so.1 is older than Vulkan 1.1");

    const VkApplicationInfo application{
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Pyre", .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo request{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application};
    VkInstance instance = VK_NULL_HANDLE;
    check(vkCreateInstance(&request, nullptr, &instance), "vkCreateInstance");
    volkLoadInstanceOnly(instance);
    // A forked child lacks the driver's threads, and would wait for them forever.
    return {instance, [creator = getpid()](VkInstance made) {
                if (getpid() == creator)
                    vkDestroyInstance(made, nullptr);
            }};
}

// Asks for the count, and then for the items. More may have appeared meanwhile, which is no error.
template <typename Item, typename... Arguments>
std::vector<Item> enumerate(const char* call, auto function, Arguments... arguments) {
    uint32_t count = 0;
    check(function(arguments..., &count, nullptr), call);
    std::vector<Item> items(count);
    const VkResult listed = count ? function(arguments..., &count, items.data()) : VK_SUCCESS;
    check(listed == VK_INCOMPLETE ? VK_SUCCESS : listed, call);
    items.resize(count);
    return items;
}

// What needs Vulkan 1.1, or an extension.
void examineFurther(Adapter& adapter) {
    VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    VkPhysicalDeviceIDProperties identity{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceFloatControlsProperties floats{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
    VkPhysicalDevicePCIBusInfoPropertiesEXT bus{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
    VkPhysicalDeviceShaderCorePropertiesAMD amd{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD};
    const auto extensions =
        enumerate<VkExtensionProperties>("vkEnumerateDeviceExtensionProperties",
                                         vkEnumerateDeviceExtensionProperties, adapter.handle, nullptr);
    const auto askFor = [&](auto& properties, std::string_view extension) {
        if (std::ranges::any_of(extensions,
                                [&](const auto& each) { return each.extensionName == extension; }))
            properties.pNext = std::exchange(all.pNext, &properties);
    };
    all.pNext = &identity;
    askFor(floats, VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME);
    askFor(bus, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME);
    askFor(nvidia, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME);
    askFor(amd, VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME);
    vkGetPhysicalDeviceProperties2(adapter.handle, &all);

    std::ranges::copy(identity.deviceUUID, adapter.info.uuid.begin());
    adapter.info.busAddress =
        uint64_t{bus.pciDomain} << 32 | bus.pciBus << 16 | bus.pciDevice << 8 | bus.pciFunction;
    adapter.floatModes = floatModesOf(floats);
    const uint32_t computeUnits =
        amd.shaderEngineCount * amd.shaderArraysPerEngineCount * amd.computeUnitsPerShaderArray;
    if (const uint32_t told = std::max(nvidia.shaderSMCount, computeUnits))
        adapter.multiprocessors = told;
}

// False if no queue computes. One that cannot draw is preferred, since it does not hold up the display.
bool chooseFamilies(Adapter& adapter) {
    uint32_t count = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(adapter.handle, &count, nullptr);
    std::vector<VkQueueFamilyProperties> families(count);
    vkGetPhysicalDeviceQueueFamilyProperties(adapter.handle, &count, families.data());
    const auto find = [&](VkQueueFlags wanted, VkQueueFlags unwanted) -> std::optional<uint32_t> {
        for (uint32_t i = 0; i < count; ++i) {
            if ((families[i].queueFlags & (wanted | unwanted)) == wanted)
                return i;
        }
        return std::nullopt;
    };
    const std::optional<uint32_t> computing = find(VK_QUEUE_COMPUTE_BIT, 0);
    if (!computing)
        return false;
    adapter.computeFamily = find(VK_QUEUE_COMPUTE_BIT, VK_QUEUE_GRAPHICS_BIT).value_or(*computing);
    adapter.uploadFamily = adapter.computeFamily;
    if (adapter.needsStaging()) {
        // Video queues copy too, but slowly.
        constexpr VkQueueFlags kOtherWork =
            ~VkQueueFlags{VK_QUEUE_TRANSFER_BIT | VK_QUEUE_SPARSE_BINDING_BIT | VK_QUEUE_PROTECTED_BIT};
        adapter.uploadFamily = find(VK_QUEUE_TRANSFER_BIT, kOtherWork).value_or(adapter.computeFamily);
    }
    return true;
}

const char* obstacleOf(const Adapter& adapter) {
    VkPhysicalDeviceFeatures features;
    vkGetPhysicalDeviceFeatures(adapter.handle, &features);
    const VkPhysicalDeviceLimits& limits = adapter.properties.limits;
    if (!features.shaderFloat64)
        return "no fp64";
    if (!features.shaderInt64)
        return "no 64-bit integers";
    if (adapter.properties.apiVersion < VK_API_VERSION_1_1)
        return "its driver is older than Vulkan 1.1";
    if (std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]) <
            shaders::kGroupSize ||
        limits.maxComputeSharedMemorySize < shaders::kSharedBytes)
        return "its work groups are too small";
    return "";
}

Adapter examine(const std::shared_ptr<void>& instance, VkPhysicalDevice handle) {
    Adapter adapter{instance, handle};
    vkGetPhysicalDeviceProperties(handle, &adapter.properties);
    vkGetPhysicalDeviceMemoryProperties(handle, &adapter.memory);

    DeviceInfo& info = adapter.info;
    info.name = adapter.properties.deviceName;
    info.speedKey = std::to_string(adapter.properties.driverVersion) + "/" + kKernelVersion;
    info.software = adapter.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    info.unusable = chooseFamilies(adapter) ? obstacleOf(adapter) : "no compute queue";
    for (uint32_t i = 0; i < adapter.memory.memoryHeapCount; ++i) {
        if (adapter.memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            info.memoryBytes = std::max<uint64_t>(info.memoryBytes, adapter.memory.memoryHeaps[i].size);
    }
    info.vendor = adapter.properties.vendorID;
    adapter.multiprocessors = info.software            ? kMultiprocessorsOfSoftware
                              : adapter.needsStaging() ? kMultiprocessorsOfACard
                                                       : kMultiprocessorsBesideACpu;
    if (adapter.properties.apiVersion >= VK_API_VERSION_1_1)
        examineFurther(adapter);
    return adapter;
}

int rankOf(const Adapter& adapter) {
    if (!adapter.info.unusable.empty())
        return 4;
    switch (adapter.properties.deviceType) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 0;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 1;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 3;
    default: return 2;
    }
}

} // namespace

bool Adapter::needsStaging() const {
    return properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU &&
           properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
}

std::vector<Adapter> findAdapters() {
    const std::shared_ptr<void> instance = createInstance();
    std::vector<Adapter> adapters;
    for (VkPhysicalDevice handle :
         enumerate<VkPhysicalDevice>("vkEnumeratePhysicalDevices", vkEnumeratePhysicalDevices,
                                     static_cast<VkInstance>(instance.get())))
        adapters.push_back(examine(instance, handle));
    std::ranges::stable_sort(adapters, {}, rankOf);
    return adapters;
}

} // namespace pyre::vulkan
