#include "backends/codegen/llvm/vector/rewriter.h"

#include "runtime/ir/builder.h"

namespace pyre::codegen {

using ir::kNoRef;
using ir::Op;

namespace {

bool standsInFront(Op op) {
    return op == Op::Constant || op == Op::Array;
}

} // namespace

Rewriter::Rewriter(const ir::Kernel& kernel)
    : code(kernel.code), renamed(code.size(), kNoRef), kernel(kernel), lastUse(code.size(), 0) {
    for (Ref position = 0; position < code.size(); ++position) {
        if (standsInFront(code[position].op))
            renamed[position] = addInFront(code[position]);
        for (size_t i = 0; i < code[position].operandCount(); ++i)
            lastUse[code[position].operand(i)] = position;
    }
}

ir::Ref Rewriter::add(const ir::Instruction& instruction) {
    nodes.push_back(instruction);
    return rest.emplace_back(static_cast<Ref>(nodes.size() - 1));
}

ir::Ref Rewriter::addInFront(const ir::Instruction& instruction) {
    nodes.push_back(instruction);
    return front.emplace_back(static_cast<Ref>(nodes.size() - 1));
}

ir::Ref Rewriter::emit(Op op, Ref a, Ref b) {
    return add({op, ir::resultType(op, a == kNoRef ? ir::Type::None : nodes[a].type, ir::Type::None), a, b});
}

ir::Ref Rewriter::variableInFront(ir::Type type, uint64_t bits) {
    return addInFront({.op = Op::Variable, .type = type, .a = constant(type, 0), .bits = bits});
}

ir::Instruction Rewriter::renamedAt(Ref position) const {
    ir::Instruction instruction = code[position];
    for (size_t i = 0; i < instruction.operandCount(); ++i)
        instruction.operand(i) = renamed[instruction.operand(i)];
    return instruction;
}

void Rewriter::copy(Ref first, Ref end) {
    for (Ref position = first; position < end; ++position)
        if (!standsInFront(code[position].op))
            renamed[position] = add(renamedAt(position));
}

std::vector<ir::Ref> Rewriter::outliving(Ref first, Ref end) const {
    std::vector<Ref> found;
    for (Ref position = first; position < end; ++position)
        if (lastUse[position] >= end && !standsInFront(code[position].op))
            found.push_back(position);
    return found;
}

void Rewriter::carryOut(Ref position, uint64_t variableBits, uint64_t setBits) {
    Ref& name = renamed[position];
    const Ref value = code[position].op == Op::Variable ? emit(Op::Get, name) : name;
    name = variableInFront(code[position].type, variableBits);
    add({.op = Op::Set, .a = name, .b = value, .bits = setBits});
}

ir::Kernel Rewriter::finish() const {
    ir::Kernel result{kernel.mode, {}, kernel.tables, kernel.files};
    std::vector<Ref> positions(nodes.size());
    for (const std::vector<Ref>* list : {&front, &rest}) {
        for (const Ref node : *list) {
            positions[node] = static_cast<Ref>(result.code.size());
            ir::Instruction& instruction = result.code.emplace_back(nodes[node]);
            for (size_t i = 0; i < instruction.operandCount(); ++i)
                instruction.operand(i) = positions[instruction.operand(i)];
        }
    }
    return result;
}

ir::Kernel prepareForRewriting(const ir::Kernel& kernel) {
    Rewriter out(kernel);
    std::vector<ir::Ref> highHalves(kernel.code.size(), kNoRef);
    uint64_t loops = 0;
    for (ir::Ref position = 0; position < kernel.code.size(); ++position) {
        const ir::Instruction& instruction = kernel.code[position];
        if (instruction.op == Op::PhiloxHigh)
            out.renamed[position] = highHalves[instruction.a];
        else if (instruction.op == Op::Loop)
            out.renamed[position] = out.add({.op = Op::Loop, .bits = ++loops, .place = instruction.place});
        else
            out.copy(position, position + 1);
        if (instruction.op == Op::Philox)
            highHalves[position] = out.emit(Op::PhiloxHigh, out.renamed[position]);
    }
    return out.finish();
}

} // namespace pyre::codegen
