// Writes a kernel from top to bottom.
#pragma once

#include "runtime/ir/kernel.h"

#include <map>

namespace pyre::ir {

// Of an instruction whose type follows from its operands: all but Constant, Data and Table.
Type resultType(Op op, Type a, Type b);

// Shares equal constants, and folds primitive arithmetic on them. A Select on a constant gives its choice.
class Builder {
public:
    explicit Builder(Mode mode = Mode::Map) { kernel.mode = mode; }

    Ref constant(Type type, uint64_t bits);
    Ref real(double value) { return constant(Type::Real, std::bit_cast<uint64_t>(value)); }
    Ref whole(int64_t value) { return constant(Type::Whole, static_cast<uint64_t>(value)); }
    Ref truth(bool value) { return constant(Type::Truth, value ? 1 : 0); }

    // Any instruction that needs no `bits`: emit(Op::If, condition), emit(Op::Break, loop), emit(Op::End).
    Ref emit(Op op, Ref a = kNoRef, Ref b = kNoRef, Ref c = kNoRef);

    Ref data(Type type, Ref index) { return add({Op::Data, type, index}); }
    Ref table(Type type, const std::vector<uint64_t>& words, Ref index);
    Ref array(uint64_t length) { return add({.op = Op::Array, .bits = length}); }
    Ref handOver(uint64_t site) { return add({.op = Op::HandOver, .bits = site}); }
    Ref math(MathFunction function, Ref a, Ref b = kNoRef, Ref c = kNoRef);
    Ref draw(Distribution distribution, Ref a = kNoRef, Ref b = kNoRef);

    // For copying from another kernel, once the operands are renamed. Its place becomes `place`.
    Ref add(Instruction instruction);

    const Instruction& at(Ref ref) const { return kernel.code[ref]; }
    bool isConstant(Ref ref) const { return at(ref).op == Op::Constant; }

    Place place; // given to what is written next
    Kernel kernel;

private:
    std::map<std::pair<Type, uint64_t>, Ref> constants;
};

} // namespace pyre::ir
