#include "backends/codegen/llvm/vector/lanes.h"

namespace pyre::codegen {

using ir::Op;

IrType Lanes::vectorOf(ir::Type type) const {
    return vectorOf(type == ir::Type::Truth && !maskRegisters ? code.i64 : typeOf(code, type));
}

Ssa Lanes::spread(Ssa value) const {
    if (LLVMTypeOf(value) == code.i1 && !maskRegisters)
        value = code.cast(LLVMSExt, value, code.i64);
    return spreadLike(code, LLVMGetPoison(vectorOf(code.i64)), value);
}

Pack Lanes::spread(const Pack& pack) const {
    return pack.empty() || isVector(pack[0]) ? pack : Pack(parts, spread(pack[0]));
}

Ssa Lanes::numbered() const {
    std::vector<Ssa> numbers(width);
    for (unsigned lane = 0; lane < width; ++lane)
        numbers[lane] = code.word(lane);
    return LLVMConstVector(numbers.data(), width);
}

Pack Lanes::calculate(Op op, const Pack& a, const Pack& b, const Pack& c) const {
    const bool chooses = op == Op::Select;
    const Pack first = chooses ? a : spread(a);
    const Pack second = spread(b);
    const Pack third = spread(c);
    return each([&](unsigned part) {
        const auto of = [&](const Pack& pack) { return pack.empty() ? nullptr : partOf(pack, part); };
        Ssa result = lowerValue(code, op, chooses ? predicate(of(first)) : of(first), of(second), of(third));
        const bool compares = op >= Op::Equal && op <= Op::AtMost;
        return compares && !maskRegisters ? code.cast(LLVMSExt, result, vectorOf(code.i64)) : result;
    });
}

Ssa Lanes::predicate(Ssa truths) const {
    if (maskRegisters || !isVector(truths))
        return truths;
    return code.compare(LLVMIntSLT, truths, LLVMConstNull(LLVMTypeOf(truths)));
}

Ssa Lanes::bitsOf(Ssa truths) const {
    Ssa bits = code.cast(LLVMBitCast, predicate(truths), LLVMIntTypeInContext(code.context, width));
    return LLVMBuildZExtOrBitCast(code.builder, bits, code.i8, "");
}

Ssa Lanes::any(const Pack& truths) const {
    Pack rest = truths;
    for (size_t half = rest.size() / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; ++i)
            rest[i] = code.binary(LLVMOr, rest[i], rest[i + half]);
    return code.compare(LLVMIntNE, bitsOf(rest[0]), code.integer(code.i8, 0));
}

} // namespace pyre::codegen
