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
    results[index] = dvec4(exactFma(given.x, given.y, given.z), exactAdd(given.x, given.z),
                           exactMultiply(given.x, given.y), exactSqrt(given.w));
}
