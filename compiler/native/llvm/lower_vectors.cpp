// The way from a loop's scalar code into its vector form, and back.
#include "compiler/native/llvm/first_round.h"
#include "compiler/native/llvm/lowering.h"

namespace ash {

// A guess like any other, whose site is the jump into the loop. It is not made for a loop that is the whole
// unit, and so has proved to be hot.
LoopLength Lowering::guessedLength(const Loop& loop) const {
    const Instruction* body = prototype.entry + loop.first;
    const auto guess = ir.options.loopLengths.find(body);
    const bool isUnit = piece.form == Form::Loop && piece.loop.first == loop.first;
    const bool trusted = !isUnit && !ir.analysis.inputFor(analysed).distrust.coversSite(body - 1);
    return trusted && guess != ir.options.loopLengths.end() ? guess->second : LoopLength::Unknown;
}

// Without masks, some rounds are always left.
bool Lowering::needsNoScalarCode(const Loop& loop) const {
    return ir.options.vectors == VectorUnit::Masked && guessedLength(loop) == LoopLength::Long;
}

void Lowering::attachVectorLoops() {
    for (UnitNode& each : nodes) {
        if (!each.entersLoop || guessedLength(*each.loop) == LoopLength::Short)
            continue;
        // Inside the body of an `each` loop, its cursor is past the element at hand.
        if (each.block->first != each.loop->first ||
            prototype.code[each.loop->last].opcode != Opcode::EachNext)
            each.vectorLoop = ir.vectorLoopOf(analysed, *each.loop);
    }
}

// Boxed, unless they are held as whole numbers.
std::vector<Ssa> Lowering::variablesOf(const VectorLoop& loop, std::vector<bool>& integers) {
    std::vector<Ssa> words;
    for (const auto& [home, cell, before, after] : loop.variables) {
        integers.push_back(home != kNoRegister && (facts[home].isWhole() || facts[home].types == kCursor));
        words.push_back(home == kNoRegister ? ir.load(ir.i64, cellPlace(cell), cellMemory(cell))
                        : integers.back()   ? values[home]
                                            : boxed(held(home)));
    }
    return words;
}

// If it is not, then code with the vector form should take the place of this.
void Lowering::checkLoopIsShort() {
    const VectorLoop* loop = ir.vectorLoopOf(analysed, *node->loop);
    if (!loop || guessedLength(*node->loop) != LoopLength::Short)
        return;
    std::vector<bool> integers;
    std::vector<Ssa> variables = variablesOf(*loop, integers);
    IrBlock wrong = ir.newBlock();
    FirstRound first(ir, *loop, std::move(variables), integers, wrong);
    first.require(ir.compare(LLVMRealOLT, first.distanceToGo(), ir.real(2 * kFewestVectorRounds)));
    ir.within(wrong, [&] {
        writeBack(liveBefore(), false);
        ir.noteExit(prototype, vm, node->loop->first - 1, 1);
        goOnElsewhere(index);
    });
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
    std::vector<Ssa> arguments = variablesOf(loop, form.integers);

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
