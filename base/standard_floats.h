// A program that calls one of our libraries may have set another floating-point mode.
#pragma once

#include <cfenv>
#include <cstdint>

namespace base {

// For its scope, this thread rounds to nearest, keeps subnormals and traps nothing.
class StandardFloats {
public:
    StandardFloats() : callers(control()) {
        if (callers != kStandard)
            setControl(kStandard);
    }
    ~StandardFloats() {
        if (callers != kStandard)
            setControl(callers);
    }
    StandardFloats(const StandardFloats&) = delete;
    StandardFloats& operator=(const StandardFloats&) = delete;

private:
#if defined(__x86_64__)
    static constexpr uint64_t kStandard = 0x1F80;
    static constexpr uint32_t kRaisedFlags = 0x3F;
    static uint32_t state() {
        uint32_t bits = 0;
        asm volatile("stmxcsr %0" : "=m"(bits) : : "memory");
        return bits;
    }
    static uint64_t control() { return state() & ~kRaisedFlags; }
    static void setControl(uint64_t wanted) {
        const auto bits = static_cast<uint32_t>(wanted) | (state() & kRaisedFlags);
        asm volatile("ldmxcsr %0" : : "m"(bits) : "memory");
    }
#elif defined(__aarch64__)
    static constexpr uint64_t kStandard = 0;
    static uint64_t control() {
        uint64_t bits = 0;
        asm volatile("mrs %0, fpcr" : "=r"(bits) : : "memory");
        return bits;
    }
    static void setControl(uint64_t wanted) { asm volatile("msr fpcr, %0" : : "r"(wanted) : "memory"); }
#else
    static constexpr uint64_t kStandard = FE_TONEAREST;
    static uint64_t control() { return std::fegetround(); }
    static void setControl(uint64_t wanted) { std::fesetround(static_cast<int>(wanted)); }
#endif

    uint64_t callers;
};

} // namespace base
