#include "backends/vulkan/strict_floats.h"

#include <algorithm>
#include <set>
#include <utility>

namespace pyre::vulkan {
namespace {

using Words = std::vector<uint32_t>;
using Instruction = std::span<const uint32_t>;

constexpr uint32_t kMagic = 0x07230203;
constexpr size_t kHeaderWords = 5;

// An instruction's first word holds its length above its opcode.
constexpr uint32_t kExtension = 10, kExtInst = 12, kExecutionMode = 16, kCapability = 17, kTypeFloat = 22,
                   kTypeVector = 23, kDecorate = 71;
constexpr uint32_t kArithmetic[] = {kExtInst,       /* FNegate */ 127, /* FAdd */ 129, /* FSub */ 131,
                                    /* FMul */ 133, /* FDiv */ 136};
constexpr uint32_t kNoContraction = 42;
constexpr uint32_t kFromModeToCapability = 5;

uint32_t opcodeOf(Instruction instruction) {
    return instruction[0] & 0xFFFF;
}

// No id is 0.
uint32_t operandOf(Instruction instruction, size_t index) {
    return index + 1 < instruction.size() ? instruction[index + 1] : 0;
}

// False if it met an instruction that is not whole.
template <typename Visit>
bool forEachInstruction(std::span<const uint32_t> code, const Visit& visit) {
    for (size_t at = kHeaderWords; at < code.size(); at += code[at] >> 16) {
        if (code[at] >> 16 == 0 || code[at] >> 16 > code.size() - at)
            return false;
        visit(code.subspan(at, code[at] >> 16));
    }
    return true;
}

void append(Words& code, uint32_t opcode, const Words& operands) {
    code.push_back(static_cast<uint32_t>(operands.size() + 1) << 16 | opcode);
    code.insert(code.end(), operands.begin(), operands.end());
}

void appendRequirements(Words& code, std::span<const FloatMode> modes) {
    for (const FloatMode& mode : modes) {
        if (mode.width == 64)
            append(code, kCapability, {static_cast<uint32_t>(mode.rule) + kFromModeToCapability});
    }
    constexpr std::string_view kName = "SPV_KHR_float_controls";
    Words name(kName.size() / sizeof(uint32_t) + 1);
    kName.copy(reinterpret_cast<char*>(name.data()), kName.size());
    if (!modes.empty())
        append(code, kExtension, name);
}

// The results of arithmetic on doubles that a driver may still rearrange.
std::set<uint32_t> looseResultsIn(std::span<const uint32_t> code) {
    std::set<uint32_t> marked, doubleTypes, loose;
    forEachInstruction(code, [&](Instruction instruction) {
        const uint32_t opcode = opcodeOf(instruction);
        const uint32_t first = operandOf(instruction, 0), second = operandOf(instruction, 1);
        if (opcode == kDecorate && second == kNoContraction)
            marked.insert(first);
        else if ((opcode == kTypeFloat && second == 64) ||
                 (opcode == kTypeVector && doubleTypes.contains(second)))
            doubleTypes.insert(first);
        else if (std::ranges::count(kArithmetic, opcode) != 0 && doubleTypes.contains(first) &&
                 !marked.contains(second))
            loose.insert(second);
    });
    return loose;
}

} // namespace

std::vector<FloatMode> floatModesOf(const VkPhysicalDeviceFloatControlsProperties& offered) {
    std::vector<FloatMode> modes;
    const auto add = [&](FloatRule rule, VkShaderFloatControlsIndependence independence, bool for16,
                         bool for32, bool for64) {
        const bool with16 = independence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
        const bool with32 = independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
        if (!for64 || (with16 && !for16) || (with32 && !for32))
            return;
        if (with16)
            modes.push_back({rule, 16});
        if (with32)
            modes.push_back({rule, 32});
        modes.push_back({rule, 64});
    };
    add(FloatRule::KeepSubnormals, offered.denormBehaviorIndependence, offered.shaderDenormPreserveFloat16,
        offered.shaderDenormPreserveFloat32, offered.shaderDenormPreserveFloat64);
    add(FloatRule::KeepSpecialValues, VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL, false, false,
        offered.shaderSignedZeroInfNanPreserveFloat64);
    add(FloatRule::RoundToEven, offered.roundingModeIndependence, offered.shaderRoundingModeRTEFloat16,
        offered.shaderRoundingModeRTEFloat32, offered.shaderRoundingModeRTEFloat64);
    return modes;
}

std::vector<uint32_t> spirvWordsOf(std::string_view bytes) {
    Words words(bytes.size() / sizeof(uint32_t));
    bytes.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(uint32_t));
    if (bytes.size() % sizeof(uint32_t) != 0 || words.size() <= kHeaderWords || words[0] != kMagic ||
        !forEachInstruction(words, [](Instruction) {}))
        throw std::runtime_error("the code is not SPIR-V");
    return words;
}

// Each addition joins the section of its kind. A compute shader has all three: it declares the size of its
// groups as a mode, and its bindings as decorations.
std::vector<uint32_t> withStrictFloats(std::span<const uint32_t> code, std::span<const FloatMode> modes) {
    Words strict(code.begin(), code.begin() + kHeaderWords);
    bool required = false, declared = false, decorated = false;
    forEachInstruction(code, [&](Instruction instruction) {
        const uint32_t opcode = opcodeOf(instruction);
        if (opcode != kCapability && !std::exchange(required, true))
            appendRequirements(strict, modes);
        if (opcode == kExecutionMode && !std::exchange(declared, true)) {
            for (const FloatMode& mode : modes)
                append(strict, kExecutionMode,
                       {operandOf(instruction, 0), static_cast<uint32_t>(mode.rule), mode.width});
        }
        if (opcode == kDecorate && !std::exchange(decorated, true)) {
            for (const uint32_t result : looseResultsIn(code))
                append(strict, kDecorate, {result, kNoContraction});
        }
        strict.insert(strict.end(), instruction.begin(), instruction.end());
    });
    return strict;
}

} // namespace pyre::vulkan
