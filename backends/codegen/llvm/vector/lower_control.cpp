#include "backends/codegen/llvm/vector/lowering.h"

#include <algorithm>

namespace pyre::codegen {

namespace {

using ir::Op;

// In vector instructions for each part.
constexpr uint64_t kMostFlatCost = 5;

} // namespace

Pack VectorLowering::maskAt(Ref position) const {
    return traits[position].full ? lanes.everyLane(true) : read(active);
}

// The active lanes for which a truth holds.
Pack VectorLowering::among(Ref position, const Pack& truths) const {
    return traits[position].full ? lanes.spread(truths) : lanes.calculate(Op::And, read(active), truths);
}

bool VectorLowering::isFlat(Ref opener) const {
    uint64_t cost = 0;
    for (Ref position = opener; position < divergence.endOf(opener) && cost <= kMostFlatCost; ++position) {
        const Op op = kernel.code[position].op;
        const bool touchesMemory = (op >= Op::Data && op <= Op::Output) || op == Op::Load ||
                                   op == Op::Store || op == Op::Sample || op == Op::HandOver;
        const bool burns = op == Op::Loop || (op == Op::Block && kernel.code[position].bits == kRound);
        if (touchesMemory || burns || op == Op::Divide || op == Op::Sqrt || op == Op::Philox)
            return false;
        const bool free = op == Op::Get || op == Op::Variable || op == Op::BitsOf || op == Op::FromBits ||
                          op == Op::Break || position == opener;
        cost += traits[position].varying && !free ? 1 : 0;
    }
    return cost <= kMostFlatCost;
}

// Loops inside it pay for themselves. It is the same in every form, so that their rates can be compared.
uint64_t VectorLowering::costOfRound(Ref first, Ref end) const {
    uint64_t cost = 1;
    for (Ref position = first; position < end; ++position) {
        cost += costOf(kernel.code[position].op);
        if (kernel.code[position].op == Op::Loop || isSeldom(kernel.code[position]))
            position = divergence.endOf(position);
    }
    return cost;
}

void VectorLowering::open(Ref position) {
    const ir::Instruction& instruction = kernel.code[position];
    const Traits& own = traits[position];
    Region region{.opener = position, .flat = inFlatRegion() || (own.gathers && isFlat(position))};
    region.after = code.newBlock();
    const bool hasElse = divergence.partners[position] != divergence.endOf(position);
    region.resume = hasElse ? code.newBlock() : region.after;
    if (own.gathers)
        region.entered = maskAt(position);
    if (own.gathers && own.leaks) {
        region.arrived = makeSlots(active.type, lanes.parts);
        write(region.arrived, instruction.op == Op::If ? lanes.everyLane(false) : region.entered);
    }

    if (instruction.op == Op::Loop) {
        region.again = code.newBlock();
        code.jump(region.again);
        code.moveTo(region.again);
    } else if (instruction.op == Op::If && !own.varying) {
        enterIf(instruction.bits == kThinned ? isThinned(position) : valueOf(instruction.a)[0], region);
    } else if (instruction.op == Op::If) {
        const Pack takers = among(position, valueOf(instruction.a));
        // A second comparison under the mask needs fewer of the scarce mask registers.
        region.others = lanes.maskRegisters
                            ? among(position, lanes.calculate(Op::Not, valueOf(instruction.a)))
                            : lanes.calculate(Op::Xor, region.entered, takers);
        if (own.leaks && !hasElse)
            write(region.arrived, region.others);
        enterSide(region, takers);
    }
    regions.push_back(std::move(region));
}

void VectorLowering::enterIf(Ssa condition, const Region& region) {
    IrBlock taken = code.newBlock();
    if (kernel.code[region.opener].bits == ir::kSeldom && region.resume == region.after) {
        code.expect(code.negation(condition), taken);
        code.jump(region.resume);
    } else {
        code.branch(condition, taken, region.resume);
    }
    code.moveTo(taken);
}

void VectorLowering::enterSide(const Region& region, const Pack& mask) {
    if (!region.flat)
        enterIf(lanes.any(mask), region);
    write(active, mask);
}

void VectorLowering::arrive(const Region& region) {
    if (region.arrived.type && kernel.code[region.opener].op == Op::If)
        write(region.arrived, lanes.calculate(Op::Or, read(region.arrived), read(active)));
}

void VectorLowering::otherwise() {
    Region& region = regions.back();
    const bool varying = traits[region.opener].varying;
    arrive(region);
    code.jump(varying ? region.resume : region.after);
    code.moveTo(region.resume);
    region.resume = region.after;
    if (varying)
        enterSide(region, region.others);
}

// Its number, or 0. The region itself counts, and has just been closed.
uint64_t VectorLowering::unevenLoopAround(Ref opener) const {
    for (auto outer = regions.rbegin(); !traits[opener].uneven && outer != regions.rend(); ++outer)
        opener = outer->opener;
    return traits[opener].uneven ? kernel.code[opener].bits : 0;
}

void VectorLowering::close(Ref position) {
    const Region region = std::move(regions.back());
    regions.pop_back();
    const ir::Instruction& opener = kernel.code[region.opener];
    if (run && (opener.op == Op::Loop ? opener.bits != 0 : opener.op == Op::Block && opener.bits == kRound))
        burn(costOfRound(region.opener + 1, position), maskAt(position), unevenLoopAround(region.opener));
    if (region.again) {
        code.jump(region.again);
    } else {
        arrive(region);
        code.jump(region.after);
    }
    LLVMMoveBasicBlockAfter(region.after, code.block());
    code.moveTo(region.after);
    if (!traits[region.opener].gathers)
        return;
    write(active, region.arrived.type ? read(region.arrived) : region.entered);
    if (region.arrived.type && !inFlatRegion()) {
        IrBlock onward = code.newBlock();
        code.branch(lanes.any(read(active)), onward, nextWaitingPlace());
        code.moveTo(onward);
    }
}

void VectorLowering::leave(Ref position) {
    const Region& target = *std::ranges::find(regions, kernel.code[position].a, &Region::opener);
    for (const Region& crossed : regions) {
        if (crossed.opener > target.opener && crossed.arrived.type &&
            kernel.code[crossed.opener].op != Op::If)
            write(crossed.arrived,
                  lanes.calculate(Op::And, read(crossed.arrived), lanes.calculate(Op::Not, read(active))));
    }
    if (traits[position].partial && inFlatRegion()) {
        write(active, lanes.everyLane(false));
        return;
    }
    code.jump(traits[position].partial ? nextWaitingPlace() : target.after);
    code.moveTo(code.newBlock()); // which nothing reaches
}

// Where to go on once no lane is active.
IrBlock VectorLowering::nextWaitingPlace() const {
    return std::find_if(regions.rbegin(), regions.rend(),
                        [&](const Region& region) { return traits[region.opener].gathers; })
        ->resume;
}

void VectorLowering::require(Ref position, const Pack& condition, VectorEnd otherwise) {
    IrBlock broken = code.newBlock();
    Pack culprits;
    if (isVector(condition[0]) || inFlatRegion()) {
        culprits = among(position, lanes.calculate(Op::Not, condition));
        code.expect(code.negation(lanes.any(culprits)), broken);
    } else {
        culprits = maskAt(position);
        code.expect(condition[0], broken);
    }
    code.within(broken, [&] {
        report(culprits);
        code.jump(ends[otherwise]);
    });
}

} // namespace pyre::codegen
