#include "backends/codegen/llvm/vector/vector_code.h"

#include "backends/codegen/llvm/setup/linker.h"
#include "backends/codegen/llvm/vector/interleave.h"
#include "backends/codegen/llvm/vector/lowering.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace pyre::codegen {

namespace {

struct VectorUnit {
    std::string_view target;
    const char* features; // no more than the CPU backend has checked for
    unsigned width;
    unsigned mostParts;
    unsigned registers;
    bool maskRegisters;
};

constexpr VectorUnit kUnits[] = {
#if defined(__x86_64__)
    {"cpu avx512", "+avx512f,+avx512dq,+evex512,+avx2,+fma,+popcnt", 8, 4, 32, true},
    {"cpu avx2", "+avx2,+fma,+popcnt,+fast-gather", 4, 4, 16, false},
#elif defined(__aarch64__)
    {"cpu neon", "+neon", 2, 4, 32, false},
#endif
    {"cpu portable", "", 2, 2, 16, false},
};

// The kernel has been simplified, and its masks are in the form that the processor wants. More passes would
// cost time, and instcombine would undo that form.
constexpr const char* kPipeline = "function(mem2reg,early-cse,simplifycfg,loop-mssa(licm))";

// More parts hide the latency of a chain of instructions, but LLVM's time grows with the code.
unsigned partsFor(const ir::Kernel& kernel, const VectorUnit& unit) {
    const Divergence divergence(kernel);
    constexpr uint64_t kMostCost = 4000;
    uint64_t cost = 0;
    for (ir::Ref position = 0; position < kernel.code.size(); ++position) {
        const ir::Instruction& instruction = kernel.code[position];
        cost += divergence.traits[position].varying ? costOf(instruction.op) : 0;
        if (instruction.op == ir::Op::If && instruction.bits == ir::kSeldom)
            position = divergence.endOf(position);
    }
    unsigned parts = unit.mostParts;
    while (parts > 1 && cost * parts > kMostCost)
        parts /= 2;
    return parts;
}

} // namespace

GeneratedCode generateVectorCode(const ir::Kernel& kernel, const std::string& target, bool withStages) {
    const VectorUnit* unit = std::ranges::find(kUnits, target, &VectorUnit::target);
    if (unit == std::end(kUnits))
        throw std::runtime_error("this build makes no code for '" + target + "'");
    const unsigned parts = partsFor(kernel, *unit);
    const ir::Kernel ordered = interleave(kernel, parts);
    const Divergence divergence(ordered);
    // LLVM's scheduler takes a tenth of its time, and parts the instructions that should take turns.
    const Machine machine({.triple = "",
                           .cpu = "",
                           .features = unit->features,
                           .level = 1,
                           .pipeline = kPipeline,
                           .schedule = false});
    const auto lower = [&](Ir& code, Places& places) {
        VectorLowering(code, places, ordered, divergence,
                       Lanes(code, unit->width, parts, unit->registers, unit->maskRegisters))
            .lower();
    };
    return compile(machine, LLVMObjectFile, lower, withStages, "assembly");
}

LinkedCode linkVectorCode(std::string_view bytes) {
    // For processors that lack the instruction. Their results are fully specified.
    using Unary = double (*)(double);
    using Ternary = double (*)(double, double, double);
    const auto linker = std::make_shared<Linker>();
    linker->define("fma", reinterpret_cast<void*>(static_cast<Ternary>(std::fma)));
    linker->define("floor", reinterpret_cast<void*>(static_cast<Unary>(std::floor)));
    linker->define("ceil", reinterpret_cast<void*>(static_cast<Unary>(std::ceil)));
    linker->define("trunc", reinterpret_cast<void*>(static_cast<Unary>(std::trunc)));
    linker->add(bytes);
    return {linker->find(kVectorCodeSymbol), linker, {}};
}

} // namespace pyre::codegen
