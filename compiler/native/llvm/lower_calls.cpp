#include "compiler/native/llvm/lowering.h"

namespace ash {

namespace {

// A recursive function this short is mostly the cost of its calls, and one level of inlining saves half of
// them.
constexpr size_t kLongestUnfolded = 24;

} // namespace

void Lowering::lowerEntry() {
    IrBlock refused = ir.newBlock();
    std::vector<Ssa> arguments{vm, registers};
    for (uint32_t r = 0; r < analysed.signature.size(); ++r)
        arguments.push_back(
            admit(ir.load(ir.i64, registerPlace(r), kRegisterMemory), analysed.signature[r], refused));
    ir.leave(ir.call(ir.declare({&prototype, Form::Specialised}), arguments));
    ir.moveTo(refused);
    ir.noteExit(prototype, vm, 0, 0);
    goOnElsewhere(0);
}

void Lowering::enterFunction() {
    for (uint32_t r = 0; r < analysed.signature.size(); ++r)
        values[r] = LLVMGetParam(function, r + 2);
    if (piece.form == Form::Pure)
        return;

    // Only a function that calls others can recurse, for ever or too deep.
    bool callsOthers = false;
    for (uint32_t i = 0; i < prototype.code.size(); ++i)
        callsOthers =
            callsOthers || (operationOf(prototype.code[i]).calls() && !ir.analysis.callsPurely(analysed, i) &&
                            !directCallOf(prototype.code[i]));
    Ssa end = registerPlace(prototype.registers);
    IrBlock trouble = ir.newBlock();
    ir.expect(
        ir.compare(LLVMIntULE, end, ir.load(ir.ptr, ir.offset(vm, NativeLayout::kStackLimit), kVmMemory)),
        trouble);
    if (callsOthers && piece.form != Form::Unfolded) {
        Ssa here = ir.callExternal("llvm.stacksave.p0", ir.ptr, {});
        ir.expect(
            ir.compare(LLVMIntUGE, here, ir.loadConstant(ir.ptr, ir.offset(vm, NativeLayout::kStackFloor))),
            trouble);
        ir.expect(ir.isUninterrupted(), trouble);
    }
    IrBlock body = ir.block();
    ir.within(trouble, [&] {
        // The failure belongs to the caller's instruction, as in the interpreter.
        IrBlock refused = ir.newBlock();
        Ssa entered = ir.callExternal("ash_enter", ir.i8, {vm, end}, Ir::Effects::Cold);
        ir.branch(ir.cast(LLVMTrunc, entered, ir.i1), body, refused);
        ir.moveTo(refused);
        ir.leave(ir.word(Value::failed().bits()));
    });
    if (callsOthers && analysed.allocates)
        collectIfDue(nodes[0].block->liveIn);
}

Lowering::Held Lowering::callThroughRuntime() {
    if (piece.form == Form::Pure) {
        // Only a call that is sure to fail comes here, and there are no registers to make it in.
        return {succeeded(ir.word(Value::failed().bits())), {kAnything}};
    }
    RegisterSet operands(prototype.registers);
    addReads(instruction(), operands);
    writeBack(operands, false);
    if (operation().calls()) {
        RegisterSet others = liveBefore();
        operands.forEach([&](uint32_t r) { others.remove(r); });
        writeBack(others, true);
    }
    return {succeeded(ir.callExternal("ash_window", ir.i64, {vm, ir.place(prototype, index), registers})),
            {kAnything}};
}

Lowering::Held Lowering::callDirectly() {
    const DirectCall& direct = *directCallOf(instruction());
    if (direct.draws())
        return {ir.callExternal(direct.symbol, ir.f64, {vm}), {kNumbers}};
    if (direct.picks())
        return extreme(direct);
    std::array<Ssa, 2> numbers{};
    for (uint32_t i = 0; i < instruction().c; ++i) {
        const Held argument = held(windowOf(instruction()).first + i);
        if (!argument.fact.is(kNumbers))
            check(ir.hasType(boxed(argument), kNumbers));
        numbers[i] = asDouble(argument);
    }
    return {instruction().c == 1
                ? ir.callExternal(direct.symbol, ir.f64, {numbers[0]}, Ir::Effects::None)
                : ir.callExternal(direct.symbol, ir.f64, {numbers[0], numbers[1]}, Ir::Effects::None),
            {kNumbers}};
}

// As pyre::math::min and max. Whatever is no number is a NaN, so only those need their types checked.
Lowering::Held Lowering::extreme(const DirectCall& direct) {
    const bool least = direct.kind == DirectCall::Kind::Min;
    const Window window = windowOf(instruction());
    Ssa chosen = convert(held(window.first), plan.result);
    for (uint32_t r = window.first + 1; r < window.first + window.count; ++r) {
        if (plan.result.isWhole()) {
            chosen = ir.callExternal(least ? "llvm.smin.i64" : "llvm.smax.i64", ir.i64, {chosen, values[r]});
            continue;
        }
        Ssa other = asDouble(held(r));
        Ssa first = chosen;
        // The two orders differ only for zeros, whose signs the bit operation then settles.
        const auto pick = [&](Ssa a, Ssa b) {
            return ir.cast(LLVMBitCast, ir.select(ir.compare(least ? LLVMRealOLT : LLVMRealOGT, a, b), a, b),
                           ir.i64);
        };
        chosen = ir.choose(
            ir.compare(LLVMRealORD, first, other),
            [&] {
                Ssa forwards = pick(first, other);
                return ir.cast(LLVMBitCast, ir.binary(least ? LLVMOr : LLVMAnd, forwards, pick(other, first)),
                               ir.f64);
            },
            [&] {
                if (r == window.first + 1 && !facts[window.first].is(kNumbers))
                    check(ir.hasType(values[window.first], kNumbers));
                if (!facts[r].is(kNumbers))
                    check(ir.hasType(values[r], kNumbers));
                return ir.callExternal(direct.symbol, ir.f64, {first, other}, Ir::Effects::None);
            });
    }
    return {chosen, plan.result};
}

Lowering::Held Lowering::call() {
    const AnalysedFunction* callee = ir.analysis.find(plan.callee);
    const bool pure = ir.analysis.callsPurely(analysed, index);
    const bool unfolds = callee == &analysed && piece.form == Form::Specialised && ir.options.copiesCode &&
                         analysed.graph.loops.empty() && prototype.code.size() <= kLongestUnfolded;
    Ssa target = callee ? ir.directCallee(*callee, pure      ? Form::Pure
                                                   : unfolds ? Form::Unfolded
                                                             : Form::Specialised)
                        : nullptr;
    if (!target)
        return callThroughRuntime();

    const Window window = windowOf(instruction());
    std::vector<Held> inputs;
    inputs.reserve(callee->signature.size());
    for (uint32_t i = 0; i < window.count; ++i)
        inputs.push_back(held(window.first + i));
    if (operation().action == Action::Call) {
        Ssa closure = ir.pointerIn(x.value, kFunctions);
        Ssa entry = ir.loadConstant(
            ir.ptr, ir.offset(field(ir.ptr, closure, offsetof(Function, prototype)), NativeLayout::kEntry));
        ir.expect(ir.compare(LLVMIntEQ, entry, ir.place(callee->prototype(), 0)), exit());
        for (uint32_t i = 0; i < callee->prototype().captures; ++i)
            inputs.push_back({field(ir.i64, closure, sizeof(Function) + i * sizeof(Value)), {kAnything}});
    }
    std::vector<Ssa> arguments{vm, registerPlace(window.first)};
    for (size_t i = 0; i < inputs.size(); ++i) {
        const Fact& wanted = callee->signature[i];
        arguments.push_back(inputs[i].fact.implies(wanted) ? convert(inputs[i], wanted)
                                                           : admit(boxed(inputs[i]), wanted, exit()));
    }

    if (pure) {
        Ssa result = ir.call(target, arguments);
        ir.expect(ir.compare(LLVMIntNE, result, ir.word(Value::failed().bits())), exit());
        return {result, {kAnything}};
    }
    // The callee looks after its own arguments.
    RegisterSet survivors = liveBefore();
    for (uint32_t r = instruction().b; r < window.first + window.count; ++r)
        survivors.remove(r);
    writeBack(survivors, true);
    return {succeeded(ir.call(target, arguments)), {kAnything}};
}

} // namespace ash
