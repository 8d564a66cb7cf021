#version 450
#extension GL_GOOGLE_include_directive : require
// An invocation takes one element to its fixed point, or through its iterations.

#include "common.glsl"
#include "arithmetic.glsl"
#include "tally.glsl"

layout(push_constant) uniform Arguments {
    uint firstGroup;
    uint count;
    uint iterations;
};

layout(std430, binding = 0) readonly buffer Starts { uint64_t starts[]; };
// The elements, and after them each group's count of steps.
layout(std430, binding = 1) writeonly buffer Results { uint64_t results[]; };

// Infinities and NaNs never reach the device's arithmetic, which need not keep them. A subnormal may be
// flushed, since adding 1 hides it anyway.
uint64_t advance(uint64_t bits) {
    const uint64_t magnitude = bits & ~kSign;
    if (magnitude >= kInfinity)
        return magnitude == kInfinity ? kInfinity : magnitude | kQuietNan;
    const double root = exactSqrt(exactAdd(uint64BitsToDouble(magnitude), 1.0LF));
    return doubleBitsToUint64(exactAdd(exactMultiply(root, 0.99999LF), 0.00001LF));
}

void main() {
    const uint group = firstGroup + gl_WorkGroupID.x;
    const uint index = group * kGroupSize + gl_LocalInvocationIndex;
    uint steps = 0;
    if (index < count) {
        uint64_t bits = starts[index];
        for (bool changed = true; changed && steps < iterations; ++steps) {
            const uint64_t next = advance(bits);
            changed = next != bits;
            bits = next;
        }
        results[index] = withoutPayload(bits);
    }
    const uint total = sumOverGroup(steps);
    if (gl_LocalInvocationIndex == 0)
        results[count + group] = uint64_t(total);
}
