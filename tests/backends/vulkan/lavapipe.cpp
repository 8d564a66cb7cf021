#include "lavapipe.h"

#include "backends/vulkan/device.h"
#include "tests/backends/conformance/conformance.h"
#include "tests/support/skip.h"

#include <catch2/catch.hpp>

#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>

namespace test {
namespace {

bool hasValidationLayer() {
    void* loader = dlopen(VULKAN_LOADER, RTLD_NOW);
    if (!loader)
        return false;
    const auto list = reinterpret_cast<PFN_vkEnumerateInstanceLayerProperties>(
        dlsym(loader, "vkEnumerateInstanceLayerProperties"));
    uint32_t count = 0;
    list(&count, nullptr);
    std::vector<VkLayerProperties> layers(count);
    list(&count, layers.data());
    return std::ranges::any_of(layers, [](const VkLayerProperties& layer) {
        return std::string(layer.layerName) == "VK_LAYER_KHRONOS_validation";
    });
}

Shim& loadShim() {
    // Whoever asks for libvulkan.so.1 later gets the first library that was loaded under that name.
    void* library = dlopen(VULKAN_SHIM, RTLD_NOW);
    REQUIRE(library);
    if (access(LAVAPIPE_MANIFEST, R_OK) != 0 || !hasValidationLayer())
        skip("it needs the Vulkan loader, lavapipe and the validation layer");
    mallopt(M_PERTURB, 0x5A); // so that fresh buffers, and objects used after their end, hold nonsense
    unsetenv("VK_DRIVER_FILES");
    setenv("VK_ICD_FILENAMES", LAVAPIPE_MANIFEST, 1);
    setenv("NODEVICE_SELECT", "1", 1);
    setenv("MESA_SHADER_CACHE_DIR", SHADER_CACHE, 1);
    return *reinterpret_cast<Shim* (*)()>(dlsym(library, kShimSymbol))();
}

} // namespace

Shim& useLavapipe(const ShimSettings& settings) {
    static Shim& shim = loadShim();
    shim = {settings, {}};
    return shim;
}

ShimSettings discreteCard(uint64_t memoryBytes) {
    return {.types = {VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU}, .memoryBytes = memoryBytes};
}

Lavapipe::Lavapipe(const ShimSettings& settings) : shim(useLavapipe(settings)) {
    pyre::Discovery found = pyre::vulkan::discover();
    REQUIRE(found.absence == kNoProblem);
    device = std::move(found.devices.at(0));
    REQUIRE(device->start() == kNoProblem);
}

Lavapipe::~Lavapipe() {
    device.reset();
    CHECK(shim.record.complaints == 0);
    CHECK(shim.record.liveObjects == 0);
}

} // namespace test
