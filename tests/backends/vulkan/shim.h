// A library that stands in for libvulkan.so.1 and passes each call on to the real one. It turns on the
// validation layer, counts objects, fails chosen calls, and disguises lavapipe as other devices.
#pragma once

#include <volk.h>

#include <cstdint>
#include <set>
#include <vector>

namespace test {

struct ShimSettings {
    bool validate = true;

    // Calls that can fail are numbered from 1.
    uint64_t failingCall = 0;
    bool failureLasts = false;
    // Later ones do nothing, though every call and wait succeeds.
    uint64_t submissionsUntilLoss = UINT64_MAX;

    // One device of each type is listed. A discrete one has a copy queue, and awkward types of memory.
    std::vector<VkPhysicalDeviceType> types{VK_PHYSICAL_DEVICE_TYPE_CPU};
    // With a vendor, each is that vendor's card, and has the UUID of the simulated CUDA card of its number.
    // They lie along the bus in reverse. VULKAN_SHIM_CARDS="VENDOR COUNT" sets both for another program.
    uint32_t vendor = 0;
    uint32_t multiprocessors = 0; // told as NVIDIA's driver tells them, unless 0
    bool hasFloat64 = true;
    bool hasFloatControls = true;
    uint64_t memoryBytes = uint64_t{4} << 30; // as reported
    uint64_t freeBytes = UINT64_MAX;          // as enforced
    uint64_t longestMapping = UINT64_MAX;
    uint32_t bufferRange = 1 << 27;
    uint32_t groupCount = 65535;

    // These turn a shader's instructions into wrong ones.
    bool breaksAdd = false;
    bool breaksMultiply = false;
    bool breaksDivide = false;
    bool breaksSqrt = false;
    bool breaksFloor = false;
    bool breaksComparison = false;
    bool breaksTreeSum = false;
    bool breaksIntegers = false;

    bool forgetsFences = false; // gives the validation layer something to say
};

struct ShimRecord {
    uint64_t calls = 0;
    uint64_t faults = 0;
    uint64_t complaints = 0; // of the validation layer, or of a limit that the disguise sets
    int64_t liveObjects = 0;
    uint64_t objectsMade = 0;
    uint64_t liveBytes = 0;
    uint64_t peakBytes = 0;
    uint64_t copiedBytes = 0;
    uint64_t dispatches = 0;
    std::vector<uint32_t> groups;       // of each dispatch, if the device has multiprocessors
    std::set<uint32_t> modesForDoubles; // of the latest shader
};

struct Shim {
    ShimSettings settings;
    ShimRecord record;
};

constexpr const char* kShimSymbol = "vulkanShim"; // Shim* ()

} // namespace test
