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
layout(std430, binding = 1) writeonly buffer Results { dvec4 results[]; };

void main() {
    const uint index = firstGroup * kGroupSize + gl_GlobalInvocationID.x;
    if (index >= count)
        return;
    const dvec4 given = operands[index];
    results[3 * index] = dvec4(exactFma(given.x, given.y, given.z), exactAdd(given.x, given.z),
                               exactMultiply(given.x, given.y), exactSqrt(given.w));
    precise dvec4 rounded = dvec4(floor(given.z), ceil(given.z), trunc(given.z), doubleBitsToInt64(given.x));
    precise bvec4 order = bvec4(given.x == given.z, given.x != given.z, given.x < given.z, given.x <= given.z);
    results[3 * index + 1] = rounded;
    results[3 * index + 2] = dvec4(exactDivide(given.x, given.y), dot(vec4(order), vec4(1, 2, 4, 8)), 0, 0);
}
