#include "compiler/native/llvm/lowering.h"

#include <utility>

namespace ash {

void Lowering::writeBack(const RegisterSet& live, bool onlyReferences) {
    (live & changed).forEach([&](uint32_t r) {
        if (!onlyReferences || facts[r].mayBe(kObjects))
            ir.store(boxed(held(r)), registerPlace(r), kRegisterMemory);
    });
}

// A collection that fails for want of memory frees nothing, and the next allocation will say so.
void Lowering::collectIfDue(const RegisterSet& live) {
    IrBlock due = ir.newBlock();
    ir.expect(ir.compare(LLVMIntEQ, ir.loadVolatile(ir.i8, ir.offset(vm, NativeLayout::kCollectionDue)),
                         ir.integer(ir.i8, 0)),
              due);
    IrBlock after = ir.block();
    ir.within(due, [&] {
        writeBack(live, true);
        ir.callExternal("ash_collect", ir.i8, {vm, registerPlace(prototype.registers)}, Ir::Effects::Cold);
        ir.jump(after);
    });
}

IrBlock Lowering::exit() {
    if (piece.form == Form::Pure)
        return failureWithoutHandler();
    if (!openExit) {
        openExit = &exits.emplace_back(Exit{ir.newBlock(), index, index, {}});
        (liveBefore() & changed).forEach([&](uint32_t r) { openExit->live.emplace_back(r, held(r)); });
    }
    openExit->last = index;
    return openExit->block;
}

void Lowering::emitExits() {
    for (const Exit& each : exits) {
        ir.moveTo(each.block);
        ir.locate(prototype, prototype.spans[each.first]);
        for (const auto& [r, value] : each.live)
            ir.store(boxed(value), registerPlace(r), kRegisterMemory);
        ir.noteExit(prototype, vm, each.first, each.last - each.first + 1);
        goOnElsewhere(each.first);
    }
}

void Lowering::goOnElsewhere(uint32_t target) {
    ir.noteResumePoint(prototype, target);
    ir.leave(piece.form == Form::Loop ? ir.integer(ir.i32, target)
                                      : ir.resume(prototype, vm, registers, target));
}

IrBlock Lowering::slowPath() {
    return slow = slow ? slow : ir.newBlock();
}

// For one edge from the current instruction, after Vm::failure was set.
IrBlock Lowering::failure() {
    if (node->block->handler == kNoBlock)
        return failureWithoutHandler();
    IrBlock block = ir.newBlock();
    ir.within(block, [&] {
        Ssa error = ir.callExternal("ash_catch", ir.i64, {vm}, Ir::Effects::Cold);
        ir.expect(ir.compare(LLVMIntNE, error, ir.word(Value::failed().bits())), failureWithoutHandler());
        const Register variable = node->block->caught;
        const Held hidden{std::exchange(values[variable], error),
                          std::exchange(facts[variable], {kAnything})};
        follow(node->handler, analysed.graph.blocks[node->block->handler].first);
        values[variable] = hidden.value;
        facts[variable] = hidden.fact;
    });
    return block;
}

IrBlock Lowering::failureWithoutHandler() {
    if (!giveUp) {
        ir.within(giveUp = ir.newBlock(), [&] {
            if (piece.form == Form::Pure) {
                ir.leave(ir.word(Value::failed().bits()));
                return;
            }
            ir.store(failedPlace = ir.phi(ir.ptr), ir.offset(vm, NativeLayout::kPc), kVmMemory);
            ir.leave(piece.form == Form::Loop
                         ? ir.integer(ir.i32, -1)
                         : ir.callExternal("ash_unwind", ir.i64, {vm}, Ir::Effects::Cold));
        });
    }
    if (!failedPlace)
        return giveUp;
    IrBlock edge = ir.newBlock();
    ir.within(edge, [&] { ir.jump(giveUp); });
    Ir::addIncoming(failedPlace, ir.place(prototype, index), edge);
    return edge;
}

} // namespace ash
