#version 450
#extension GL_GOOGLE_include_directive : require
// Counts risky samples, in 32-bit integers alone. Each run of Philox yields a pair of samples.

#include "common.glsl"
#include "philox.glsl"
#include "tally.glsl"

layout(push_constant) uniform Arguments {
    uint firstGroup;
    uint begin, end; // the samples to count, numbered from the first of the first pair
    uint firstPairLow, firstPairHigh;
    uint boundLow, boundHigh;
    uint seedLow, seedHigh;
};

layout(std430, binding = 0) writeonly buffer Counts { uint counts[]; }; // one for each group

uint countIfRisky(uint index, uvec2 factors) {
    uint high, low;
    umulExtended(factors.x, factors.y, high, low);
    const bool above = high > boundHigh || (high == boundHigh && low > boundLow);
    return uint(above && index >= begin && index < end);
}

void main() {
    const uint group = firstGroup + gl_WorkGroupID.x;
    const uint pairsPerGroup = kGroupSize * kPairsPerInvocation;
    const uint endPair = min((group + 1) * pairsPerGroup, (end + 1) / 2);
    uint risky = 0;
    for (uint pair = group * pairsPerGroup + gl_LocalInvocationIndex; pair < endPair; pair += kGroupSize) {
        uint carry;
        const uint low = uaddCarry(firstPairLow, pair, carry);
        const uvec4 words = philoxBlock(uvec4(low, firstPairHigh + carry, 0, 0), uvec2(seedLow, seedHigh));
        risky += countIfRisky(2 * pair, words.xy) + countIfRisky(2 * pair + 1, words.zw);
    }
    const uint total = sumOverGroup(risky);
    if (gl_LocalInvocationIndex == 0)
        counts[group] = total;
}
