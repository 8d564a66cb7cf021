#include "backends/codegen/llvm/vector/lowering.h"
#include "runtime/math/philox.h"

#include <algorithm>

namespace pyre::codegen {

namespace {

// In these, some words are still scalars or do not change within a sample.
constexpr int kFirstRounds = 2;

// Its four words, and room for products and keys. A word that is spilled delays every round.
constexpr unsigned kRegistersPerBlock = 8;

} // namespace

// The parts take turns, round by round, since each round waits for the one before.
void VectorLowering::lowerPhilox(Ref position) {
    const ir::Instruction& instruction = kernel.code[position];
    const bool varying = traits[position].varying;
    std::vector<PhiloxRounds> blocks;
    blocks.reserve(lanes.parts);
    for (unsigned part = 0; part < (varying ? lanes.parts : 1); ++part)
        blocks.emplace_back(code, partOf(valueOf(instruction.a), part), partOf(valueOf(instruction.b), part),
                            partOf(valueOf(instruction.c), part));
    const bool loops = run && varying && kernel.code[instruction.c].op == ir::Op::Seed;
    for (int round = 0; round < (loops ? kFirstRounds : kPhiloxRounds); ++round)
        for (PhiloxRounds& block : blocks)
            block.round();
    const size_t together = std::min<size_t>(blocks.size(), lanes.registers / kRegistersPerBlock);
    for (size_t first = 0; loops && first < blocks.size(); first += together)
        loopOverRounds(std::span(blocks).subspan(first, together), kFirstRounds);
    for (const PhiloxRounds& block : blocks) {
        const PhiloxHalves halves = block.result();
        values[position].push_back(halves[0]);
        highHalves[position].push_back(halves[1]);
    }
}

// Written out, the rounds would take LLVM as long as all the rest of a typical model.
void VectorLowering::loopOverRounds(std::span<PhiloxRounds> blocks, int first) {
    for (PhiloxRounds& block : blocks)
        for (Ssa& word : block.words)
            word = lanes.spread(word);
    IrBlock before = code.block();
    IrBlock top = code.newBlock();
    code.jump(top);
    code.moveTo(top);
    const auto carry = [&](Ssa start) {
        Ssa phi = code.phi(LLVMTypeOf(start));
        Ir::addIncoming(phi, start, before);
        return phi;
    };
    Ssa index = carry(code.word(2 * static_cast<uint64_t>(first)));
    std::vector<Ssa> carried;
    for (PhiloxRounds& block : blocks)
        for (Ssa& word : block.words)
            carried.push_back(word = carry(word));

    Ssa next = index;
    std::array<Ssa, 2> keys{};
    for (Ssa& key : keys) {
        key = lanes.spread(code.load(code.i64, code.element(code.i64, keysOfSeed(), next), "keys"));
        next = code.binary(LLVMAdd, next, code.word(1));
    }
    for (PhiloxRounds& block : blocks) {
        block.keys = keys;
        block.round();
    }
    for (size_t i = 0; i < carried.size(); ++i)
        Ir::addIncoming(carried[i], blocks[i / 4].words[i % 4], top);
    Ir::addIncoming(index, next, top);
    IrBlock after = code.newBlock();
    code.branch(code.compare(LLVMIntULT, next, code.word(uint64_t{2} * kPhiloxRounds)), top, after);
    code.moveTo(after);
}

// Two words for each round.
Ssa VectorLowering::keysOfSeed() {
    if (seedKeys)
        return seedKeys;
    seedKeys = makeSlots(LLVMArrayType2(code.i64, uint64_t{2} * kPhiloxRounds), 1).addresses[0];
    code.within(setUp, [&] {
        PhiloxRounds schedule(code, code.word(0), code.word(0), field(code.i64, offsetof(VectorRun, seed)));
        for (uint64_t index = 0; index < uint64_t{2} * kPhiloxRounds; schedule.round())
            for (Ssa key : schedule.keys)
                code.store(key, code.element(code.i64, seedKeys, code.word(index++)), "keys");
    });
    return seedKeys;
}

} // namespace pyre::codegen
