#include "runtime/ir/builder.h"

#include "runtime/ir/evaluate.h"

#include <algorithm>

namespace pyre::ir {

Type resultType(Op op, Type a, Type b) {
    switch (infoOf(op).result) {
    case 'r': return Type::Real;
    case 'w': return Type::Whole;
    case 't': return Type::Truth;
    case '*': return op == Op::Select ? b : a;
    default: return Type::None;
    }
}

Ref Builder::constant(Type type, uint64_t bits) {
    const auto [entry, added] = constants.try_emplace({type, bits}, static_cast<Ref>(kernel.code.size()));
    if (added)
        kernel.code.push_back({.op = Op::Constant, .type = type, .bits = bits});
    return entry->second;
}

Ref Builder::emit(Op op, Ref a, Ref b, Ref c) {
    const auto typeOf = [&](Ref ref) { return ref == kNoRef ? Type::None : at(ref).type; };
    return add({op, resultType(op, typeOf(a), typeOf(b)), a, b, c});
}

Ref Builder::table(Type type, const std::vector<uint64_t>& words, Ref index) {
    const auto number = static_cast<size_t>(std::ranges::find(kernel.tables, words) - kernel.tables.begin());
    if (number == kernel.tables.size())
        kernel.tables.push_back(words);
    return add({.op = Op::Table, .type = type, .a = index, .bits = number});
}

Ref Builder::math(MathFunction function, Ref a, Ref b, Ref c) {
    return add({Op::Math, Type::Real, a, b, c, static_cast<uint64_t>(function)});
}

Ref Builder::draw(Distribution distribution, Ref a, Ref b) {
    return add({Op::Draw, Type::Real, a, b, kNoRef, static_cast<uint64_t>(distribution)});
}

Ref Builder::add(Instruction instruction) {
    if (instruction.op == Op::Constant)
        return constant(instruction.type, instruction.bits);
    if (instruction.op == Op::Select && isConstant(instruction.a))
        return at(instruction.a).bits != 0 ? instruction.b : instruction.c;
    if (isCalculable(instruction.op)) {
        uint64_t operands[3]{};
        size_t known = 0;
        for (; known < instruction.operandCount() && isConstant(instruction.operand(known)); ++known)
            operands[known] = at(instruction.operand(known)).bits;
        if (known == instruction.operandCount())
            return constant(instruction.type, calculate(instruction.op, at(instruction.a).type, operands[0],
                                                        operands[1], operands[2]));
    }
    instruction.place = place;
    kernel.code.push_back(instruction);
    return static_cast<Ref>(kernel.code.size() - 1);
}

} // namespace pyre::ir
