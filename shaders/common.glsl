// Every shader has the same shape: up to four buffers, and push constants that begin with `firstGroup`,
// so that the backend can spread a job's groups over as many submissions as it likes.
//
// Lavapipe silently stops an invocation's loops after 65,535 rounds in all. The fixed shaders stay far below
// that, and kernel.glsl notices it.
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_control_flow_attributes : require

#include "layout.h"

layout(local_size_x = kGroupSize) in;
