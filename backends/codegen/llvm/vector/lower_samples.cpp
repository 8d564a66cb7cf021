// Which sample each lane holds, and how it gets another.
#include "backends/codegen/llvm/vector/lowering.h"

#include <algorithm>

namespace pyre::codegen {

namespace {

using ir::Op;

// Counting the idle lanes takes about ten instructions, so short rounds go uncounted for about so many.
constexpr uint64_t kCostBetweenCounts = 128;

// Beyond the kernel's own instructions: handing out samples, and the branches that were not foreseen.
constexpr uint64_t kCostOfRefill = 64;

} // namespace

// Counted from the run's first.
Ssa VectorLowering::samplesIn(unsigned part) const {
    if (form == VectorForm::Single)
        return done;
    if (form == VectorForm::Refilled) {
        Ssa held = code.offset(run, offsetof(VectorRun, samples));
        return code.load(lanes.vectorOf(code.i64), code.element(code.i64, held, laneOffset(part)), "run");
    }
    Ssa inBatch = code.binary(LLVMAdd, lanes.numbered(), lanes.spread(laneOffset(part)));
    Ssa samples = code.binary(LLVMAdd, lanes.spread(done), inBatch);
    Ssa last = lanes.spread(code.binary(LLVMSub, count, code.word(1)));
    return code.callIntrinsic("llvm.smin", {LLVMTypeOf(samples)}, {samples, last});
}

Ssa VectorLowering::laneBits(const Pack& mask) const {
    Ssa bits = code.word(0);
    for (unsigned part = 0; part < lanes.parts; ++part) {
        Ssa own = code.cast(LLVMZExt, lanes.bitsOf(mask[part]), code.i64);
        bits = code.binary(LLVMOr, bits, code.binary(LLVMShl, own, code.word(uint64_t{part} * lanes.width)));
    }
    return bits;
}

Pack VectorLowering::takeSamples(Ref position) {
    const auto get = [&](size_t offset) { return code.load(code.i64, code.offset(run, offset), "run"); };
    const auto increase = [&](size_t offset, Ssa whether) {
        code.store(code.binary(LLVMAdd, get(offset), code.cast(LLVMZExt, whether, code.i64)),
                   code.offset(run, offset), "run");
    };
    Ssa takers = laneBits(maskAt(position));
    IrBlock before = code.block();
    IrBlock top = code.newBlock();
    IrBlock after = code.newBlock();
    code.jump(top);

    code.moveTo(top);
    Ssa left = code.phi(code.i64);
    Ssa lane = code.callIntrinsic("llvm.cttz", {code.i64}, {left, code.integer(code.i1, -1)});
    Ssa next = get(offsetof(VectorRun, taken));
    Ssa found = code.compare(LLVMIntULT, next, get(offsetof(VectorRun, limit)));
    code.store(code.select(found, next, code.word(kNoSample)),
               code.element(code.i64, code.offset(run, offsetof(VectorRun, samples)), lane), "run");
    increase(offsetof(VectorRun, taken), found);
    increase(offsetof(VectorRun, retired), code.negation(found));
    Ssa others = code.binary(LLVMAnd, left, code.binary(LLVMSub, left, code.word(1)));
    Ir::addIncoming(left, takers, before);
    Ir::addIncoming(left, others, top);
    code.branch(code.compare(LLVMIntNE, others, code.word(0)), top, after);

    code.moveTo(after);
    return lanes.calculate(Op::Equal, lanes.each([&](unsigned part) { return samplesIn(part); }),
                           {code.word(kNoSample)});
}

// A refill takes all lanes through a round of the outer loop. It is due once as much has been lost to idling.
Ssa VectorLowering::isThinned(Ref position) {
    const auto isRound = [&](const Region& region) {
        return kernel.code[region.opener].op == Op::Block && kernel.code[region.opener].bits == kRound;
    };
    const Ref outer = std::find_if(regions.rbegin(), regions.rend(), isRound)->opener;
    const uint64_t price = (costOfRound(outer, divergence.endOf(outer)) + kCostOfRefill) * batchLanes;
    const uint64_t round = costOfRound(regions.back().opener + 1, position);
    const uint64_t rounds = std::max<uint64_t>(std::min(kCostBetweenCounts, price / batchLanes) / round, 1);

    const Slots countdown = makeSlots(code.i64, 1), lost = makeSlots(code.i64, 1);
    code.within(setUp, [&] {
        write(countdown, {code.word(rounds)});
        write(lost, {code.word(0)});
    });
    Ssa left = code.binary(LLVMSub, read(countdown)[0], code.word(1));
    write(countdown, {left});
    return code.choose(
        code.compare(LLVMIntNE, left, code.word(0)), [&] { return code.integer(code.i1, 0); },
        [&] {
            write(countdown, {code.word(rounds)});
            Ssa busy = code.callIntrinsic("llvm.ctpop", {code.i64}, {laneBits(maskAt(position))});
            Ssa retired = code.load(code.i64, code.offset(run, offsetof(VectorRun, retired)), "run");
            Ssa idle = code.binary(LLVMSub, code.word(batchLanes), code.binary(LLVMAdd, busy, retired));
            Ssa total =
                code.binary(LLVMAdd, read(lost)[0], code.binary(LLVMMul, idle, code.word(round * rounds)));
            Ssa due = code.compare(LLVMIntUGE, total, code.word(price));
            write(lost, {code.select(due, code.word(0), total)});
            return due;
        });
}

void VectorLowering::handOver(Ref position) {
    Ssa sites = field(code.ptr, offsetof(VectorRun, sites));
    Ssa mark = code.word(kernel.code[position].bits + 1);
    code.store(code.word(1), code.offset(run, offsetof(VectorRun, anyHandedOver)), "run");
    if (form == VectorForm::Single)
        return code.store(mark, code.element(code.i64, sites, done), "sites");
    const Pack mask = maskAt(position);
    for (unsigned part = 0; part < lanes.parts; ++part)
        scatter(lanes.spread(mark), sites, samplesIn(part), mask[part]);
}

} // namespace pyre::codegen
