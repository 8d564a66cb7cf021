#include "backends/cuda/card.h"

#include "backends/cuda/arguments.h"

#include <algorithm>
#include <cstring>

namespace pyre::cuda {
namespace {

constexpr int kLowestCapability = 75;
constexpr uint64_t kAssumedCyclesPerSecond = 1'000'000'000; // some integrated cards report no clock

std::string dotted(int major, int minor) {
    return std::to_string(major) + "." + std::to_string(minor);
}

std::string driverText(const Card& card) {
    return dotted(card.driverVersion / 1000, card.driverVersion % 1000 / 10);
}

int attribute(const Card& card, CUdevice_attribute which) {
    int value = 0;
    PYRE_CUDA_CALL(cuDeviceGetAttribute, &value, which, card.handle);
    return value;
}

void identify(Card& card) {
    char name[256] = {};
    PYRE_CUDA_CALL(cuDeviceGetName, name, sizeof name - 1, card.handle);
    card.info.name = name;

    CUuuid uuid{};
    PYRE_CUDA_CALL(cuDeviceGetUuid, &uuid, card.handle);
    std::memcpy(card.info.uuid.data(), uuid.bytes, card.info.uuid.size());

    size_t bytes = 0;
    PYRE_CUDA_CALL(cuDeviceTotalMem, &bytes, card.handle);
    card.info.memoryBytes = bytes;
}

void measure(Card& card) {
    card.capability = attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                      attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    card.capabilityText = dotted(card.capability / 10, card.capability % 10);
    card.multiprocessors = std::max(1, attribute(card, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
    const int kilohertz = attribute(card, CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
    card.cyclesPerSecond = kilohertz > 0 ? uint64_t{1000} * kilohertz : kAssumedCyclesPerSecond;
    card.fastDoubles = attribute(card, CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO) <= 4;
}

std::string obstacle(const Card& card) {
    if (card.capability < kLowestCapability)
        return "its compute capability is " + card.capabilityText + ", and 7.5 is the lowest supported";
    if (card.driverVersion < kOldestDriver)
        return "the driver supports CUDA " + driverText(card) + ", and " + kDriverAdvice;
    if (attribute(card, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) == CU_COMPUTEMODE_PROHIBITED)
        return "its compute mode is set to prohibited";
    return {};
}

} // namespace

Card examineCard(int ordinal) {
    Card card;
    card.info.name = "CUDA device " + std::to_string(ordinal);
    try {
        PYRE_CUDA_CALL(cuDriverGetVersion, &card.driverVersion);
        PYRE_CUDA_CALL(cuDeviceGet, &card.handle, ordinal);
        identify(card);
        measure(card);
        card.info.speedKey = "cuda " + driverText(card) + ", kernels " + std::to_string(kKernelVersion);
        card.info.unusable = obstacle(card);
    } catch (const gpu::DriverError& error) {
        card.info.unusable = error.what();
    }
    return card;
}

} // namespace pyre::cuda
