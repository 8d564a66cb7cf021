#include "backends/codegen/llvm/ptx/lower_thread.h"

#include "backends/codegen/llvm/values.h"
#include "backends/gpu/layout.h"
#include "backends/gpu/shape.h"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace pyre::codegen {

namespace {

using gpu::Arguments;
using gpu::CudaArguments;
using ir::Op;
using ir::Ref;

constexpr unsigned kGlobalSpace = 1;
constexpr size_t kWord = sizeof(uint64_t);

class ThreadLowering {
public:
    ThreadLowering(const ir::Kernel& kernel, Ir& code, Places& places)
        : kernel(kernel), shape(kernel), code(code), places(places), values(kernel.code.size()) {}

    void lower() {
        begin();
        for (Ref position = 0; position < kernel.code.size(); ++position) {
            places.mark(kernel.code[position].place);
            values[position] = lower(position);
        }
        places.mark({});
        code.jump(ending);
        end();
    }

private:
    struct Region {
        Ref opener;
        IrBlock after;
        IrBlock other; // a Loop's next round, or an If's Else until that is reached
    };

    // The arguments are one array of words.
    Ssa field(size_t offset, size_t bytes = sizeof(uint32_t)) const {
        Ssa word = LLVMBuildExtractValue(code.builder, LLVMGetParam(function, 0), offset / kWord, "");
        if (bytes == kWord)
            return word;
        return code.binary(LLVMAnd, code.binary(LLVMLShr, word, code.word(offset % kWord * 8)),
                           code.word(UINT32_MAX));
    }

    Ssa area(size_t offset) const {
        return code.cast(LLVMIntToPtr, field(offset, kWord),
                         LLVMPointerTypeInContext(code.context, kGlobalSpace));
    }

    Ssa plus(Ssa a, Ssa b) const { return code.binary(LLVMAdd, a, b); }
    Ssa times(Ssa a, Ssa b) const { return code.binary(LLVMMul, a, b); }
    Ssa at(Ssa words, Ssa index) const { return code.element(code.i64, words, index); }
    Ssa get(Ssa cell) const { return LLVMBuildLoad2(code.builder, LLVMGetAllocatedType(cell), cell, ""); }
    Ssa set(Ssa cell, Ssa value) const { return LLVMBuildStore(code.builder, value, cell); }

    Ssa cell(IrType type) const {
        Ssa made = nullptr;
        code.within(cells, [&] { made = LLVMBuildAlloca(code.builder, type, ""); });
        return made;
    }

    Ssa variable(Ssa start) const {
        Ssa made = cell(LLVMTypeOf(start));
        set(made, start);
        return made;
    }

    void annotate(const std::string& name, unsigned value) const {
        LLVMMetadataRef parts[] = {LLVMValueAsMetadata(function),
                                   LLVMMDStringInContext2(code.context, name.data(), name.size()),
                                   LLVMValueAsMetadata(code.integer(code.i32, value))};
        LLVMAddNamedMetadataOperand(
            code.module, "nvvm.annotations",
            LLVMMetadataAsValue(code.context, LLVMMDNodeInContext2(code.context, parts, 3)));
    }

