#include "runtime/ir/derivative/writer.h"

#include <utility>

namespace pyre::ir::derivative {

Writer::Writer(const Kernel& source)
    : Builder(source.mode), source(source), renamed(source.code.size(), kNoRef),
      outer(std::exchange(recording::builder, this)) {
    kernel.tables = source.tables;
    kernel.files = source.files;
}

Instruction Writer::take(Ref position) {
    Instruction instruction = source.code[position];
    for (size_t i = 0, count = instruction.operandCount(); i < count; ++i) {
        Ref& operand = instruction.operand(i);
        operand = source.code[operand].op == Op::Constant ? add(source.code[operand]) : renamed[operand];
    }
    place = instruction.place;
    return instruction;
}

Real Writer::asCell(Emitted value) {
    const Type type = at(value.ref).type;
    if (type == Type::Truth)
        return select(Flag(value), Real(1.0), Real(0.0));
    return type == Type::Whole ? fromBits(Word(value)) : Real(value);
}

Emitted Writer::fromCell(Real cell, Type type) {
    if (type == Type::Truth)
        return cell != 0.0;
    return type == Type::Whole ? Emitted(bitsOf(cell)) : cell;
}

void Writer::when(Flag condition, const Code& body) {
    emit(Op::If, condition.ref);
    body();
    emit(Op::End);
}

void Writer::countTo(Word end, const std::function<void(Word)>& body) {
    const Ref counter = variable(Word(0));
    const Ref loop = emit(Op::Loop);
    const Word index = get(counter);
    when(!less(index, end), [&] { emit(Op::Break, loop); });
    body(index);
    set(counter, index + 1);
    emit(Op::End);
}

void ArrayLengths::follow(Writer& out, Ref position) {
    const Instruction& instruction = out.source.code[position];
    if (instruction.op == Op::Array) {
        variables[position] = out.variable(Word(instruction.bits));
    } else if (instruction.op == Op::Store && out.source.code[instruction.a].bits == 0) {
        const Word known = out.get(variableOf(instruction.a));
        const Word reached = Word(out[instruction.b]) + 1;
        out.set(variableOf(instruction.a), select(out.less(known, reached), reached, known));
    }
}

} // namespace pyre::ir::derivative
