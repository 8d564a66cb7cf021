// Equal routines become one function. Written out, a thousand math calls would take LLVM seconds, and more
// than their share, since its time grows faster than a function's length.
#include "backends/codegen/llvm/vector/lowering.h"

#include <algorithm>

namespace pyre::codegen {

using ir::Op;

// Two routines with equal descriptions differ only in their inputs.
VectorLowering::Routine VectorLowering::describeRoutine(Ref opener) const {
    Routine routine;
    std::vector<uint64_t>& words = routine.description;
    words = {lanes.parts};
    for (Ref position = opener; position <= divergence.endOf(opener); ++position) {
        const ir::Instruction& instruction = kernel.code[position];
        const Traits& own = traits[position];
        words.insert(words.end(),
                     {static_cast<uint64_t>(instruction.op), static_cast<uint64_t>(instruction.type),
                      instruction.op == Op::Loop ? 0 : instruction.bits, own.varying, own.full, own.partial,
                      own.early, own.gathers, own.leaks});
        for (size_t i = 0; i < instruction.operandCount(); ++i) {
            const Ref ref = instruction.operand(i);
            const ir::Instruction& operand = kernel.code[ref];
            const auto type = static_cast<uint64_t>(operand.type);
            if (operand.op == Op::Constant) {
                words.insert(words.end(), {0, type, operand.bits});
            } else if (ref >= opener) {
                words.insert(words.end(), {1, ref - opener});
            } else {
                const size_t input = std::ranges::find(routine.inputs, ref) - routine.inputs.begin();
                if (input == routine.inputs.size())
                    routine.inputs.push_back(ref);
                words.insert(words.end(), {2, type, input, traits[ref].varying});
            }
        }
        if (instruction.op == Op::Set && instruction.a < opener &&
            std::ranges::count(routine.outputs, instruction.a) == 0)
            routine.outputs.push_back(instruction.a);
    }
    return routine;
}

// `arguments` are the inputs, and then the mask if there is one. It returns the outputs as one structure.
void VectorLowering::defineRoutine(Ref opener, const Routine& routine, const std::vector<Pack>& arguments,
                                   IrType results) {
    std::vector<IrType> types;
    for (const Pack& pack : arguments)
        types.insert(types.end(), pack.size(), LLVMTypeOf(pack[0]));
    function = code.addFunction("routine", results, types, {"noinline", "nounwind"});
    LLVMSetLinkage(function, LLVMInternalLinkage);
    code.addAttribute(function, "alignstack", 64);
    code.start(function);
    places.mark({});
    setUp = code.block();
    IrBlock body = code.newBlock();
    code.moveTo(body);
    firstPart = code.word(0);
    active = makeSlots(lanes.vectorOf(ir::Type::Truth), lanes.parts);
    write(active, lanes.everyLane(true));

    unsigned next = 0;
    for (size_t index = 0; index < arguments.size(); ++index) {
        Pack pack(arguments[index].size());
        std::ranges::generate(pack, [&] { return LLVMGetParam(function, next++); });
        if (index == routine.inputs.size())
            write(active, pack);
        else if (const Ref input = routine.inputs[index]; kernel.code[input].op == Op::Variable)
            write(variables[input] = makeSlots(LLVMTypeOf(pack[0]), pack.size()), pack);
        else
            values[input] = pack;
    }
    lowerRange(opener + 1, divergence.endOf(opener) - 1);

    Ssa returned = LLVMGetPoison(results);
    next = 0;
    for (const Ref output : routine.outputs)
        for (Ssa part : read(variables[output]))
            returned = LLVMBuildInsertValue(code.builder, returned, part, next++, "");
    code.leave(returned);
    code.within(setUp, [&] { code.jump(body); });
}

void VectorLowering::callRoutine(Ref opener) {
    const Routine routine = describeRoutine(opener);
    std::vector<Pack> arguments;
    arguments.reserve(routine.inputs.size() + 1);
    for (const Ref input : routine.inputs)
        arguments.push_back(kernel.code[input].op == Op::Variable ? read(variables[input]) : values[input]);
    if (!traits[opener].full)
        arguments.push_back(read(active));

    Ssa& callee = routines[routine.description];
    if (!callee) {
        std::vector<IrType> types;
        for (const Ref output : routine.outputs)
            types.insert(types.end(), variables[output].addresses.size(), variables[output].type);
        VectorLowering inner(code, places, kernel, divergence, lanes, form);
        code.within(code.block(), [&] {
            inner.defineRoutine(opener, routine, arguments,
                                LLVMStructTypeInContext(code.context, types.data(), types.size(), 0));
        });
        callee = inner.function;
        places.mark(kernel.code[opener].place);
    }

    Pack flat;
    for (const Pack& pack : arguments)
        flat.insert(flat.end(), pack.begin(), pack.end());
    Ssa returned = code.call(callee, flat);
    unsigned next = 0;
    for (const Ref output : routine.outputs) {
        Pack pack(variables[output].addresses.size());
        std::ranges::generate(pack,
                              [&] { return LLVMBuildExtractValue(code.builder, returned, next++, ""); });
        write(variables[output], pack);
    }
}

} // namespace pyre::codegen
