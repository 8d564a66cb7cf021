#include "backends/codegen/llvm/vector/lowering.h"

#include <algorithm>

namespace pyre::codegen {

namespace {

using ir::Op;

constexpr std::string_view kKeepsRegisters = "no_caller_saved_registers";

LLVMAttributeRef textAttribute(const Ir& code, std::string_view name, std::string_view value = "") {
    return LLVMCreateStringAttribute(code.context, name.data(), name.size(), value.data(), value.size());
}

// Calls VectorRun::poll. With AVX-512 it changes no register, since a plain call, however rare, makes LLVM
// keep a loop's masks in memory.
Ssa definePoller(Ir& code, bool keepsRegisters) {
    Ssa poller = code.addFunction("poll", code.i8, std::array{code.ptr}, {"noinline", "cold"});
    LLVMSetLinkage(poller, LLVMInternalLinkage);
    if (keepsRegisters) {
        LLVMAddAttributeAtIndex(poller, LLVMAttributeFunctionIndex, textAttribute(code, kKeepsRegisters));
        // LLVM would clear the registers' upper halves just after restoring them.
        LLVMAddAttributeAtIndex(poller, LLVMAttributeFunctionIndex,
                                textAttribute(code, "target-features", "+avx512f,+evex512,-vzeroupper"));
    }
    code.start(poller);
    Ssa run = LLVMGetParam(poller, 0);
    Ssa poll = code.load(code.ptr, code.offset(run, offsetof(VectorRun, poll)), "run");
    code.leave(LLVMBuildCall2(code.builder, LLVMGlobalGetValueType(poller), poll, &run, 1, ""));
    return poller;
}

} // namespace

VectorLowering::VectorLowering(Ir& code, Places& places, const ir::Kernel& kernel,
                               const Divergence& divergence, const Lanes& lanes, VectorForm form)
    : code(code), places(places), kernel(kernel), divergence(divergence), traits(divergence.traits),
      lanes(lanes), batchLanes(uint64_t{lanes.width} * lanes.parts), form(form), values(kernel.code.size()) {
    for (const ir::Instruction& instruction : kernel.code)
        fixedBytes += instruction.op == Op::Variable && instruction.bits == kKept ? sizeof(uint64_t) : 0;
}

void VectorLowering::lower() {
    poller = definePoller(code, lanes.maskRegisters);
    function = code.addFunction("kernel", code.i32, std::array{code.ptr});
    LLVMSetLinkage(function, LLVMInternalLinkage);
    // LLVM would otherwise spill vectors across the ends of cache lines.
    code.addAttribute(function, "alignstack", 64);
    run = LLVMGetParam(function, 0);
    code.start(function);
    places.mark({});
    setUp = code.block();
    IrBlock preamble = code.newBlock();
    for (const VectorEnd how : {VectorEnd::Failed, VectorEnd::Stopped, VectorEnd::Outgrown})
        ends[how] = code.newBlock();
    const auto end = [&](VectorEnd how) { code.leave(code.integer(code.i32, static_cast<int64_t>(how))); };

    code.moveTo(preamble);
    count = field(code.i64, offsetof(VectorRun, count));
    done = code.word(0);
    firstPart = code.word(0);
    fuel = makeSlots(code.i64, 1);
    active = makeSlots(lanes.vectorOf(ir::Type::Truth), lanes.parts);
    write(fuel, {code.load(code.i64, code.offset(run, offsetof(VectorRun, fuel)), "run")});
    write(active, lanes.everyLane(true));
    lowerStatements(true);

    IrBlock before = code.block();
    IrBlock batch = code.newBlock();
    code.jump(batch);
    code.moveTo(batch);
    done = code.phi(code.i64);
    Ir::addIncoming(done, code.word(0), before);
    if (form != VectorForm::Refilled)
        burn(costOfRound(0, kernel.code.size()), lanes.everyLane(true));
    write(active, lanes.everyLane(true));
    lowerStatements(false);
    Ssa next = code.binary(LLVMAdd, done, code.word(batchLanes));
    Ir::addIncoming(done, next, code.block());
    IrBlock finished = code.newBlock();
    Ssa limit = form == VectorForm::Refilled
                    ? code.word(0)
                    : code.load(code.i64, code.offset(run, offsetof(VectorRun, limit)), "run");
    code.branch(code.compare(LLVMIntULT, next, limit), batch, finished);

    code.moveTo(finished);
    code.store(read(fuel)[0], code.offset(run, offsetof(VectorRun, fuel)), "run");
    end(VectorEnd::Finished);
    for (const auto& ending : ends)
        code.within(ending.second, [&] { end(ending.first); });
    code.within(setUp, [&] { code.jump(preamble); });
    describe();
}

void VectorLowering::describe() {
    const auto gathers = std::ranges::count_if(kernel.code, [&](const ir::Instruction& access) {
        return (access.op == Op::Load || access.op == Op::Store) && traits[access.b].varying;
    });
    std::array fields{code.word(kVectorCodeVersion),
                      code.word(static_cast<uint64_t>(form)),
                      code.word(lanes.width),
                      code.word(batchLanes),
                      code.word(fixedBytes),
                      code.word(bytesPerRoom),
                      code.word(keptBytes),
                      code.word(gathers),
                      function};
    Ssa description = LLVMConstStructInContext(code.context, fields.data(), fields.size(), 0);
    LLVMSetInitializer(LLVMAddGlobal(code.module, LLVMTypeOf(description), kVectorCodeSymbol), description);
}

void VectorLowering::lowerStatements(bool once) {
    for (Ref first = 0; first < kernel.code.size(); first = divergence.endOf(first) + 1)
        if (traits[first].once == once)
            lowerRange(first, divergence.endOf(first));
    places.mark({});
}

void VectorLowering::lowerRange(Ref first, Ref last) {
    for (Ref position = first; position <= last; ++position) {
        places.mark(kernel.code[position].place);
        if (goesPartByPart(position)) {
            lowerPartByPart(position);
            position = divergence.endOf(position);
        } else if (isRoutine(kernel.code[position]) && !inFlatRegion()) {
            callRoutine(position);
            position = divergence.endOf(position);
        } else {
            lowerInstruction(position);
        }
    }
}

void VectorLowering::lowerInstruction(Ref position) {
    const ir::Instruction& instruction = kernel.code[position];
    const bool varying = traits[position].varying;
    const Pack a = valueOf(instruction.a);
    const Pack b = valueOf(instruction.b);
    const Pack c = valueOf(instruction.c);
    Pack& result = values[position];
    switch (instruction.op) {
    case Op::Constant: break;
    case Op::Sample:
        result = instruction.bits == kTake
                     ? takeSamples(position)
                     : calculate(Op::Add, lanes.each([&](unsigned part) { return samplesIn(part); }),
                                 {field(code.i64, offsetof(VectorRun, first))});
        break;
    case Op::Seed: result = {field(code.i64, offsetof(VectorRun, seed))}; break;
    case Op::Repeats: result = {field(code.i64, offsetof(VectorRun, repeats))}; break;
    case Op::Data: result = loadWords(position, field(code.ptr, offsetof(VectorRun, data)), a); break;
    case Op::Table: result = loadWords(position, tableAt(instruction.bits), a); break;
    case Op::Input:
    case Op::Output: accessRow(position); break;
    case Op::Philox: lowerPhilox(position); break;
    case Op::PhiloxHigh: result = highHalves[instruction.a]; break;
    case Op::Variable: declareVariable(position); break;
    case Op::Get: result = read(variables[instruction.a]); break;
    case Op::Set: {
        const Slots& slots = variables[instruction.a];
        if (traits[position].early)
            write(slots, lanes.calculate(Op::Select, regions.back().entered, b, read(slots)));
        else if (traits[position].partial)
            write(slots, lanes.calculate(Op::Select, maskAt(position), b, read(slots)));
        else
            write(slots, varying ? lanes.spread(b) : b);
        break;
    }
    case Op::Array: placeArray(position); break;
    case Op::Load: result = loadElement(position); break;
    case Op::Store: storeElement(position); break;
    case Op::Reserve:
        require(position,
                calculate(Op::And, calculate(Op::AtMost, {code.word(0)}, a),
                          calculate(Op::AtMost, a, {code.word(ir::kMaxRoom)})),
                VectorEnd::Failed);
        require(position, calculate(Op::AtMost, a, {field(code.i64, offsetof(VectorRun, room))}),
                VectorEnd::Outgrown);
        break;
    case Op::Require: require(position, a, VectorEnd::Failed); break;
    case Op::HandOver: handOver(position); break;
    case Op::Block:
    case Op::Loop:
    case Op::If: open(position); break;
    case Op::Else: otherwise(); break;
    case Op::End: close(position); break;
    case Op::Break: leave(position); break;
    default:
        result = !sumsForMultipliers.empty() && sumsForMultipliers[position]
                     ? sumAsProduct(instruction)
                     : calculate(instruction.op, a, b, c);
    }
}

Pack VectorLowering::sumAsProduct(const ir::Instruction& instruction) {
    const Pack one{field(code.f64, offsetof(VectorRun, one))};
    const Pack a = valueOf(instruction.a), b = valueOf(instruction.b);
    if (instruction.op == Op::Multiply) {
        const Pack& doubled = traits[instruction.a].varying ? a : b;
        return calculate(Op::Fma, doubled, one, doubled);
    }
    return calculate(Op::Fma, instruction.op == Op::Add ? b : calculate(Op::Negate, b), one, a);
}

Pack VectorLowering::calculate(Op op, const Pack& a, const Pack& b, const Pack& c) const {
    const auto first = [](const Pack& pack) { return pack.empty() ? nullptr : pack[0]; };
    const auto varies = [](const Pack& pack) { return !pack.empty() && isVector(pack[0]); };
    return varies(a) || varies(b) || varies(c) ? lanes.calculate(op, a, b, c)
                                               : Pack{lowerValue(code, op, a[0], first(b), first(c))};
}

Pack VectorLowering::valueOf(Ref ref) const {
    if (ref == ir::kNoRef)
        return {};
    const ir::Instruction& instruction = kernel.code[ref];
    return instruction.op == Op::Constant ? Pack{constantOf(code, instruction.type, instruction.bits)}
                                          : values[ref];
}

VectorLowering::Slots VectorLowering::makeSlots(IrType type, size_t count) {
    Slots slots{type, std::vector<Ssa>(count)};
    code.within(setUp, [&] {
        for (Ssa& address : slots.addresses)
            address = LLVMBuildAlloca(code.builder, type, "");
    });
    return slots;
}

Pack VectorLowering::read(const Slots& slots) const {
    Pack pack;
    for (Ssa address : slots.addresses)
        pack.push_back(LLVMBuildLoad2(code.builder, slots.type, address, ""));
    return pack;
}

void VectorLowering::write(const Slots& slots, const Pack& pack) const {
    for (size_t part = 0; part < slots.addresses.size(); ++part)
        LLVMBuildStore(code.builder, pack[part], slots.addresses[part]);
}

// Of those that do not change.
Ssa VectorLowering::field(IrType type, size_t offset) {
    Ssa value = nullptr;
    code.within(setUp, [&] { value = code.loadConstant(type, code.offset(run, offset)); });
    return value;
}

Ssa VectorLowering::laneOffset(unsigned part) const {
    return code.binary(LLVMMul, code.binary(LLVMAdd, firstPart, code.word(part)), code.word(lanes.width));
}

void VectorLowering::report(const Pack& mask) {
    code.store(done, code.offset(run, offsetof(VectorRun, done)), "run");
    Ssa bytes = code.offset(run, offsetof(VectorRun, lanes));
    code.store(code.word(0), bytes, "run");
    for (unsigned part = 0; part < lanes.parts; ++part)
        code.store(lanes.bitsOf(mask[part]),
                   code.element(code.i8, bytes, code.binary(LLVMAdd, firstPart, code.word(part))), "run");
}

void VectorLowering::burn(uint64_t amount, const Pack& mask, uint64_t unevenLoop) {
    Ssa left = code.binary(LLVMSub, read(fuel)[0], code.word(amount));
    write(fuel, {left});
    IrBlock empty = code.newBlock();
    code.expect(code.compare(LLVMIntSGE, left, code.word(0)), empty);
    IrBlock onward = code.block();
    code.within(empty, [&] {
        report(mask);
        code.store(code.word(unevenLoop), code.offset(run, offsetof(VectorRun, unevenLoop)), "run");
        Ssa goOn = code.call(poller, std::array{run});
        if (lanes.maskRegisters)
            LLVMAddCallSiteAttribute(goOn, LLVMAttributeFunctionIndex, textAttribute(code, kKeepsRegisters));
        write(fuel, {code.load(code.i64, code.offset(run, offsetof(VectorRun, fuel)), "run")});
        code.branch(code.cast(LLVMTrunc, goOn, code.i1), onward, ends[VectorEnd::Stopped]);
    });
}

} // namespace pyre::codegen
