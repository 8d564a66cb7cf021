#include "shim_shaders.h"

#include <map>
#include <numeric>

namespace test {
namespace {

// SPIR-V's numbers. An instruction's first word is its length and its opcode; its type, if any, comes next.
constexpr uint32_t kHeaderWords = 5, kExtInst = 12, kExecutionMode = 16, kCapability = 17, kTypeInt = 21,
                   kTypeFloat = 22, kTypeVector = 23, kTypeArray = 28, kTypeStruct = 30, kTypePointer = 32,
                   kConstant = 43, kVariable = 59, kDecorate = 71, kFNegate = 127, kFAdd = 129, kFSub = 131,
                   kFMul = 133, kFDiv = 136, kFOrdLessThan = 184, kFOrdLessThanEqual = 188, kBitwiseOr = 197,
                   kBitwiseXor = 198;
constexpr uint32_t kFloor = 8, kCeil = 9, kSqrt = 31, kInverseSqrt = 32, kSMin = 39, kSMax = 42,
                   kPackDouble = 59, kUnpackDouble = 65;
constexpr uint32_t kNoContraction = 42, kWorkgroup = 4, kLocalSize = 17;

// Shader, Float64, Int64, and those of the three float controls.
const std::set<uint32_t> kAllowedCapabilities{1, 10, 11, 4464, 4466, 4467};
constexpr uint64_t kLeastSharedBytes = 16384;
constexpr uint32_t kMostInvocations = 256; // that the backend asks of a device

template <typename Code, typename Visit>
void forEachInstruction(Code& code, const Visit& visit) {
    for (size_t at = kHeaderWords; at < code.size(); at += code[at] >> 16)
        visit(code[at] & 0xFFFF, &code[at]);
}

uint64_t sharedBytesOf(const Spirv& code) {
    std::map<uint32_t, uint64_t> sizes, constants;
    uint64_t total = 0;
    forEachInstruction(code, [&](uint32_t opcode, const uint32_t* word) {
        const auto withMember = [&](uint64_t sum, uint32_t member) { return sum + sizes[member]; };
        switch (opcode) {
        case kTypeInt:
        case kTypeFloat: sizes[word[1]] = word[2] / 8; break;
        case kTypeVector: sizes[word[1]] = sizes[word[2]] * word[3]; break;
        case kTypeArray: sizes[word[1]] = sizes[word[2]] * constants[word[3]]; break;
        case kTypeStruct:
            sizes[word[1]] = std::accumulate(word + 2, word + (word[0] >> 16), uint64_t{0}, withMember);
            break;
        case kTypePointer: sizes[word[1]] = sizes[word[3]]; break;
        case kConstant: constants[word[2]] = word[3]; break;
        case kVariable: total += word[3] == kWorkgroup ? sizes[word[1]] : 0; break;
        default: break;
        }
    });
    return total;
}

} // namespace

const char* unportablePartOf(const Spirv& code) {
    const char* found =
        sharedBytesOf(code) > kLeastSharedBytes ? "a shader has too much shared memory" : nullptr;
    std::set<uint32_t> doubles, exact;
    forEachInstruction(code, [&](uint32_t opcode, const uint32_t* word) {
        const bool computes = opcode == kExtInst || opcode == kFNegate || opcode == kFAdd ||
                              opcode == kFSub || opcode == kFMul || opcode == kFDiv;
        if ((opcode == kTypeFloat && word[2] == 64) || (opcode == kTypeVector && doubles.contains(word[2])))
            doubles.insert(word[1]);
        else if (opcode == kDecorate && word[2] == kNoContraction)
            exact.insert(word[1]);
        else if (opcode == kCapability && !kAllowedCapabilities.contains(word[1]))
            found = "a shader needs a capability that the backend does not ask for";
        else if (opcode == kExecutionMode && word[2] == kLocalSize &&
                 word[3] * word[4] * word[5] > kMostInvocations)
            found = "a shader's groups are too large";
        else if (opcode == kExtInst && (word[4] == kPackDouble || word[4] == kUnpackDouble))
            found = "a shader packs a double, which need not keep an infinity or a NaN";
        else if (computes && doubles.contains(word[1]) && !exact.contains(word[2]))
            found = "a shader has arithmetic on doubles without NoContraction";
    });
    return found;
}

std::set<uint32_t> modesForDoublesIn(const Spirv& code) {
    std::set<uint32_t> modes;
    forEachInstruction(code, [&](uint32_t opcode, const uint32_t* word) {
        if (opcode == kExecutionMode && word[0] >> 16 == 4 && word[3] == 64)
            modes.insert(word[2]);
    });
    return modes;
}

void breakInstructions(Spirv& code, const ShimSettings& settings) {
    uint32_t doubleType = 0, longType = 0;
    forEachInstruction(code, [&](uint32_t opcode, uint32_t* word) {
        const auto onDoubles = [&](uint32_t wanted) { return opcode == wanted && word[1] == doubleType; };
        if (opcode == kTypeFloat && word[2] == 64)
            doubleType = word[1];
        else if (opcode == kTypeInt && word[2] == 64 && word[3] == 1)
            longType = word[1];
        else if (settings.breaksAdd && onDoubles(kFAdd))
            word[0] += kFSub - kFAdd;
        else if (settings.breaksMultiply && onDoubles(kFMul))
            word[0] += kFDiv - kFMul;
        else if (settings.breaksDivide && onDoubles(kFDiv))
            word[0] += kFMul - kFDiv;
        else if (settings.breaksFloor && onDoubles(kExtInst) && word[4] == kFloor)
            word[4] = kCeil;
        else if (settings.breaksSqrt && onDoubles(kExtInst) && word[4] == kSqrt)
            word[4] = kInverseSqrt;
        else if (settings.breaksComparison && opcode == kFOrdLessThanEqual)
            word[0] -= kFOrdLessThanEqual - kFOrdLessThan;
        else if (settings.breaksTreeSum && opcode == kExtInst && word[1] == longType && word[4] == kSMin)
            word[4] = kSMax;
        else if (settings.breaksIntegers && opcode == kBitwiseOr)
            word[0] += kBitwiseXor - kBitwiseOr;
    });
}

} // namespace test
