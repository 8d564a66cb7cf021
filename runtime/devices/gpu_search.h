// Looking for GPUs through every API, and leaving alone those that the environment hides.
#pragma once

#include "runtime/backend/backend.h"
#include "runtime/placement/target.h"

#include <array>
#include <string>
#include <vector>

namespace pyre {

struct GpuSearch {
    Discovery found;
    double seconds = 0;
};

// By kGpuKinds. A kind that `targets` leave out has no devices. Unless `thorough`, Vulkan's drivers stay
// unloaded where they could find only a software device that may not be used.
using GpuSearches = std::array<GpuSearch, kGpuKinds.size()>;
GpuSearches searchGpus(const TargetFilter& targets, bool thorough = true);

// Empty unless a variable hides cards. What one search saw holds only for another with the same.
std::string visibilitySettings();

// In hexadecimal, or "-" if it has none.
std::string uuidText(const DeviceInfo& info);

// Equal for one card of a host through every API and in every process, if it has a UUID.
std::string cardName(const std::string& id, const std::string& uuid);

// The names of those that a search finds and `targets` allow. A software device is no card.
std::vector<std::string> usableCards(const TargetFilter& targets);

} // namespace pyre
