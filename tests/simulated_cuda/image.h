#pragma once

#include <cstdint>
#include <string_view>

namespace sim {

// The PTX that a card of this capability would run: the image itself if it is text, or else the newest PTX
// in a fat binary that is not too new. Faults if the driver is too old for it.
std::string_view ptxOf(const void* image, uint64_t capability, int driverVersion);

} // namespace sim
