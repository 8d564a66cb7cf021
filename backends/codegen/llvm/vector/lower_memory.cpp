// A varying array holds a row of the whole batch for each index, so that a uniform index reaches plain
// vectors.
#include "backends/codegen/llvm/vector/lowering.h"

namespace pyre::codegen {

namespace {

using ir::Op;

constexpr uint64_t kCacheLine = 64;

// Arrays of equal room would otherwise meet in the same sets of the cache.
constexpr uint64_t kArrayGap = 11 * kCacheLine;

std::string kindOfArray(ir::Ref array) {
    return "array " + std::to_string(array);
}

} // namespace

void VectorLowering::declareVariable(Ref position) {
    const ir::Instruction& variable = kernel.code[position];
    Slots& slots = variables[position];
    if (variable.bits == kKept) {
        slots = {typeOf(code, variable.type),
                 {code.offset(field(code.ptr, offsetof(VectorRun, scratch)), keptBytes)}};
        keptBytes += sizeof(uint64_t);
    } else if (traits[position].varying) {
        slots = makeSlots(lanes.vectorOf(variable.type), lanes.parts);
        write(slots, lanes.spread(valueOf(variable.a)));
    } else {
        slots = makeSlots(typeOf(code, variable.type), 1);
        write(slots, valueOf(variable.a));
    }
}

void VectorLowering::placeArray(Ref position) {
    const uint64_t length = kernel.code[position].bits;
    const uint64_t rowBytes = sizeof(double) * (traits[position].varying ? batchLanes : 1);
    fixedBytes = (fixedBytes + kCacheLine - 1) / kCacheLine * kCacheLine;
    Ssa rooms = code.binary(LLVMMul, field(code.i64, offsetof(VectorRun, room)), code.word(bytesPerRoom));
    values[position] = {
        code.element(code.i8, code.offset(field(code.ptr, offsetof(VectorRun, scratch)), fixedBytes), rooms)};
    fixedBytes += length * rowBytes + (length == 0 || length > 64 ? kArrayGap : 0);
    bytesPerRoom += length == 0 ? rowBytes : 0;
}

Ssa VectorLowering::tableAt(uint64_t number) {
    Ssa& table = tables[number];
    if (!table) {
        std::vector<Ssa> words;
        for (const uint64_t word : kernel.tables[number])
            words.push_back(code.word(word));
        Ssa contents = LLVMConstArray2(code.i64, words.data(), words.size());
        table = LLVMAddGlobal(code.module, LLVMTypeOf(contents), "table");
        LLVMSetInitializer(table, contents);
        LLVMSetGlobalConstant(table, 1);
        LLVMSetLinkage(table, LLVMPrivateLinkage);
    }
    return table;
}

Ssa VectorLowering::gather(IrType element, Ssa base, Ssa indices, Ssa mask) const {
    IrType type = lanes.vectorOf(element);
    Ssa addresses = code.element(element, base, indices);
    return code.callIntrinsic(
        "llvm.masked.gather", {type, LLVMTypeOf(addresses)},
        {addresses, code.integer(code.i32, 8), lanes.predicate(mask), LLVMConstNull(type)});
}

void VectorLowering::scatter(Ssa values, Ssa base, Ssa indices, Ssa mask) const {
    Ssa addresses = code.element(code.f64, base, indices);
    code.callIntrinsic("llvm.masked.scatter", {LLVMTypeOf(values), LLVMTypeOf(addresses)},
                       {values, addresses, code.integer(code.i32, 8), lanes.predicate(mask)});
}

Pack VectorLowering::loadWords(Ref position, Ssa base, const Pack& index) {
    IrType type = typeOf(code, kernel.code[position].type);
    if (!traits[position].varying)
        return {code.loadConstant(type, code.element(type, base, index[0]))};
    const Pack mask = maskAt(position);
    return lanes.each([&](unsigned part) { return gather(type, base, index[part], mask[part]); });
}

Ssa VectorLowering::arrayIndices(Ssa index, unsigned part) const {
    return lowerValue(code, Op::Add, lowerValue(code, Op::Multiply, index, code.word(batchLanes)),
                      lowerValue(code, Op::Add, lanes.numbered(), laneOffset(part)));
}

Ssa VectorLowering::arrayVector(Ssa array, Ssa index, unsigned part) const {
    Ssa row = code.element(code.f64, array, code.binary(LLVMMul, index, code.word(batchLanes)));
    return code.element(code.f64, row, laneOffset(part));
}

Pack VectorLowering::loadElement(Ref position) {
    const ir::Instruction& load = kernel.code[position];
    Ssa array = values[load.a][0];
    const Pack index = valueOf(load.b);
    const std::string kind = kindOfArray(load.a);
    if (!traits[position].varying)
        return {code.load(code.f64, code.element(code.f64, array, index[0]), kind)};
    if (!traits[load.b].varying)
        return lanes.each([&](unsigned part) {
            return code.load(lanes.vectorOf(code.f64), arrayVector(array, index[0], part), kind);
        });
    const Pack mask = maskAt(position);
    return lanes.each([&](unsigned part) {
        return gather(code.f64, array, traits[load.a].varying ? arrayIndices(index[part], part) : index[part],
                      mask[part]);
    });
}

void VectorLowering::storeElement(Ref position) {
    const ir::Instruction& store = kernel.code[position];
    Ssa array = values[store.a][0];
    const Pack index = valueOf(store.b);
    const std::string kind = kindOfArray(store.a);
    if (!traits[store.a].varying) {
        code.store(valueOf(store.c)[0], code.element(code.f64, array, index[0]), kind);
        return;
    }
    const Pack stored = lanes.spread(valueOf(store.c));
    const Pack mask = maskAt(position);
    for (unsigned part = 0; part < lanes.parts; ++part) {
        Ssa value = stored[part];
        if (traits[store.b].varying) {
            scatter(value, array, arrayIndices(index[part], part), mask[part]);
            continue;
        }
        // A masked store is slow on some processors, and so is a load that follows one.
        Ssa address = arrayVector(array, index[0], part);
        if (traits[position].partial)
            value =
                code.select(lanes.predicate(mask[part]), value, code.load(LLVMTypeOf(value), address, kind));
        code.store(value, address, kind);
    }
}

// Rows of one number lie side by side, as a vector does, and so does each column of a risk model's outcomes.
void VectorLowering::accessRow(Ref position) {
    const ir::Instruction& access = kernel.code[position];
    const bool isInput = access.op == Op::Input;
    Ssa base = field(code.ptr, isInput ? offsetof(VectorRun, input) : offsetof(VectorRun, output));
    const Pack index = valueOf(access.a);
    Ssa width = field(code.i64, isInput ? offsetof(VectorRun, inputWidth) : offsetof(VectorRun, outputWidth));
    const bool byColumn = !isInput && kernel.mode == ir::Mode::Risk;
    const auto placeOf = [&](Ssa sample, Ssa column) {
        return lowerValue(code, Op::Add, lowerValue(code, Op::Multiply, byColumn ? column : sample, width),
                          byColumn ? sample : column);
    };
    if (form == VectorForm::Single) {
        Ssa address = code.element(code.f64, base, placeOf(done, index[0]));
        if (isInput)
            values[position] = {code.loadConstant(code.f64, address)};
        else
            code.store(valueOf(access.b)[0], address, "row");
        return;
    }
    const bool inOrder = form != VectorForm::Refilled;
    const Pack stored = lanes.spread(valueOf(access.b));
    const Pack mask = maskAt(position);
    IrType type = lanes.vectorOf(code.f64);
    const Slots loaded = makeSlots(type, isInput ? lanes.parts : 0);

    const auto sideBySide = [&](Ssa first) {
        write(loaded, lanes.each([&](unsigned part) {
            Ssa address = code.element(code.f64, code.element(code.f64, base, first), laneOffset(part));
            Ssa alignment = code.integer(code.i32, 8);
            Ssa wanted = lanes.predicate(mask[part]);
            if (traits[position].full) {
                Ssa plain = isInput ? code.loadConstant(type, address)
                                    : LLVMBuildStore(code.builder, stored[part], address);
                LLVMSetAlignment(plain, 8);
                return plain;
            }
            return isInput ? code.callIntrinsic("llvm.masked.load", {type, code.ptr},
                                                {address, alignment, wanted, LLVMConstNull(type)})
                           : code.callIntrinsic("llvm.masked.store", {type, code.ptr},
                                                {stored[part], address, alignment, wanted});
        }));
    };
    if (inOrder && byColumn && !traits[access.a].varying) {
        sideBySide(placeOf(done, index[0]));
        return;
    }

    IrBlock after = code.newBlock();
    if (inOrder && !byColumn &&
        (kernel.code[access.a].op != Op::Constant || kernel.code[access.a].bits == 0)) {
        IrBlock dense = code.newBlock();
        IrBlock apart = code.newBlock();
        Ssa wholeBatch = code.compare(LLVMIntULE, code.binary(LLVMAdd, done, code.word(batchLanes)), count);
        code.branch(code.both(code.compare(LLVMIntEQ, width, code.word(1)), wholeBatch), dense, apart);
        code.moveTo(dense);
        sideBySide(done);
        code.jump(after);
        code.moveTo(apart);
    }
    write(loaded, lanes.each([&](unsigned part) -> Ssa {
        Ssa indices = placeOf(samplesIn(part), partOf(index, part));
        if (isInput)
            return gather(code.f64, base, indices, mask[part]);
        scatter(stored[part], base, indices, mask[part]);
        return nullptr;
    }));
    code.jump(after);
    code.moveTo(after);
    values[position] = read(loaded);
}

} // namespace pyre::codegen
