// Runs a template of generic/ with fma as an instruction where the processor has it. The bits are the same.
#pragma once

namespace pyre {

#if defined(__x86_64__)
template <typename Body, typename... Operands>
[[gnu::target("fma"), gnu::flatten]] double withFmaInstruction(Body body, Operands... operands) {
    return body(operands...);
}

// Out of line, so that the usual way needs no stack frame.
template <typename Body, typename... Operands>
[[gnu::noinline, gnu::cold]] double withFmaCalls(Body body, Operands... operands) {
    return body(operands...);
}

template <typename Body, typename... Operands>
double fused(Body body, Operands... operands) {
    return __builtin_cpu_supports("fma") ? withFmaInstruction(body, operands...)
                                         : withFmaCalls(body, operands...);
}
#else
template <typename Body, typename... Operands>
double fused(Body body, Operands... operands) {
    return body(operands...);
}
#endif

} // namespace pyre
