#include "runtime/devices/gpu_search.h"

#include "runtime/devices/device_trace.h"
#include "runtime/devices/failure.h"
#include "runtime/devices/host.h"
#include "runtime/devices/plugin.h"
#include "runtime/support/text.h"

#include <algorithm>
#include <cstdlib>
#include <glob.h>

namespace pyre {

namespace {

constexpr uint32_t kNvidia = 0x10DE, kAmd = 0x1002;
constexpr const char* kNvidiaVariable = "CUDA_VISIBLE_DEVICES";
// The second picks among what the first leaves.
constexpr const char* kAmdVariables[] = {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES"};

using Devices = std::vector<std::unique_ptr<Device>>;

// Listed, so that people see why, but never started.
class HiddenDevice final : public Device {
public:
    HiddenDevice(DeviceInfo shown, const std::string& reason) : about(std::move(shown)) {
        about.unusable = reason;
    }

    const DeviceInfo& info() const override { return about; }
    std::string start() override { return about.unusable; }
    PieceResult run(const Piece&, const RunContext&) override { return {PieceStatus::DeviceLost}; }

private:
    DeviceInfo about;
};

void hide(std::unique_ptr<Device>& device, const std::string& reason) {
    device = std::make_unique<HiddenDevice>(device->info(), reason);
}

Discovery discoverSafely(Kind kind) {
    Discovery found;
    found.absence = failureOf([&] {
        found = discoverDevices(kind);
        return found.absence;
    });
    return found;
}

// An entry such as GPU-8932f937 may be any leading part of a UUID.
bool namesByUuid(std::string_view list, const DeviceInfo& info) {
    return std::ranges::any_of(split(list, ','), [&](std::string_view entry) {
        std::string digits(entry.substr(entry.starts_with("GPU-") ? 4 : entry.size()));
        std::erase(digits, '-');
        return !digits.empty() && uuidText(info).starts_with(digits);
    });
}

// Only CUDA knows which card a number means, so it is asked even if it may not be used.
void hideNvidiaCards(Devices& devices, const Discovery* throughCuda) {
    const char* list = std::getenv(kNvidiaVariable);
    const auto isNvidias = [](const auto& device) { return device->info().vendor == kNvidia; };
    if (!list || std::ranges::none_of(devices, isNvidias))
        return;
    const Discovery asked = throughCuda || !*list ? Discovery() : discoverSafely(Kind::Cuda);
    const Devices& shown = (throughCuda ? *throughCuda : asked).devices;
    for (std::unique_ptr<Device>& device : devices) {
        const auto isSame = [&](const auto& other) { return other->info().uuid == device->info().uuid; };
        const bool visible =
            shown.empty() ? namesByUuid(list, device->info()) : *list && std::ranges::any_of(shown, isSame);
        if (isNvidias(device) && !visible)
            hide(device, text("hidden by {}{}", kNvidiaVariable,
                              shown.empty() && *list ? ", in which only CUDA could tell it by number" : ""));
    }
}

// ROCm numbers its cards along the bus.
void hideAmdCards(Devices& devices) {
    std::vector<size_t> visible;
    for (size_t index = 0; index < devices.size(); ++index) {
        if (devices[index]->info().vendor == kAmd)
            visible.push_back(index);
    }
    std::ranges::stable_sort(visible, {}, [&](size_t index) { return devices[index]->info().busAddress; });
    for (const char* name : kAmdVariables) {
        const char* list = std::getenv(name);
        if (!list)
            continue;
        std::vector<size_t> kept;
        for (const std::string_view entry : split(list, ',')) {
            const size_t number = parseNumber<size_t>(entry).value_or(SIZE_MAX);
            if (number >= visible.size())
                break;
            kept.push_back(visible[number]);
        }
        for (const size_t index : visible) {
            if (std::ranges::count(kept, index) == 0)
                hide(devices[index], text("hidden by {}", name));
        }
        visible = kept;
    }
}

// Mesa's drivers take a tenth of a second and 50 MB to load. Whoever names a driver may know of other
// hardware.
bool mayHaveVulkanCard() {
    glob_t files{};
    const int outcome = glob("/dev/{dri/*,nvidia*,nvhost*,nvgpu,dxg,kfd,mali*,kgsl*,galcore,pvr*}",
                             GLOB_BRACE | GLOB_NOSORT, nullptr, &files);
    globfree(&files);
    return outcome != GLOB_NOMATCH ||
           std::ranges::any_of(std::array{"VK_DRIVER_FILES", "VK_ICD_FILENAMES", "VK_ADD_DRIVER_FILES"},
                               std::getenv);
}

} // namespace

GpuSearches searchGpus(const TargetFilter& targets, bool thorough) {
    static_assert(kGpuKinds == std::array{Kind::Cuda, Kind::Vulkan});
    GpuSearches searches;
    for (size_t index = 0; index < kGpuKinds.size(); ++index) {
        if (!targets.allowsSome(kGpuKinds[index]))
            continue;
        auto& [found, seconds] = searches[index];
        const double began = clockSeconds();
        if (kGpuKinds[index] == Kind::Vulkan && !thorough && targets.listed().empty() && !mayHaveVulkanCard())
            found.absence = "/dev has no file of a GPU";
        else
            found = discoverSafely(kGpuKinds[index]);
        if (kGpuKinds[index] != Kind::Cuda) {
            hideNvidiaCards(found.devices, targets.allowsSome(Kind::Cuda) ? &searches[0].found : nullptr);
            hideAmdCards(found.devices);
            std::ranges::stable_partition(found.devices,
                                          [](const auto& device) { return device->info().unusable.empty(); });
        }
        seconds = clockSeconds() - began;
        traceWarmUp(text("{}:0", nameOf(kGpuKinds[index])),
                    found.devices.empty() ? "search, in vain" : "search", began, "");
    }
    return searches;
}

std::string visibilitySettings() {
    std::string settings;
    for (const char* name : {kNvidiaVariable, kAmdVariables[0], kAmdVariables[1]}) {
        if (const char* list = std::getenv(name))
            settings += text(" {}={:.100}", name, list);
    }
    return settings;
}

std::string uuidText(const DeviceInfo& info) {
    std::string digits;
    for (const uint8_t byte : info.uuid)
        digits += text("{:02x}", byte);
    return info.uuid == decltype(info.uuid){} ? "-" : digits;
}

std::string cardName(const std::string& id, const std::string& uuid) {
    return uuid == "-" ? id : uuid;
}

std::vector<std::string> usableCards(const TargetFilter& targets) {
    const GpuSearches searches = searchGpus(targets);
    std::vector<std::string> names;
    for (size_t index = 0; index < kGpuKinds.size(); ++index) {
        const Devices& devices = searches[index].found.devices;
        for (size_t number = 0; number < devices.size(); ++number) {
            const DeviceInfo& info = devices[number]->info();
            const std::string id = text("{}:{}", nameOf(kGpuKinds[index]), number);
            const std::string name = cardName(id, uuidText(info));
            if (info.unusable.empty() && !info.software && targets.allows(id) &&
                std::ranges::count(names, name) == 0)
                names.push_back(name);
        }
    }
    return names;
}

} // namespace pyre
