#include "backends/codegen/llvm/vector/vector_code.h"

#include "backends/codegen/llvm/setup/linker.h"
#include "backends/codegen/llvm/vector/balance.h"
#include "backends/codegen/llvm/vector/frame.h"
#include "backends/codegen/llvm/vector/interleave.h"
#include "backends/codegen/llvm/vector/lowering.h"
#include "backends/codegen/llvm/vector/set_up.h"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

namespace pyre::codegen {

namespace {

struct VectorUnit {
    std::string_view name;
    const char* features; // no more than the CPU backend has checked for
    unsigned width;
    unsigned mostParts;
    unsigned registers;
    bool maskRegisters;
};

constexpr VectorUnit kUnits[] = {
#if defined(__x86_64__)
    {"avx512", "+avx512f,+avx512dq,+evex512,+avx2,+fma,+popcnt", 8, 4, 32, true},
    {"avx2", "+avx2,+fma,+popcnt,+fast-gather", 4, 4, 16, false},
#elif defined(__aarch64__)
    {"neon", "+neon", 2, 4, 32, false},
#endif
    {"portable", "", 2, 2, 16, false},
};

// The kernel has been simplified, and its masks are in the form that the processor wants. More passes would
// cost time, and instcombine would undo that form.
constexpr const char* kPipeline = "function(mem2reg,early-cse,simplifycfg,loop-mssa(licm))";

// In a long kernel, nothing is moved out of loops again: each such value would be alive in all of its blocks.
constexpr const char* kPipelineOfLong = "function(mem2reg,simplifycfg)";
constexpr size_t kRegionsOfLong = 256;

// More parts hide the latency of a chain of instructions, but LLVM's time grows with the code.
unsigned partsFor(const ir::Kernel& kernel, const VectorUnit& unit) {
    const Divergence divergence(kernel);
    constexpr uint64_t kMostCost = 3600, kCostOfCall = 4;
    uint64_t cost = 0;
    for (ir::Ref position = 0; position < kernel.code.size(); ++position) {
        const ir::Instruction& instruction = kernel.code[position];
        cost += divergence.traits[position].varying ? costOf(instruction.op) : 0;
        cost += isRoutine(instruction) ? kCostOfCall : 0;
        if (isRoutine(instruction) || isSeldom(instruction))
            position = divergence.endOf(position);
    }
    unsigned parts = unit.mostParts;
    while (parts > 1 && cost * parts > kMostCost)
        parts /= 2;
    return parts;
}

// The last long samples of a run have the batch to themselves, and each part then costs its full time. So
// only a loop so short that it waits for its results anyway gets more than two.
unsigned partsForRefills(const ir::Kernel& kernel, uint64_t loop, unsigned most) {
    constexpr uint64_t kCostOfShortLoop = 24;
    const Divergence divergence(kernel);
    uint64_t cost = 0;
    for (ir::Ref opener = 0; opener < kernel.code.size(); ++opener) {
        const bool found = kernel.code[opener].op == ir::Op::Loop && kernel.code[opener].bits == loop;
        for (ir::Ref position = opener; found && position < divergence.endOf(opener); ++position)
            cost += costOf(kernel.code[position].op);
    }
    return cost > kCostOfShortLoop ? std::min(most, 2U) : most;
}

} // namespace

GeneratedCode generateVectorCode(const ir::Kernel& kernel, const std::string& target, bool withStages) {
    std::string kind, unitName, formName;
    uint64_t loop = 0;
    std::istringstream(target) >> kind >> unitName >> formName >> loop;
    const VectorUnit* unit = std::ranges::find(kUnits, unitName, &VectorUnit::name);
    const auto* named = std::ranges::find(kVectorFormNames, formName);
    if (unit == std::end(kUnits) || named == kVectorFormNames.end())
        throw std::runtime_error("this build makes no code for '" + target + "'");
    const auto form = static_cast<VectorForm>(named - kVectorFormNames.begin());
    const bool single = form == VectorForm::Single;
    const ir::Kernel prepared = prepareForRewriting(kernel);
    const ir::Kernel framed =
        keepSetUp(form == VectorForm::Refilled ? frameRefills(prepared, loop) : frameHandOvers(prepared));
    unsigned parts = single || form == VectorForm::Narrow ? 1 : partsFor(framed, *unit);
    if (form == VectorForm::Refilled)
        parts = partsForRefills(prepared, loop, parts);
    const ir::Kernel ordered = interleave(framed, parts);
    Divergence divergence(ordered);
    if (single)
        divergence.forgetLanes();
    const bool isLong = static_cast<size_t>(std::ranges::count(kernel.code, ir::Op::End,
                                                               &ir::Instruction::op)) > kRegionsOfLong;
    // LLVM's scheduler takes a tenth of its time, and parts the instructions that should take turns.
    const Machine machine({.triple = "",
                           .cpu = "",
                           .features = unit->features,
                           .level = 1,
                           .pipeline = isLong ? kPipelineOfLong : kPipeline,
                           .schedule = false,
                           .hoist = !isLong});
    const auto lower = [&](Ir& code, Places& places) {
        VectorLowering lowering(
            code, places, ordered, divergence,
            Lanes(code, single ? 1 : unit->width, parts, unit->registers, unit->maskRegisters), form);
        // With few parts a loop waits for its results, which a sum gives sooner.
        if (parts > 2 && std::string_view(unit->features).find("+fma") != std::string_view::npos)
            lowering.sumsForMultipliers = findSumsForMultipliers(ordered, divergence);
        lowering.lower();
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
