// Tells a driver, in SPIR-V, all that it can be told about doubles. By default it may assume that there are
// no NaNs, infinities or negative zeros, flush subnormals, round either way, and treat each fma differently.
// A probe would then say nothing about any other shader. GLSL has no words for this: glslang does not even
// pass `precise` on to an fma.
#pragma once

#include "backends/vulkan/api.h"

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace pyre::vulkan {

// SPIR-V's execution modes.
enum class FloatRule : uint32_t { KeepSubnormals = 4459, KeepSpecialValues = 4461, RoundToEven = 4462 };

struct FloatMode {
    FloatRule rule;
    uint32_t width; // of the floats, in bits

    bool operator==(const FloatMode&) const = default;
};

// Each rule that the device offers for doubles, and for the narrower floats that it cannot set apart.
std::vector<FloatMode> floatModesOf(const VkPhysicalDeviceFloatControlsProperties& offered);

// Throws std::runtime_error unless the bytes are a header and whole instructions.
std::vector<uint32_t> spirvWordsOf(std::string_view bytes);

// Declares the modes, and marks all arithmetic on doubles as NoContraction.
std::vector<uint32_t> withStrictFloats(std::span<const uint32_t> code, std::span<const FloatMode> modes);

} // namespace pyre::vulkan
