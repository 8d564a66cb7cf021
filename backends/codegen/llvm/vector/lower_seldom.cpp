// A branch that lanes seldom take is written once, for a single vector, and runs for each part that needs it.
// Such branches are most of the math functions' code, so this halves LLVM's time.
#include "backends/codegen/llvm/vector/lowering.h"

#include <utility>

namespace pyre::codegen {

using ir::Op;

// Each part must find what is outside as the part before it did.
bool VectorLowering::goesPartByPart(Ref opener) const {
    const ir::Instruction& branch = kernel.code[opener];
    if (!isSeldom(branch) || !traits[opener].varying || lanes.parts == 1 ||
        divergence.partners[opener] != divergence.endOf(opener) || inFlatRegion() || isFlat(opener))
        return false;
    for (Ref position = opener; position < divergence.endOf(opener); ++position) {
        const ir::Instruction& inner = kernel.code[position];
        const bool changesForAll = (inner.op == Op::Set || inner.op == Op::Store) && !traits[inner.a].varying;
        if ((changesForAll || inner.op == Op::Break || inner.op == Op::PhiloxHigh) && inner.a < opener)
            return false;
    }
    return true;
}

std::set<ir::Ref> VectorLowering::varyingFromOutside(Ref opener) const {
    std::set<Ref> used;
    for (Ref position = opener + 1; position < divergence.endOf(opener); ++position) {
        const ir::Instruction& inner = kernel.code[position];
        for (size_t i = 0; i < inner.operandCount(); ++i) {
            const Ref operand = inner.operand(i);
            if (operand < opener && traits[operand].varying && kernel.code[operand].op != Op::Array)
                used.insert(operand);
        }
    }
    return used;
}

// In memory that can be indexed by the part. Every such branch uses the same shelves.
VectorLowering::Slots VectorLowering::shelve(const Pack& pack, size_t shelf) {
    if (shelf == shelves.size())
        shelves.push_back(makeSlots(LLVMArrayType2(lanes.vectorOf(code.f64), lanes.parts), 1).addresses[0]);
    IrType type = LLVMTypeOf(pack[0]);
    const Slots slots{
        type, lanes.each([&](unsigned part) { return code.element(type, shelves[shelf], code.word(part)); })};
    write(slots, pack);
    return slots;
}

void VectorLowering::lowerPartByPart(Ref opener) {
    const Pack takers = among(opener, valueOf(kernel.code[opener].a));
    IrBlock taken = code.newBlock();
    code.expect(code.negation(lanes.any(takers)), taken);
    IrBlock after = code.block();

    code.moveTo(taken);
    const Slots masks = shelve(takers, 0);
    std::map<Ref, Slots> shelved;
    std::map<Ref, Slots> outerVariables;
    std::map<Ref, Pack> outerValues;
    for (const Ref ref : varyingFromOutside(opener)) {
        const bool isVariable = kernel.code[ref].op == Op::Variable;
        const Pack pack =
            isVariable ? read(outerVariables[ref] = variables[ref]) : outerValues[ref] = values[ref];
        shelved.emplace(ref, shelve(pack, shelved.size() + 1));
    }
    IrBlock top = code.newBlock();
    IrBlock body = code.newBlock();
    IrBlock next = code.newBlock();
    IrBlock last = code.newBlock();
    code.jump(top);

    code.moveTo(top);
    firstPart = code.phi(code.i64);
    Ir::addIncoming(firstPart, code.word(0), taken);
    const auto ofThisPart = [&](const Slots& slots) {
        return Slots{slots.type, {code.element(slots.type, slots.addresses[0], firstPart)}};
    };
    const unsigned parts = std::exchange(lanes.parts, 1);
    const Slots outerActive = std::exchange(active, makeSlots(active.type, 1));
    write(active, read(ofThisPart(masks)));
    code.branch(lanes.any(read(active)), body, next);

    code.moveTo(body);
    for (const auto& [ref, slots] : outerVariables)
        variables[ref] = ofThisPart(shelved[ref]);
    for (const auto& [ref, pack] : outerValues)
        values[ref] = read(ofThisPart(shelved[ref]));
    lowerRange(opener + 1, divergence.endOf(opener) - 1);
    code.jump(next);

    code.moveTo(next);
    Ssa following = code.binary(LLVMAdd, firstPart, code.word(1));
    Ir::addIncoming(firstPart, following, next);
    code.branch(code.compare(LLVMIntULT, following, code.word(parts)), top, last);

    code.moveTo(last);
    lanes.parts = parts;
    active = outerActive;
    firstPart = code.word(0);
    for (const auto& [ref, slots] : outerVariables)
        write(variables[ref] = slots, read(shelved[ref]));
    for (const auto& [ref, pack] : outerValues)
        values[ref] = pack;
    code.jump(after);
    code.moveTo(after);
}

} // namespace pyre::codegen
