// What the passes of this folder share: how each writes its kernel, and the marks that they leave for later
// ones. docs/internals/derivatives.md has the design.
#pragma once

#include "runtime/ir/derivative/data.h"
#include "runtime/ir/expand/recording.h"

#include <functional>

namespace pyre::ir::derivative {

using recording::Emitted;
using recording::Flag;
using recording::Real;
using recording::Word;

// As the `bits` of a Data: the word may hold an input, or an export that moves with the inputs.
constexpr uint64_t kInput = 1;
constexpr uint64_t kExport = 2;

inline bool isMarked(const Instruction& instruction) {
    return instruction.op == Op::Data && instruction.bits != 0;
}

inline bool isMath(const Instruction& instruction, MathFunction function) {
    return instruction.op == Op::Math && instruction.bits == static_cast<uint64_t>(function);
}

// Copies from one kernel into a new one. While it lives, arithmetic on Real, Word and Flag is written to it.
class Writer : public Builder {
public:
    using Code = std::function<void()>;

    explicit Writer(const Kernel& source);
    ~Writer() { recording::builder = outer; }
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;

    // With its operands renamed. What is written next gets its place.
    Instruction take(Ref position);
    Ref copy(Ref position) { return renamed[position] = add(take(position)); }
    Emitted operator[](Ref position) const { return {renamed[position]}; }

    Word word(Word position) { return Emitted{data(Type::Whole, position.ref)}; }
    Real number(Word position) { return Emitted{data(Type::Real, position.ref)}; }
    Word setting(Setting which) { return word(static_cast<size_t>(which)); }

    Ref variable(Emitted first) { return emit(Op::Variable, first.ref); }
    Emitted get(Ref variable) { return {emit(Op::Get, variable)}; }
    void set(Ref variable, Emitted value) { emit(Op::Set, variable, value.ref); }
    Real load(Ref array, Word index) { return Emitted{emit(Op::Load, array, index.ref)}; }
    void store(Ref array, Word index, Real value) { emit(Op::Store, array, index.ref, value.ref); }
    void output(Word column, Real value) { emit(Op::Output, column.ref, value.ref); }
    Flag less(Word a, Word b) { return Emitted{emit(Op::Less, a.ref, b.ref)}; }

    // A value of any type as a Real, which is all that arrays and rows hold, and back.
    Real asCell(Emitted value);
    Emitted fromCell(Real cell, Type type);

    void when(Flag condition, const Code& body);
    void countTo(Word end, const std::function<void(Word)>& body);

    const Kernel& source;
    std::vector<Ref> renamed;

private:
    Builder* outer;
};

// Follows an Array with a Variable that holds one more than the highest index stored to. Call it after
// copying each instruction.
class ArrayLengths {
public:
    void follow(Writer& out, Ref position);
    Ref variableOf(Ref array) const { return variables.at(array); }

private:
    std::map<Ref, Ref> variables;
};

} // namespace pyre::ir::derivative
