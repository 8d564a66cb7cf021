// Shorthand over ir::Builder, for kernels that are written by hand.
#pragma once

#include "runtime/ir/builder.h"

namespace pyre {

class KernelWriter : public ir::Builder {
public:
    using Op = ir::Op;
    using Ref = ir::Ref;
    using Builder::Builder;

    Ref sample() { return emit(Op::Sample); }
    Ref input(int64_t column) { return emit(Op::Input, whole(column)); }
    Ref plus(Ref a, Ref b) { return emit(Op::Add, a, b); }
    Ref times(Ref a, Ref b) { return emit(Op::Multiply, a, b); }
    Ref less(Ref a, Ref b) { return emit(Op::Less, a, b); }
    Ref masked(Ref a, int64_t mask) { return emit(Op::And, a, whole(mask)); }
    Ref toReal(Ref a) { return emit(Op::ToReal, a); }
    Ref variable(Ref start) { return emit(Op::Variable, start); }
    Ref get(Ref variable) { return emit(Op::Get, variable); }
    void set(Ref variable, Ref value) { emit(Op::Set, variable, value); }

    // Where the device may choose the answer, the operand is replaced by zero.
    Ref toWhole(Ref a) { return emit(Op::ToWhole, zeroUnless(less(emit(Op::Abs, a), real(0x1p63)), a)); }
    Ref bitsOf(Ref a) { return emit(Op::BitsOf, zeroUnless(emit(Op::Equal, a, a), a)); }

    // Writes a value of any type, with all its bits, to the next numbers of the output row.
    void output(Ref value) {
        if (at(value).type == ir::Type::Whole) {
            output(toReal(masked(value, UINT32_MAX)));
            output(toReal(emit(Op::ShiftRight, value, whole(32))));
        } else if (at(value).type == ir::Type::Truth) {
            output(zeroUnless(value, real(1)));
        } else {
            const Ref column = whole(outputs++);
            emit(Op::Output, column, value);
        }
    }

    template <typename Body>
    void when(Ref condition, Body body) {
        emit(Op::If, condition);
        body();
        emit(Op::End);
    }

    void breakIf(Ref condition, Ref region) {
        when(condition, [&] { emit(Op::Break, region); });
    }

    // Calls `body(round, loop)` to write a loop of so many rounds.
    template <typename Body>
    void repeat(Ref rounds, Body body) {
        const Ref counter = variable(whole(0));
        const Ref loop = emit(Op::Loop);
        const Ref round = get(counter);
        breakIf(emit(Op::AtMost, rounds, round), loop);
        set(counter, plus(round, whole(1)));
        body(round, loop);
        emit(Op::End);
    }

    int64_t outputs = 0;

private:
    Ref zeroUnless(Ref condition, Ref a) { return emit(Op::Select, condition, a, real(0)); }
};

} // namespace pyre
