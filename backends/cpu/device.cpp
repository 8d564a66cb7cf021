#include "backends/cpu/operations.h"

#include <cstring>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace pyre {
namespace cpu {
namespace {

// Raise it when a kernel's speed changes, so that rates learned for the old one are left behind.
constexpr const char* kKernelVersion = "1";

const Kernels& chooseKernels([[maybe_unused]] InstructionSet highest) {
#if defined(__x86_64__)
    __builtin_cpu_init(); // the caller may be a constructor that runs before the compiler's own
    const bool avx2 =
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("popcnt");
    if (highest >= InstructionSet::Avx512 && avx2 && __builtin_cpu_supports("avx512f") &&
        __builtin_cpu_supports("avx512dq"))
        return kAvx512Kernels;
    if (highest >= InstructionSet::Avx2 && avx2)
        return kAvx2Kernels;
#elif defined(__aarch64__)
    if (highest >= InstructionSet::Neon)
        return kNeonKernels;
#endif
    return kPortableKernels;
}

std::string processorName() {
#if defined(__x86_64__)
    constexpr unsigned kFirstNameLeaf = 0x80000002;
    unsigned words[3][4] = {};
    for (unsigned leaf = 0; leaf < 3; ++leaf)
        __cpuid(kFirstNameLeaf + leaf, words[leaf][0], words[leaf][1], words[leaf][2], words[leaf][3]);
    char text[sizeof words + 1] = {};
    std::memcpy(text, words, sizeof words);
    std::string name = text;
    name.erase(name.find_last_not_of(' ') + 1);
    name.erase(0, name.find_first_not_of(' '));
    return name.empty() ? "x86-64 processor" : name;
#elif defined(__aarch64__)
    return "AArch64 processor";
#else
    return "processor";
#endif
}

class CpuDevice final : public Device {
public:
    explicit CpuDevice(InstructionSet highest) : processor{chooseKernels(highest)} {
        details.name = processorName();
        details.speedKey = std::string(processor.kernels.name) + "/" + kKernelVersion;
        details.memoryBytes =
            static_cast<uint64_t>(std::max(0L, sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE));
    }

    const DeviceInfo& info() const override { return details; }
    std::string start() override { return {}; }
    std::string notes() const override { return std::string(processor.kernels.name) + " kernels"; }

    PieceResult run(const Piece& piece, const RunContext& context) override {
        return std::visit([&](const auto& operation) { return compute(operation, context, processor); },
                          piece);
    }

    CodeTarget codeTarget() const override { return {"llvm", std::string("cpu ") + processor.kernels.name}; }

    KernelLoad load(const ir::Kernel& kernel, std::string_view bytes, CodeGenerator& generator) override {
        return loadKernel(kernel, codeTarget().name, bytes, generator);
    }

    KernelResult runKernel(const KernelPiece& piece, const RunContext& context) override {
        return compute(piece, context, processor);
    }

private:
    Processor processor;
    DeviceInfo details;
};

} // namespace

} // namespace cpu

std::unique_ptr<Device> makeCpuDevice(InstructionSet highest) {
    return std::make_unique<cpu::CpuDevice>(highest);
}

} // namespace pyre
