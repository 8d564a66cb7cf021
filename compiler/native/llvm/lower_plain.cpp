// The form that guesses nothing: branches are native, and the rest is calls into the runtime. It serves code
// that runs once and calls in which a guess has failed, so it is made to compile fast rather than to run
// fast.
#include "compiler/native/llvm/code_module.h"

namespace ash {

namespace {

class PlainLowering {
public:
    PlainLowering(CodeModule& ir, const Prototype& prototype, Ssa function)
        : ir(ir), prototype(prototype), vm(LLVMGetParam(function, 0)), registers(LLVMGetParam(function, 1)) {}

    void run(std::span<const Loop> loops, Ssa startIndex) {
        const std::set<uint32_t>& resumePoints = ir.options.executable->functions.at(&prototype).resumePoints;
        for (uint32_t index = 0; index < prototype.code.size(); ++index)
            if (operationOf(prototype.code[index]).jumps())
                label(targetIndex(prototype, index));
        for (const Handler& handler : prototype.handlers)
            label(handler.target);

        // A loop's specialised code comes back through the same switch as a call that resumes.
        IrBlock entry = ir.block();
        IrBlock dispatch = ir.newBlock();
        ir.jump(dispatch);
        ir.moveTo(dispatch);
        Ssa where = ir.phi(ir.i32);
        Ir::addIncoming(where, startIndex, entry);
        Ssa choice = LLVMBuildSwitch(ir.builder, where, label(0), resumePoints.size());
        for (const uint32_t index : resumePoints)
            LLVMAddCase(choice, ir.integer(ir.i32, index), label(index));

        for (const Loop& loop : loops) {
            ir.moveTo(loopEntries[loop.first] = ir.newBlock());
            ir.locate(prototype, prototype.spans[loop.first]);
            ir.notePlace(prototype, vm, loop.first);
            Ssa next = ir.call(ir.declare({&prototype, Form::Loop, loop}), std::array{vm, registers});
            Ir::addIncoming(where, next, ir.block());
            ir.branch(ir.compare(LLVMIntSGE, next, ir.integer(ir.i32, 0)), dispatch,
                      failure(handlerAround(loop)));
        }

        for (uint32_t index = 0; index < prototype.code.size();) {
            if (labels.contains(index) || !isOpen()) {
                if (isOpen())
                    ir.jump(label(index));
                ir.moveTo(label(index));
            }
            ir.locate(prototype, prototype.spans[index]);
            index += lower(index);
        }
    }

private:
    bool isOpen() const { return !LLVMGetBasicBlockTerminator(ir.block()); }

    IrBlock label(uint32_t index) {
        IrBlock& block = labels[index];
        return block = block ? block : ir.newBlock();
    }

    IrBlock target(uint32_t jump) {
        const auto loop = loopEntries.find(targetIndex(prototype, jump));
        return loop != loopEntries.end() ? loop->second : label(targetIndex(prototype, jump));
    }

    const Handler* handlerAround(const Loop& loop) const { return handlerFor(prototype, loop.last); }

    Ssa slot(uint32_t r) const { return ir.offset(registers, r * sizeof(Value)); }

    // Vm::pc is set already.
    IrBlock failure(const Handler* handler) {
        IrBlock& block = failures[handler];
        if (block)
            return block;
        ir.within(block = ir.newBlock(), [&] {
            if (!handler) {
                ir.leave(ir.callExternal("ash_unwind", ir.i64, {vm}, Ir::Effects::Cold));
                return;
            }
            Ssa error = ir.callExternal("ash_catch", ir.i64, {vm}, Ir::Effects::Cold);
            ir.expect(ir.compare(LLVMIntNE, error, ir.word(Value::failed().bits())), failure(nullptr));
            ir.store(error, slot(handler->variable), "register");
            ir.jump(label(handler->target));
        });
        return block;
    }

    Ssa firstOperand(uint32_t index) {
        const int source = operandRegister(prototype.code[index], 0);
        return source == kNoRegister ? ir.constantOf(prototype, index)
                                     : ir.load(ir.i64, slot(source), "register");
    }

    // Gives how many instructions it covered.
    uint32_t lower(uint32_t index) {
        const Instruction& instruction = prototype.code[index];
        const Operation& operation = operationOf(instruction);
        uint32_t loads = 0;
        while (prototype.code[index + loads].opcode == Opcode::Load &&
               (loads == 0 || !labels.contains(index + loads)))
            ++loads;
        if (loads > 2) {
            ir.callExternal("ash_load", ir.nothing,
                            {ir.place(prototype, index), registers, ir.integer(ir.i32, loads)});
            return loads;
        }

        if (operation.action == Action::Copy) {
            ir.store(firstOperand(index), slot(instruction.a), "register");
        } else if (operation.action == Action::Return) {
            ir.leave(firstOperand(index));
        } else if (operation.action == Action::Jump && targetIndex(prototype, index) > index) {
            ir.jump(target(index));
        } else {
            Ssa outcome = ir.callExternal(
                "ash_step", ir.i32,
                {vm, ir.place(prototype, index), registers, ir.integer(ir.i32, prototype.registers)});
            Ssa zero = ir.integer(ir.i32, 0);
            ir.expect(ir.compare(LLVMIntSGE, outcome, zero), failure(handlerFor(prototype, index)));
            if (operation.jumps() && operation.goesOn())
                ir.branch(ir.compare(LLVMIntSGT, outcome, zero), target(index), label(index + 1));
            else if (operation.jumps())
                ir.jump(target(index));
            else if (!operation.goesOn())
                LLVMBuildUnreachable(ir.builder);
        }
        return 1;
    }

    CodeModule& ir;
    const Prototype& prototype;
    Ssa vm;
    Ssa registers;
    std::map<uint32_t, IrBlock> labels;
    std::map<uint32_t, IrBlock> loopEntries;
    std::map<const Handler*, IrBlock> failures;
};

} // namespace

void lowerPlain(CodeModule& module, const Prototype& prototype, std::span<const Loop> loops, Ssa function) {
    PlainLowering(module, prototype, function).run(loops, LLVMGetParam(function, 2));
}

} // namespace ash
