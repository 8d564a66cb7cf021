// The way from a loop's scalar code into its vector form, and back.
#include "compiler/native/llvm/first_round.h"
#include "compiler/native/llvm/lowering.h"

namespace ash {

// A guess like any other, whose site is the jump into the loop. Without masks, some rounds are always left.
bool Lowering::needsNoScalarCode(const Loop& loop) const {
    const Instruction* body = prototype.entry + loop.first;
    return ir.options.vectors == VectorUnit::Masked && ir.options.longLoops.contains(body) &&
           !ir.analysis.inputFor(analysed).distrust.coversSite(body - 1) &&
           !(piece.form == Form::Loop && piece.loop.first == loop.first);
}

void Lowering::attachVectorLoops() {
    for (UnitNode& each : nodes) {
        // Inside the body of an `each` loop, its cursor is past the element at hand.
        if (each.entersLoop && (each.block->first != each.loop->first ||
                                prototype.code[each.loop->last].opcode != Opcode::EachNext))
            each.vectorLoop = ir.vectorLoopOf(analysed, *each.loop);
    }
}

// At the start of the node by which a loop is entered.
void Lowering::runVectorLoop() {
    const VectorLoop& loop = *node->vectorLoop;
    const Facts narrower = facts;
    loop.widen(facts);
    for (const VectorLoop::Carried& each : loop.carried)
        if (const int home = loop.variables[each.variable].home; home != kNoRegister)
            values[home] = convert({values[home], narrower[home]}, facts[home]);

    Piece form{&prototype, Form::Vector, *node->loop};
    std::vector<Ssa> arguments;
    for (const auto& [home, cell, before, after] : loop.variables) {
        form.integers.push_back(home != kNoRegister &&
                                (facts[home].isWhole() || facts[home].types == kCursor));
        arguments.push_back(home == kNoRegister    ? ir.load(ir.i64, cellPlace(cell), cellMemory(cell))
                            : form.integers.back() ? values[home]
                                                   : boxed(held(home)));
    }

    IrBlock skip = ir.newBlock();
    IrBlock after = ir.newBlock();
    FirstRound first(ir, loop, arguments, form.integers, skip);
    if (!needsNoScalarCode(*node->loop)) {
        Ssa isLong = ir.compare(LLVMRealOGE, first.distanceToGo(), ir.real(kFewestVectorRounds));
        IrBlock worthwhile = ir.newBlock();
        ir.branch(isLong, worthwhile, skip);
        ir.moveTo(worthwhile);
    }
    if (ir.options.vectors == VectorUnit::Avx2IfPresent)
        first.require(LLVMBuildIsNotNull(ir.builder, ir.loadConstant(ir.i8, ir.global("ash_has_avx2")), ""));
    if (ir.options.notes == Notes::Lines)
        ir.notePlace(prototype, vm, loop.stores.empty() ? node->loop->first : loop.stores[0].instruction);
    // Entered at its body, the scalar code runs one round without a test.
    arguments.push_back(ir.word(index == node->loop->first ? 1 : 0));
    Ssa results = ir.call(ir.declare(form), arguments);

    std::vector<std::pair<int, Ssa>> updates;
    for (unsigned i = 0; i < loop.carried.size(); ++i) {
        const LoopBody::Variable& variable = loop.variables[loop.carried[i].variable];
        const Held result{LLVMBuildExtractValue(ir.builder, results, i, ""), {kAnything}};
        if (variable.home == kNoRegister)
            ir.store(result.value, cellPlace(variable.cell), cellMemory(variable.cell));
        else
            updates.emplace_back(variable.home, form.integers[loop.carried[i].variable]
                                                    ? result.value
                                                    : convert(result, facts[variable.home]));
    }
    IrBlock ran = ir.block();
    ir.jump(after);
    ir.within(skip, [&] { ir.jump(after); });
    ir.moveTo(after);
    for (const auto& [home, value] : updates) {
        Ssa merged = ir.phi(LLVMTypeOf(value));
        Ir::addIncoming(merged, value, ran);
        Ir::addIncoming(merged, values[home], skip);
        values[home] = merged;
    }
}

} // namespace ash