    void begin() {
        const IrType parameters[] = {LLVMArrayType2(code.i64, sizeof(CudaArguments) / kWord)};
        function = code.addFunction(gpu::kCudaEntry, code.nothing, parameters, {"nounwind"});
        annotate("kernel", 1);
        annotate("maxntidx", gpu::kGroupThreads);
        code.start(function);
        cells = code.block();
        start = code.newBlock();
        ending = code.newBlock();
        exit = code.newBlock();
        code.moveTo(start);
        places.mark({});

        const auto special = [&](const char* name) {
            return code.cast(LLVMZExt, code.callIntrinsic(name, {}, {}), code.i64);
        };
        thread = plus(times(special("llvm.nvvm.read.ptx.sreg.ctaid.x"), code.word(gpu::kGroupThreads)),
                      special("llvm.nvvm.read.ptx.sreg.tid.x"));
        count = field(offsetof(Arguments, count));
        code.expect(code.compare(LLVMIntULT, thread, count), exit);

        room = field(offsetof(Arguments, room));
        resident = area(offsetof(CudaArguments, resident));
        input =
            at(area(offsetof(CudaArguments, input)), times(thread, field(offsetof(Arguments, inputWidth))));
        results = area(offsetof(CudaArguments, results));
        row = at(results, plus(code.word(gpu::kGauges), times(thread, field(offsetof(Arguments, rowWidth)))));
        scratch = at(area(offsetof(CudaArguments, scratch)), thread);
        ration = code.cast(LLVMTrunc, field(offsetof(Arguments, fuel)), code.i32);
        fuel = variable(ration);
        head = variable(code.word(0));
    }

    void end() {
        code.moveTo(ending);
        set(row, get(head));
        Ssa shift = field(offsetof(Arguments, gaugeShift));
        Ssa gauge = code.binary(LLVMLShr, thread, shift);
        IrBlock gauged = code.newBlock();
        code.branch(code.compare(LLVMIntEQ, code.binary(LLVMShl, gauge, shift), thread), gauged, exit);
        code.moveTo(gauged);
        set(at(results, gauge), code.cast(LLVMZExt, code.binary(LLVMSub, ration, get(fuel)), code.i64));
        code.jump(exit);
        code.moveTo(exit);
        LLVMBuildRetVoid(code.builder);
        code.moveTo(cells);
        code.jump(start);
    }

    // `reason` is only worked out if the sample stops.
    template <typename Reason>
    Ssa stopUnless(Ssa condition, Reason reason) {
        IrBlock stop = code.newBlock();
        code.within(stop, [&] {
            set(head, plus(code.word(gpu::kPlainNan), reason()));
            code.jump(ending);
        });
        code.expect(condition, stop);
        return nullptr;
    }

    Ssa reserve(Ssa wanted) {
        return stopUnless(code.compare(LLVMIntULE, wanted, room), [&] {
            return plus(code.word(gpu::kOutgrown),
                        code.callIntrinsic("llvm.umin", {code.i64}, {wanted, code.word(ir::kMaxRoom + 1)}));
        });
    }

    void burn(uint64_t cost) {
        Ssa left = code.binary(LLVMSub, get(fuel), code.integer(code.i32, static_cast<int64_t>(cost)));
        set(fuel, left);
        stopUnless(code.compare(LLVMIntSGE, left, code.integer(code.i32, 0)),
                   [&] { return code.word(gpu::kOutOfFuel); });
    }

    // The first word of the row stays in `head`, where a marker may yet replace it.
    Ssa output(Ssa index, Ssa value) {
        Ssa bits = code.select(code.compare(LLVMRealUNO, value, value), code.word(gpu::kPlainNan),
                               code.cast(LLVMBitCast, value, code.i64));
        Ssa isHead = code.compare(LLVMIntEQ, index, code.word(0));
        set(head, code.select(isHead, bits, get(head)));
        if (index != code.word(0))
            code.store(bits, at(row, index), "row");
        return nullptr;
    }

    // A local array, or else the thread's first element in scratch.
    Ssa array(Ref position) {
        const gpu::ArrayHome home = shape.arrays.at(position);
        if (home.local)
            return cell(LLVMArrayType2(code.f64, kernel.code[position].bits));
        return at(scratch,
                  times(plus(code.word(home.fixedBefore), times(code.word(home.roomsBefore), room)), count));
    }

    Ssa element(Ref array, Ssa index) const {
        return at(values[array], shape.arrays.at(array).local ? index : times(index, count));
    }

