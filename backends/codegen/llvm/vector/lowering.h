// Turns a kernel into the function that runtime/backend/vector_code.h describes.
//
// Uniform values are scalars, and uniform branches are jumps. Everything else runs under the mask of active
// lanes. That mask is never empty, except in a flat region: one so small, and so harmless, that it is cheaper
// to run than to test for.
#pragma once

#include "backends/codegen/llvm/compile.h"
#include "backends/codegen/llvm/vector/divergence.h"
#include "backends/codegen/llvm/vector/lanes.h"
#include "backends/codegen/llvm/vector/rewriter.h"
#include "runtime/backend/vector_code.h"

#include <set>
#include <span>

namespace pyre::codegen {

constexpr const char* kVectorCodeSymbol = "pyre_vector_code";

// In machine instructions, roughly.
constexpr uint64_t costOf(ir::Op op) {
    using ir::Op;
    const bool free = op == Op::Constant || op == Op::Not || (op >= Op::PhiloxHigh && op <= Op::Array) ||
                      (op >= Op::Block && op <= Op::Break);
    return op == Op::Philox ? 60 : free ? 0 : 1;
}

class VectorLowering {
public:
    VectorLowering(Ir& code, Places& places, const ir::Kernel& kernel, const Divergence& divergence,
                   const Lanes& lanes, VectorForm form);

    void lower();

    std::vector<bool> sumsForMultipliers; // see balance.h; it may be empty

private:
    using Ref = ir::Ref;

    // Where a Pack is kept while it changes. LLVM moves it into registers.
    struct Slots {
        IrType type = nullptr;
        std::vector<Ssa> addresses;
    };

    struct Region {
        Ref opener = ir::kNoRef;
        bool flat = false;
        IrBlock again = nullptr;  // the top of a Loop
        IrBlock resume = nullptr; // its next Else or End
        IrBlock after = nullptr;
        Pack entered{};
        Pack others{}; // the lanes that an If keeps for its Else

        // The lanes at its End, if they can be fewer than entered. An If adds those that arrive. A Block or
        // Loop takes away those that leave it, which is rarer, and so keeps a mask out of the hot code.
        Slots arrived{};
    };

    struct Routine {
        std::vector<uint64_t> description;
        std::vector<Ref> inputs;  // values and variables from outside it
        std::vector<Ref> outputs; // those variables that it sets
    };

    // lower_function.cpp
    void lowerStatements(bool once);
    void lowerRange(Ref first, Ref last);
    void lowerInstruction(Ref position);
    Pack calculate(ir::Op op, const Pack& a, const Pack& b = {}, const Pack& c = {}) const;
    Pack sumAsProduct(const ir::Instruction& instruction);
    void describe();
    Pack valueOf(Ref ref) const;
    Slots makeSlots(IrType type, size_t count);
    Pack read(const Slots& slots) const;
    void write(const Slots& slots, const Pack& pack) const;
    Ssa field(IrType type, size_t offset);
    Ssa laneOffset(unsigned part) const;
    void report(const Pack& mask);
    void burn(uint64_t amount, const Pack& mask, uint64_t unevenLoop = 0);

    // lower_samples.cpp
    Ssa samplesIn(unsigned part) const;
    Ssa laneBits(const Pack& mask) const;
    Pack takeSamples(Ref position);
    Ssa isThinned(Ref position);
    void handOver(Ref position);

    // lower_control.cpp
    Pack maskAt(Ref position) const;
    Pack among(Ref position, const Pack& truths) const;
    bool isFlat(Ref opener) const;
    bool inFlatRegion() const { return !regions.empty() && regions.back().flat; }
    uint64_t costOfRound(Ref first, Ref end) const;
    void open(Ref position);
    void enterIf(Ssa condition, const Region& region);
    void enterSide(const Region& region, const Pack& mask);
    void arrive(const Region& region);
    void otherwise();
    uint64_t unevenLoopAround(Ref opener) const;
    void close(Ref position);
    void leave(Ref position);
    IrBlock nextWaitingPlace() const;
    void require(Ref position, const Pack& condition, VectorEnd otherwise);

    // lower_seldom.cpp
    bool goesPartByPart(Ref opener) const;
    std::set<Ref> varyingFromOutside(Ref opener) const;
    Slots shelve(const Pack& pack, size_t shelf);
    void lowerPartByPart(Ref opener);

    // lower_routines.cpp
    Routine describeRoutine(Ref opener) const;
    void defineRoutine(Ref opener, const Routine& routine, const std::vector<Pack>& arguments,
                       IrType results);
    void callRoutine(Ref opener);

    // lower_philox.cpp
    void lowerPhilox(Ref position);
    void loopOverRounds(std::span<PhiloxRounds> blocks, int first);
    Ssa keysOfSeed();

    // lower_memory.cpp
    void declareVariable(Ref position);
    void placeArray(Ref position);
    Ssa tableAt(uint64_t number);
    Pack loadWords(Ref position, Ssa base, const Pack& index);
    Ssa gather(IrType element, Ssa base, Ssa indices, Ssa mask) const;
    void scatter(Ssa values, Ssa base, Ssa indices, Ssa mask) const;
    Ssa arrayIndices(Ssa index, unsigned part) const;
    Ssa arrayVector(Ssa array, Ssa index, unsigned part) const;
    Pack loadElement(Ref position);
    void storeElement(Ref position);
    void accessRow(Ref position);

    Ir& code;
    Places& places;
    const ir::Kernel& kernel;
    const Divergence& divergence;
    const std::vector<Traits>& traits;
    Lanes lanes;
    const uint64_t batchLanes;
    const VectorForm form;

    Ssa function = nullptr;
    Ssa poller = nullptr;
    Ssa run = nullptr;       // none in a routine
    IrBlock setUp = nullptr; // takes what comes before all else
    std::map<VectorEnd, IrBlock> ends;
    Ssa count = nullptr;
    Ssa done = nullptr;      // samples before the running batch
    Ssa firstPart = nullptr; // of those that a Pack now stands for
    Slots fuel;
    Slots active;
    std::vector<Region> regions;
    std::vector<Pack> values;
    std::map<Ref, Pack> highHalves; // of each Philox
    std::map<Ref, Slots> variables;
    std::map<uint64_t, Ssa> tables;
    std::map<std::vector<uint64_t>, Ssa> routines;
    std::vector<Ssa> shelves;
    Ssa seedKeys = nullptr;
    uint64_t keptBytes = 0, fixedBytes = 0, bytesPerRoom = 0; // of scratch
};

} // namespace pyre::codegen
