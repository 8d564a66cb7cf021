#include "backends/codegen/llvm/values.h"

#include "runtime/math/philox.h"

#include <stdexcept>

namespace pyre::codegen {

namespace {

using ir::Op;

bool isReal(Ssa value) {
    IrType type = LLVMTypeOf(value);
    return LLVMGetTypeKind(isVector(value) ? LLVMGetElementType(type) : type) == LLVMDoubleTypeKind;
}

Ssa binary(const Ir& code, LLVMOpcode opcode, Ssa a, Ssa b) {
    return code.binary(opcode, spreadLike(code, b, a), spreadLike(code, a, b));
}

Ssa compare(const Ir& code, LLVMRealPredicate forReals, LLVMIntPredicate forWholes, Ssa a, Ssa b) {
    a = spreadLike(code, b, a);
    b = spreadLike(code, a, b);
    return isReal(a) ? code.compare(forReals, a, b) : code.compare(forWholes, a, b);
}

Ssa shift(const Ir& code, LLVMOpcode opcode, Ssa a, Ssa b) {
    return binary(code, opcode, a, binary(code, LLVMAnd, b, code.word(63)));
}

} // namespace

IrType typeOf(const Ir& code, ir::Type type) {
    return type == ir::Type::Real ? code.f64 : type == ir::Type::Whole ? code.i64 : code.i1;
}

Ssa constantOf(const Ir& code, ir::Type type, uint64_t bits) {
    return type == ir::Type::Real ? LLVMConstBitCast(code.word(bits), code.f64)
                                  : LLVMConstInt(typeOf(code, type), bits, 0);
}

bool isVector(Ssa value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

IrType shapedLike(Ssa like, IrType element) {
    return isVector(like) ? LLVMVectorType(element, LLVMGetVectorSize(LLVMTypeOf(like))) : element;
}

Ssa spreadLike(const Ir& code, Ssa like, Ssa value) {
    if (isVector(value) || !isVector(like))
        return value;
    Ssa nothing = LLVMGetPoison(shapedLike(like, LLVMTypeOf(value)));
    Ssa first = LLVMBuildInsertElement(code.builder, nothing, value, code.word(0), "");
    return LLVMBuildShuffleVector(code.builder, first, nothing, LLVMConstNull(shapedLike(like, code.i32)),
                                  "");
}

Ssa lowerValue(const Ir& code, Op op, Ssa a, Ssa b, Ssa c) {
    const auto intrinsic = [&](const char* name) { return code.callIntrinsic(name, {LLVMTypeOf(a)}, {a}); };
    switch (op) {
    case Op::Add: return binary(code, isReal(a) ? LLVMFAdd : LLVMAdd, a, b);
    case Op::Subtract: return binary(code, isReal(a) ? LLVMFSub : LLVMSub, a, b);
    case Op::Multiply: return binary(code, isReal(a) ? LLVMFMul : LLVMMul, a, b);
    case Op::Divide: return binary(code, LLVMFDiv, a, b);
    case Op::Fma:
        a = spreadLike(code, c, spreadLike(code, b, a));
        return code.callIntrinsic("llvm.fma", {LLVMTypeOf(a)},
                                  {a, spreadLike(code, a, b), spreadLike(code, a, c)});
    case Op::Negate: return LLVMBuildFNeg(code.builder, a, "");
    case Op::Abs: return intrinsic("llvm.fabs");
    case Op::Sqrt: return intrinsic("llvm.sqrt");
    case Op::Floor: return intrinsic("llvm.floor");
    case Op::Ceil: return intrinsic("llvm.ceil");
    case Op::Trunc: return intrinsic("llvm.trunc");
    case Op::Equal: return compare(code, LLVMRealOEQ, LLVMIntEQ, a, b);
    case Op::NotEqual: return compare(code, LLVMRealUNE, LLVMIntNE, a, b);
    case Op::Less: return compare(code, LLVMRealOLT, LLVMIntSLT, a, b);
    case Op::AtMost: return compare(code, LLVMRealOLE, LLVMIntSLE, a, b);
    case Op::And: return binary(code, LLVMAnd, a, b);
    case Op::Or: return binary(code, LLVMOr, a, b);
    case Op::Xor: return binary(code, LLVMXor, a, b);
    case Op::Not: return code.negation(a);
    case Op::ShiftLeft: return shift(code, LLVMShl, a, b);
    case Op::ShiftRight: return shift(code, LLVMAShr, a, b);
    case Op::ShiftRightUnsigned: return shift(code, LLVMLShr, a, b);
    case Op::Select:
        b = spreadLike(code, a, spreadLike(code, c, b));
        return code.select(a, b, spreadLike(code, b, c));
    case Op::ToReal: return code.cast(LLVMSIToFP, a, shapedLike(a, code.f64));
    // Out of range it would be poison, which spreads.
    case Op::ToWhole:
        return LLVMBuildFreeze(code.builder, code.cast(LLVMFPToSI, a, shapedLike(a, code.i64)), "");
    case Op::BitsOf: return code.cast(LLVMBitCast, a, shapedLike(a, code.i64));
    case Op::FromBits: return code.cast(LLVMBitCast, a, shapedLike(a, code.f64));
    default: throw std::runtime_error(std::string("the kernel is not expanded: ") + ir::infoOf(op).name);
    }
}

PhiloxRounds::PhiloxRounds(const Ir& code, Ssa low, Ssa high, Ssa key) : code(code) {
    words = {low, highHalf(low), high, highHalf(high)};
    keys = {key, highHalf(key)};
}

Ssa PhiloxRounds::highHalf(Ssa word) const {
    return binary(code, LLVMLShr, word, code.word(32));
}

Ssa PhiloxRounds::product(Ssa word, uint32_t multiplier) const {
    return binary(code, LLVMMul, binary(code, LLVMAnd, word, code.word(UINT32_MAX)), code.word(multiplier));
}

// The product comes last, since it is ready last.
Ssa PhiloxRounds::mix(Ssa product, Ssa word, Ssa key) const {
    return binary(code, LLVMXor, binary(code, LLVMXor, word, key), highHalf(product));
}

Ssa PhiloxRounds::joined(Ssa low, Ssa high) const {
    return binary(code, LLVMOr, binary(code, LLVMAnd, low, code.word(UINT32_MAX)),
                  binary(code, LLVMShl, high, code.word(32)));
}

void PhiloxRounds::round() {
    Ssa first = product(words[0], kPhiloxMultiplier0);
    Ssa second = product(words[2], kPhiloxMultiplier1);
    words = {mix(second, words[1], keys[0]), second, mix(first, words[3], keys[1]), first};
    keys = {binary(code, LLVMAdd, keys[0], code.word(kPhiloxKeyStep0)),
            binary(code, LLVMAdd, keys[1], code.word(kPhiloxKeyStep1))};
}

PhiloxHalves PhiloxRounds::result() const {
    return {joined(words[0], words[1]), joined(words[2], words[3])};
}

PhiloxHalves lowerPhilox(const Ir& code, Ssa low, Ssa high, Ssa key) {
    PhiloxRounds block(code, low, high, key);
    for (int round = 0; round < kPhiloxRounds; ++round)
        block.round();
    return block.result();
}

} // namespace pyre::codegen
