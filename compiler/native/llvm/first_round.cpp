#include "compiler/native/llvm/first_round.h"

#include "compiler/native/llvm/lowering.h"

#include <cmath>

namespace ash {

namespace {

using Kind = Term::Kind;

bool isVector(Ssa value) {
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

Ssa bitsOf(Ir& ir, Ssa value) {
    return ir.cast(LLVMBitCast, value,
                   isVector(value) ? LLVMVectorType(ir.i64, LLVMGetVectorSize(LLVMTypeOf(value))) : ir.i64);
}

Ssa hasBits(Ir& ir, Ssa value, Value constant) {
    Ssa wanted = ir.word(constant.bits());
    if (isVector(value)) {
        std::vector<Ssa> copies(LLVMGetVectorSize(LLVMTypeOf(value)), wanted);
        wanted = LLVMConstVector(copies.data(), copies.size());
    }
    return ir.compare(LLVMIntEQ, bitsOf(ir, value), wanted);
}

// The two orders differ only for zeros, whose signs the bit operation then settles.
Ssa extreme(Ir& ir, bool least, Ssa a, Ssa b) {
    const auto pick = [&](Ssa x, Ssa y) {
        return bitsOf(ir, ir.select(ir.compare(least ? LLVMRealOLT : LLVMRealOGT, x, y), x, y));
    };
    Ssa forwards = pick(a, b);
    return ir.cast(LLVMBitCast, ir.binary(least ? LLVMOr : LLVMAnd, forwards, pick(b, a)), LLVMTypeOf(a));
}

} // namespace

Ssa applyTerm(Ir& ir, Kind kind, Ssa a, Ssa b, Ssa c) {
    switch (kind) {
    case Kind::Truth: {
        Ssa isYes = hasBits(ir, a, Value::boolean(true));
        return ir.binary(LLVMOr, isYes, ir.compare(LLVMRealONE, a, LLVMConstNull(LLVMTypeOf(a))));
    }
    case Kind::Equal: return ir.compare(LLVMRealOEQ, a, b);
    case Kind::Less: return ir.compare(LLVMRealOLT, a, b);
    case Kind::AtMost: return ir.compare(LLVMRealOLE, a, b);
    case Kind::Not: return ir.negation(a);
    case Kind::And: return ir.both(a, b);
    case Kind::Or: return ir.binary(LLVMOr, a, b);
    case Kind::Add: return ir.binary(LLVMFAdd, a, b);
    case Kind::Subtract: return ir.binary(LLVMFSub, a, b);
    case Kind::Multiply: return ir.binary(LLVMFMul, a, b);
    case Kind::Divide: return ir.binary(LLVMFDiv, a, b);
    case Kind::Negate: return LLVMBuildFNeg(ir.builder, a, "");
    case Kind::Abs: return ir.callIntrinsic("llvm.fabs", {LLVMTypeOf(a)}, {a});
    case Kind::Sqrt: return ir.callIntrinsic("llvm.sqrt", {LLVMTypeOf(a)}, {a});
    case Kind::Floor: return ir.callIntrinsic("llvm.floor", {LLVMTypeOf(a)}, {a});
    case Kind::Min:
    case Kind::Max: return extreme(ir, kind == Kind::Min, a, b);
    default: return ir.select(a, b, c);
    }
}

Ssa passesCheck(Ir& ir, Kind kind, Ssa value) {
    Ssa passes = ir.compare(LLVMRealORD, value, value);
    if (kind == Kind::Truth)
        for (const bool truth : {false, true})
            passes = ir.binary(LLVMOr, passes, hasBits(ir, value, Value::boolean(truth)));
    return passes;
}

Ssa hasSameBits(Ir& ir, Ssa a, Ssa b) {
    Ssa first = bitsOf(ir, a);
    return ir.compare(LLVMIntEQ, first, bitsOf(ir, b));
}

Ssa isNegativeZero(Ir& ir, Ssa value) {
    return hasBits(ir, value, Value(-0.0));
}

FirstRound::FirstRound(CodeModule& ir, const VectorLoop& loop, std::vector<Ssa> inputs,
                       const std::vector<bool>& integers, IrBlock refused)
    : ir(ir), loop(loop), inputs(std::move(inputs)), integers(integers), refused(refused),
      values(loop.terms.size()), wholes(loop.terms.size()) {
    for (const Term& term : loop.terms) {
        const bool joins = term.kind == Kind::Add || term.kind == Kind::Subtract ||
                           term.kind == Kind::Multiply || term.kind == Kind::Remainder;
        integerTerms.push_back(joins ? isInteger(term.operands[0]) && isInteger(term.operands[1])
                               : term.kind == Kind::Constant
                                   ? Fact::of(Value::fromBits(term.detail)).isWhole()
                               : term.kind == Kind::Input ? integers[term.detail]
                                                          : term.kind == Kind::Length);
    }
}

Ssa FirstRound::value(TermId id) {
    if (!values[id])
        values[id] = compute(loop.terms[id]);
    return values[id];
}

Ssa FirstRound::compute(const Term& term) {
    const auto [a, b, c] = term.operands;
    switch (term.kind) {
    case Kind::Always: return ir.integer(ir.i1, 1);
    case Kind::Constant: return ir.cast(LLVMBitCast, ir.word(term.detail), ir.f64);
    case Kind::Input:
        return ir.cast(integers[term.detail] ? LLVMSIToFP : LLVMBitCast, inputs[term.detail], ir.f64);
    case Kind::Length: return ir.cast(LLVMSIToFP, lengthOf(a), ir.f64);
    case Kind::Element: {
        Ssa position = whole(b);
        require(ir.compare(LLVMIntULT, position, lengthOf(a)));
        return ir.load(ir.f64, placeOf(a, b), kElementMemory);
    }
    case Kind::Field: {
        Ssa map = objectIn(a, kMaps);
        Ssa key = ir.pointerIn(ir.constantOf(*term.place.function, term.place.index), kStrings);
        Ssa place = ir.callExternal("ash_find", ir.ptr, {map, key}, Ir::Effects::ReadsOnly);
        require(LLVMBuildIsNotNull(ir.builder, place, ""));
        return LLVMBuildLoad2(ir.builder, ir.f64, place, "");
    }
    case Kind::Remainder: {
        Ssa x = value(a);
        return ir.callExternal("ash_remainder", ir.f64, {x, value(b)}, Ir::Effects::None);
    }
    case Kind::Math: {
        Ssa x = value(a);
        return b == kAlways ? ir.callExternal(term.symbol, ir.f64, {x}, Ir::Effects::None)
                            : ir.callExternal(term.symbol, ir.f64, {x, value(b)}, Ir::Effects::None);
    }
    default: {
        const std::array operands{value(a), value(b), value(c)};
        return applyTerm(ir, term.kind, operands[0], operands[1], operands[2]);
    }
    }
}

Ssa FirstRound::within32Bits(Ssa integer) {
    require(ir.compare(LLVMIntEQ, ir.cast(LLVMSExt, ir.cast(LLVMTrunc, integer, ir.i32), ir.i64), integer));
    return integer;
}

// All that goes into it must fit 32 bits, so every step is exact in doubles too. A variable must not be -0.
Ssa FirstRound::whole(TermId id) {
    if (wholes[id])
        return wholes[id];
    const Term& term = loop.terms[id];
    if (term.kind == Kind::Length)
        return wholes[id] = lengthOf(term.operands[0]);
    if (isInteger(id) && term.kind == Kind::Input)
        return wholes[id] = within32Bits(inputs[term.detail]);
    if (isInteger(id) && term.kind == Kind::Constant)
        return wholes[id] = within32Bits(ir.word(pyre::toInteger(Value::fromBits(term.detail).number())));
    if (term.kind == Kind::Remainder) {
        Ssa dividend = whole(term.operands[0]);
        Ssa divisor = whole(term.operands[1]);
        require(ir.compare(LLVMIntSGT, divisor, ir.word(0)));
        return wholes[id] = ir.binary(LLVMSRem, dividend, divisor);
    }
    if (isInteger(id) || (term.varies && term.kind != Kind::Input)) {
        Ssa a = whole(term.operands[0]);
        Ssa b = whole(term.operands[1]);
        Ssa result = ir.binary(term.kind == Kind::Add        ? LLVMAdd
                               : term.kind == Kind::Subtract ? LLVMSub
                                                             : LLVMMul,
                               a, b);
        // The few hundred small steps that a loop has room for cannot take it much further.
        const bool isSmallStep = term.kind != Kind::Multiply &&
                                 std::abs(loop.constantOf(term.operands[1]).value_or(NAN)) <= kLargestStep;
        return wholes[id] = term.varies || isSmallStep ? result : within32Bits(result);
    }
    Ssa real = value(id);
    Ssa narrow = ir.cast(LLVMTrunc, ir.truncated(real), ir.i32);
    require(hasSameBits(ir, ir.cast(LLVMSIToFP, narrow, ir.f64), real));
    return wholes[id] = ir.cast(LLVMSExt, narrow, ir.i64);
}

void FirstRound::check(TermId id) {
    const Term& term = loop.terms[id];
    if (!wholes[id])
        require(passesCheck(ir, term.kind, value(term.kind == Kind::Truth ? term.operands[0] : id)));
}

Ssa FirstRound::objectIn(TermId id, TypeSet type) {
    if (!objects.contains({id, type})) {
        Ssa word = bitsOf(ir, value(id));
        require(ir.hasType(word, type));
        objects[{id, type}] = ir.pointerIn(word, type);
    }
    return objects[{id, type}];
}

Ssa FirstRound::lengthOf(TermId array) {
    Ssa place = ir.offset(objectIn(array, kArrays), offsetof(Array, count));
    return ir.cast(LLVMZExt, ir.load(ir.i32, place, kCountMemory), ir.i64);
}

Ssa FirstRound::itemsOf(TermId array) {
    return ir.load(ir.ptr, ir.offset(objectIn(array, kArrays), offsetof(Array, items)), kHeaderMemory);
}

Ssa FirstRound::placeOf(TermId array, TermId index) {
    Ssa items = itemsOf(array);
    return ir.element(ir.f64, items, whole(index));
}

Ssa FirstRound::distanceToGo() {
    const Term& test = loop.terms[loop.test];
    Ssa left = value(test.operands[0]);
    return ir.binary(LLVMFSub, value(test.operands[1]), left);
}

} // namespace ash