    Ssa open(Ref position, Ssa condition) {
        const Op op = kernel.code[position].op;
        const Region region{position, code.newBlock(), op == Op::Block ? nullptr : code.newBlock()};
        regions.push_back(region);
        if (op == Op::Loop) {
            code.jump(region.other);
            code.moveTo(region.other);
            burn(shape.roundCosts.at(position));
        } else if (op == Op::If) {
            IrBlock taken = code.newBlock();
            code.branch(condition, taken, region.other);
            code.moveTo(taken);
        }
        return nullptr;
    }

    Ssa jump(IrBlock target, IrBlock next) const {
        code.jump(target);
        code.moveTo(next);
        return nullptr;
    }

    Ssa close() {
        const Region region = regions.back();
        regions.pop_back();
        if (kernel.code[region.opener].op == Op::Loop)
            return jump(region.other, region.after);
        if (region.other)
            jump(region.after, region.other);
        return jump(region.after, region.after);
    }

    Ssa lower(Ref position) {
        const ir::Instruction& instruction = kernel.code[position];
        const auto valueOf = [&](Ref ref) { return ref == ir::kNoRef ? nullptr : values[ref]; };
        Ssa a = valueOf(instruction.a);
        Ssa b = valueOf(instruction.b);
        Ssa c = valueOf(instruction.c);
        const auto residentWord = [&](uint64_t first) {
            return code.loadConstant(typeOf(code, instruction.type), at(resident, plus(a, code.word(first))));
        };
        switch (instruction.op) {
        case Op::Constant: return constantOf(code, instruction.type, instruction.bits);
        case Op::Sample: return plus(field(offsetof(Arguments, first), kWord), thread);
        case Op::Seed: return field(offsetof(Arguments, seed), kWord);
        case Op::Repeats: return field(offsetof(Arguments, repeats), kWord);
        case Op::Data: return residentWord(shape.tables.size());
        case Op::Table: return residentWord(shape.tableStarts[instruction.bits]);
        case Op::Input: return code.loadConstant(code.f64, at(input, a));
        case Op::Output: return output(a, b);
        case Op::Philox: return (blocks[position] = lowerPhilox(code, a, b, c))[0];
        case Op::PhiloxHigh: return blocks[instruction.a][1];
        case Op::Variable: return variable(a);
        case Op::Get: return get(a);
        case Op::Set: return set(a, b);
        case Op::Array: return array(position);
        case Op::Load: return code.load(code.f64, element(instruction.a, b), kindOf(instruction.a));
        case Op::Store: code.store(c, element(instruction.a, b), kindOf(instruction.a)); return nullptr;
        case Op::Reserve: return reserve(a);
        case Op::Require: return stopUnless(a, [&] { return code.word(gpu::kFailed); });
        case Op::HandOver:
            return stopUnless(code.integer(code.i1, 0),
                              [&] { return code.word(gpu::kHandedOver + instruction.bits); });
        case Op::Block:
        case Op::Loop:
        case Op::If: return open(position, a);
        case Op::Else: return jump(regions.back().after, std::exchange(regions.back().other, nullptr));
        case Op::End: return close();
        case Op::Break:
            return jump(std::ranges::find(regions, instruction.a, &Region::opener)->after, code.newBlock());
        default: return lowerValue(code, instruction.op, a, b, c);
        }
    }

    static std::string kindOf(Ref array) { return "array" + std::to_string(array); }

    const ir::Kernel& kernel;
    const gpu::Shape shape;
    Ir& code;
    Places& places;
    std::vector<Ssa> values;
    std::map<Ref, PhiloxHalves> blocks;
    std::vector<Region> regions;

    Ssa function = nullptr;
    IrBlock cells = nullptr, start = nullptr, ending = nullptr, exit = nullptr;
    Ssa thread = nullptr, count = nullptr, room = nullptr, ration = nullptr;
    Ssa resident = nullptr, input = nullptr, results = nullptr, row = nullptr, scratch = nullptr;
    Ssa fuel = nullptr, head = nullptr; // cells
};

} // namespace

void lowerThread(const ir::Kernel& kernel, Ir& code, Places& places) {
    ThreadLowering(kernel, code, places).lower();
}

} // namespace pyre::codegen
