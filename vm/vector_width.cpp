#include "vm/vector_width.h"

#include <cstdlib>
#include <string_view>

namespace ash {

VectorWidth vectorWidth() {
    static const VectorWidth width = [] {
#if defined(__x86_64__)
        const char* variable = std::getenv("PYRE_ISA");
        const std::string_view highest = variable && *variable ? variable : "avx512";
        if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && highest.starts_with("avx")) {
            const bool hasAvx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
            return hasAvx512 && highest == "avx512" ? VectorWidth::Avx512 : VectorWidth::Avx2;
        }
#endif
        return VectorWidth::Baseline;
    }();
    return width;
}

} // namespace ash
