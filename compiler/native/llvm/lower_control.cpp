#include "compiler/native/llvm/lowering.h"

#include <utility>

namespace ash {

namespace {

constexpr uint32_t kLongestPeeled = 160;

bool hasEffect(const Operation& operation) {
    return operation.calls() || operation.action == Action::Pop || operation.action == Action::Push ||
           (!operation.writes && !operation.jumps());
}

} // namespace

void lowerSpecialised(CodeModule& module, const Piece& piece, Ssa function) {
    Lowering lowering(module, piece, function);
    if (piece.form == Form::Entry)
        lowering.lowerEntry();
    else
        lowering.lowerBody();
}

Lowering::Lowering(CodeModule& ir, const Piece& piece, Ssa function)
    : ir(ir), piece(piece), prototype(*piece.function), analysed(*ir.analysis.find(piece.function)),
      function(function), vm(LLVMGetParam(function, 0)), registers(LLVMGetParam(function, 1)),
      tracked(prototype.registers), changed(prototype.registers), values(prototype.registers) {}

// A call would make LLVM forget what the first round had checked.
bool Lowering::shouldPeel(const Loop& loop) const {
    uint32_t size = loop.size();
    for (uint32_t i = loop.first; i <= loop.last && size <= kLongestPeeled; ++i) {
        if (!operationOf(prototype.code[i]).calls() || callsMath(prototype.code[i]))
            continue;
        if (!ir.analysis.callsPurely(analysed, i))
            return false;
        size += ir.analysis.likelyCallee(analysed, i)->inlinedSize;
    }
    return ir.options.copiesCode && size <= kLongestPeeled;
}

LoopShape Lowering::shapeOf(const Loop& loop) const {
    if (ir.vectorLoopOf(analysed, loop))
        return needsNoScalarCode(loop) ? LoopShape::TestOnly : LoopShape::Peeled;
    return shouldPeel(loop) ? LoopShape::Peeled : LoopShape::Plain;
}

void Lowering::findTrackedRegisters() {
    if (piece.form != Form::Loop) {
        for (uint32_t r = 0; r < prototype.registers; ++r)
            changed.add(r);
    }
    for (uint32_t i = piece.loop.first; piece.form == Form::Loop && i <= piece.loop.last; ++i) {
        addReads(prototype.code[i], tracked);
        const Window writes = writesOf(prototype.code[i]);
        for (uint32_t r = writes.first; r < writes.first + writes.count; ++r)
            changed.add(r);
    }
    for (const UnitNode& each : nodes)
        if (each.block->handler != kNoBlock)
            changed.add(each.block->caught);
    tracked.addAll(changed);
}

void Lowering::enterLoop() {
    IrBlock refused = ir.newBlock();
    (nodes[0].block->liveIn & tracked).forEach([&](uint32_t r) {
        values[r] = admit(ir.load(ir.i64, registerPlace(r), kRegisterMemory), facts[r], refused);
    });
    ir.within(refused, [&] {
        ir.noteExit(prototype, vm, index, 0);
        goOnElsewhere(index);
    });
}

void Lowering::lowerBody() {
    const bool isLoop = piece.form == Form::Loop;
    nodes = buildUnitGraph(analysed.graph, isLoop ? &piece.loop : nullptr,
                           [&](const Loop& loop) { return shapeOf(loop); });
    attachVectorLoops();
    facts = isLoop ? analysed.atLoop.at(piece.loop.first) : analysed.signature;
    facts.resize(prototype.registers, {kAnything});
    factsAtNode = inferFacts(ir.analysis.inputFor(analysed), nodes, facts);
    code.resize(nodes.size());
    findTrackedRegisters();

    index = nodes[0].block->first;
    if (isLoop)
        enterLoop();
    else
        enterFunction();
    follow(0, index);
    // A handler is reached only by the first instruction that can fail, wherever that stands.
    while (!reached.empty())
        lowerNode(reached.extract(reached.begin()).value());
    emitExits();
}

void Lowering::lowerNode(uint32_t number) {
    node = &nodes[number];
    ir.moveTo(code[number].block);
    values = std::move(code[number].start);
    facts = factsAtNode[number];
    liveness = analysed.graph.livenessIn(*node->block);
    openExit = nullptr;
    for (index = node->block->first; index < node->block->end; ++index) {
        ir.locate(prototype, prototype.spans[index]);
        if (node->entersLoop && index == node->block->first)
            node->vectorLoop ? runVectorLoop() : checkLoopIsShort();
        noteLine();
        lowerInstruction();
    }
    if (!LLVMGetBasicBlockTerminator(ir.block())) {
        checkPresumed();
        follow(node->next, node->block->end);
    }
}

// An inlined function's time goes to the line that calls it.
void Lowering::noteLine() {
    if (ir.options.notes != Notes::Lines || piece.form == Form::Pure)
        return;
    const auto lineOf = [&](uint32_t at) { return prototype.file->lineOf(prototype.spans[at].offset); };
    if (index == node->block->first || lineOf(index) != lineOf(index - 1) ||
        operationOf(prototype.code[index - 1]).calls())
        ir.notePlace(prototype, vm, index);
}

void Lowering::noteLoopEdge(uint32_t target) {
    if (ir.options.notes != Notes::Loops || piece.form == Form::Pure || !node)
        return;
    const uint32_t from = node->block->first;
    const auto crossed = [&](const Loop& loop) { return loop.contains(from) != loop.contains(target); };
    if (std::ranges::any_of(analysed.graph.loops, crossed))
        ir.notePlace(prototype, vm, target);
}

void Lowering::lowerInstruction() {
    plan = ir.analysis.inputFor(analysed).plan(*node->block, index, facts);
    const Action action = operation().action;
    slow = nullptr;
    checkOperands();

    if (action == Action::EachNext) {
        eachNext();
        return;
    }
    const bool hasResult = operation().writes || operation().isTest();
    const auto finished = [&](const Held& result) {
        return operation().isTest() ? isTrue(result.value)
               : hasResult          ? convert(result, plan.outcome())
                                    : nullptr;
    };
    Ssa result = finished(plan.route == Plan::Route::General ? applyGenerally() : lowerInline());
    if (slow) {
        IrBlock fastEnd = ir.block();
        IrBlock after = ir.newBlock();
        ir.jump(after);
        ir.moveTo(slow);
        Ssa slowResult = finished(applyGenerally());
        IrBlock slowEnd = ir.block();
        ir.jump(after);
        ir.moveTo(after);
        if (hasResult) {
            Ssa fastResult = std::exchange(result, ir.phi(LLVMTypeOf(result)));
            Ir::addIncoming(result, fastResult, fastEnd);
            Ir::addIncoming(result, slowResult, slowEnd);
        }
    }
    if (hasEffect(operation()) && !ir.analysis.callsPurely(analysed, index) && !callsMath(instruction()))
        openExit = nullptr;

    passOnPresumed(result);
    applyPlan(instruction(), plan, facts);
    if (operation().writes)
        values[instruction().a] = result;
    if (action == Action::EachStart)
        values[instruction().a + 1] = ir.word(0);
    if (operation().isTest())
        jumpAlong(operation().sense ? result : ir.negation(result));
    else if (operation().jumps())
        takeJump();
    else if (action == Action::Raise)
        LLVMBuildUnreachable(ir.builder);
}

Lowering::Held Lowering::lowerInline() {
    switch (operation().action) {
    case Action::Copy:
    case Action::EachStart: return x;
    case Action::GetCell: return readCell();
    case Action::SetCell: ir.store(boxed(x), cellPlace(here()), cellMemory(here())); return {};
    case Action::Arithmetic: return arithmetic();
    case Action::Negate:
    case Action::BitNot:
    case Action::Sqrt:
    case Action::Abs:
    case Action::Floor: return unary();
    case Action::Truth:
    case Action::Equal:
    case Action::IsLess:
    case Action::IsAtMost:
    case Action::Less:
    case Action::AtMost: return {truthValue(test()), {kBooleans}};
    case Action::NewArray:
    case Action::NewMap:
    case Action::NewClosure: return create();
    case Action::GetIndex:
    case Action::SetIndex: return indexed();
    case Action::GetField:
    case Action::SetField: return namedField();
    case Action::Call:
    case Action::CallNamed: return call();
    case Action::CallBuiltin: return directCallOf(instruction()) ? callDirectly() : lengthOfRange();
    case Action::Jump: return {};
    case Action::Return:
        if (piece.form == Form::Loop) {
            writeBack(liveBefore(), false);
            goOnElsewhere(index);
            return {};
        }
        if (piece.form != Form::Pure && analysed.allocates)
            collectIfDue(liveBefore());
        // With this, the caller's check of the result folds away after inlining.
        if (x.fact.is(kNumbers) && (analysed.inlines || piece.form == Form::Unfolded))
            ir.callExternal("llvm.assume", ir.nothing, {ir.hasType(boxed(x), kNumbers)});
        ir.leave(boxed(x));
        return {};
    default: return containerBuiltin();
    }
}

void Lowering::leaveForArrays() {
    RegisterSet operands(prototype.registers);
    addReads(instruction(), operands);
    operands.forEach([&](uint32_t r) {
        if (facts[r].mayBe(kArrays))
            ir.expect(ir.negation(ir.hasType(values[r], kArrays)), exit());
    });
}

Lowering::Held Lowering::applyGenerally() {
    if (plan.arrays == Plan::Arrays::Leave)
        leaveForArrays();
    if (operation().hasWindow())
        return callThroughRuntime();
    Ssa result = ir.callExternal(
        "ash_apply", ir.i64,
        {vm, ir.place(prototype, index), boxed(operand(0)), boxed(operand(1)), boxed(operand(2))});
    return {succeeded(result), {kAnything}};
}

Ssa Lowering::succeeded(Ssa result) {
    ir.expect(ir.compare(LLVMIntNE, result, ir.word(Value::failed().bits())), failure());
    return result;
}

// Ends the current block with the edge to a node, or to the instruction `target` outside this unit.
void Lowering::follow(uint32_t number, uint32_t target) {
    const RegisterSet& live = analysed.graph.blocks[analysed.graph.blockAt(target)].liveIn;
    if (number == UnitNode::kOutside) {
        writeBack(live, false);
        if (node->loop && target == node->loop->first) // of the shape TestOnly
            ir.noteExit(prototype, vm, target - 1, 1);
        goOnElsewhere(target);
        return;
    }
    noteLoopEdge(target);
    NodeCode& to = code[number];
    const bool merges = nodes[number].predecessors > 1;
    const bool first = !to.block;
    if (first) {
        to.block = ir.newBlock();
        to.start = values;
        reached.insert(number);
    }
    size_t nextPhi = 0;
    (live & tracked).forEach([&](uint32_t r) {
        if (!merges)
            return;
        const Fact& wanted = factsAtNode[number][r];
        if (first)
            ir.within(to.block, [&] { to.phis.push_back(to.start[r] = ir.phi(ir.typeFor(wanted))); });
        Ssa value = convert(held(r), wanted);
        Ir::addIncoming(to.phis[nextPhi++], value, ir.block());
    });
    ir.jump(to.block);
}

void Lowering::jumpAlong(Ssa condition) {
    IrBlock taken = ir.newBlock();
    IrBlock next = ir.newBlock();
    ir.branch(condition, taken, next);
    ir.within(taken, [&] { takeJump(); });
    ir.moveTo(next);
}

// Going round a loop is where Ctrl-C is noticed, and a safe point.
void Lowering::takeJump() {
    const uint32_t target = targetIndex(prototype, index);
    if (target <= index && !node->firstRound) {
        IrBlock interrupted = ir.newBlock();
        ir.expect(ir.isUninterrupted(), interrupted);
        ir.within(interrupted, [&] {
            ir.callExternal("ash_interrupt", ir.nothing, {vm}, Ir::Effects::Cold);
            ir.jump(failureWithoutHandler());
        });
        if (ir.analysis.mayAllocate(analysed, target, index + 1))
            collectIfDue(analysed.graph.blocks[node->block->taken].liveIn);
    }
    follow(node->taken, target);
}

} // namespace ash
