#version 450
#extension GL_GOOGLE_include_directive : require
// Applies each operation to the backend's test operands.

#include "common.glsl"
#include "arithmetic.glsl"

layout(push_constant) uniform Arguments {
    uint firstGroup;
    uint count;
};

layout(std430, binding = 0) readonly buffer Operands { dvec4 operands[]; };
layout(std430, binding = 1) writeonly buffer Results { i64vec4 results[]; };

dvec3 roundingsOf(double value) {
    if (kRoundWay == kInteger)
        return dvec3(integerFloor(value), integerCeil(value), integerTrunc(value));
    return dvec3(floor(value), ceil(value), trunc(value));
}

void main() {
    const uint index = firstGroup * kGroupSize + gl_GlobalInvocationID.x;
    if (index >= count)
        return;
    const dvec4 given = operands[index];
    results[3 * index] = doubleBitsToInt64(dvec4(exactFma(given.x, given.y, given.z), exactAdd(given.x, given.z),
                                                 exactMultiply(given.x, given.y), exactSqrt(given.w)));
    precise dvec4 rounded = dvec4(roundingsOf(given.z), doubleBitsToInt64(given.x));
    precise bvec4 order = bvec4(given.x == given.z, given.x != given.z, given.x < given.z, given.x <= given.z);
    results[3 * index + 1] = doubleBitsToInt64(rounded);
    const dvec2 others = dvec2(exactDivide(given.x, given.y), dot(vec4(order), vec4(1, 2, 4, 8)));
    results[3 * index + 2] = i64vec4(doubleBitsToInt64(others), wholeOf(given.z), 0);
}
