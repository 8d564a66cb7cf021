// Arithmetic, branches and loops of the IR, written as C++ expressions. Nothing here changes the State.
#pragma once

#include "compiler/kernel/context.h"

#include <concepts>
#include <functional>

namespace ash::kernel {

struct Term;

// A Ref is none, since it would pass for a number.
template <typename T>
concept TermOrLiteral = std::same_as<T, Term> || std::same_as<T, int> || std::same_as<T, double>;

// A Real, Whole or Truth. A literal beside it takes its type. `&` and `|` always compute both sides.
struct Term {
    Context* cx = nullptr;
    Ref ref = kNoRef;

    Term() = default;
    Term(Context& cx, Ref ref) : cx(&cx), ref(ref) {}

    Term like(Term other) const { return other; }
    Term like(double literal) const;
    Term apply(Op op) const { return {*cx, cx->emit(op, ref)}; }
    Term apply(Op op, Term other) const { return {*cx, cx->emit(op, ref, other.ref)}; }
    std::optional<uint64_t> known() const { return cx->draft.bitsOf(ref); }

    Term operator+(TermOrLiteral auto b) const { return apply(Op::Add, like(b)); }
    Term operator-(TermOrLiteral auto b) const { return apply(Op::Subtract, like(b)); }
    Term operator*(TermOrLiteral auto b) const { return apply(Op::Multiply, like(b)); }
    Term operator/(TermOrLiteral auto b) const { return apply(Op::Divide, like(b)); }
    Term operator&(TermOrLiteral auto b) const { return apply(Op::And, like(b)); }
    Term operator|(TermOrLiteral auto b) const { return apply(Op::Or, like(b)); }
    Term operator>>(int bits) const { return apply(Op::ShiftRight, like(bits)); }
    Term operator==(TermOrLiteral auto b) const { return apply(Op::Equal, like(b)); }
    Term operator!=(TermOrLiteral auto b) const { return apply(Op::NotEqual, like(b)); }
    Term operator<(TermOrLiteral auto b) const { return apply(Op::Less, like(b)); }
    Term operator<=(TermOrLiteral auto b) const { return apply(Op::AtMost, like(b)); }
    Term operator>(TermOrLiteral auto b) const { return like(b).apply(Op::Less, *this); }
    Term operator>=(TermOrLiteral auto b) const { return like(b).apply(Op::AtMost, *this); }
    Term operator!() const { return apply(Op::Not); }
    Term operator-() const { return apply(Op::Negate); }
};

inline Term realTerm(Context& cx, double value) {
    return {cx, cx.real(value)};
}

inline Term wholeTerm(Context& cx, uint64_t value) {
    return {cx, cx.whole(value)};
}

inline Term truthTerm(Context& cx, bool value) {
    return {cx, cx.draft.truth(value)};
}

inline Term toReal(Term whole) {
    return whole.apply(Op::ToReal);
}

inline Term toWhole(Term real) {
    return real.apply(Op::ToWhole);
}

inline Term magnitude(Term real) {
    return real.apply(Op::Abs);
}

Term select(Term condition, Term ifTrue, Term ifFalse);
Term smaller(Term a, Term b);
Term larger(Term a, Term b);
Term multiplyAdd(Term a, Term b, Term c);
Term isFinite(Term real);

// Ordinary calls raise unless the condition holds.
void require(Term condition);

// A rare case that the kernel leaves out, though the host would go on with the code that follows.
struct RareCase {
    const char* what;
    const char* advice;
};

void handOverUnless(Term condition, const RareCase& reason);

// A Variable of the IR.
struct Var {
    Term variable;

    explicit Var(Term first) : variable(first.apply(Op::Variable)) {}
    Var(Context& cx, Ref declared) : variable(cx, declared) {}

    Term get() const { return variable.apply(Op::Get); }
    void set(TermOrLiteral auto value) const { variable.apply(Op::Set, variable.like(value)); }
    void add(TermOrLiteral auto value) const { set(get() + value); }
};

// An Array of the IR, from some offset on.
struct Cells {
    Ref array = kNoRef;
    Term offset{};

    Cells from(Term index) const { return {array, offset.cx ? offset + index : index}; }

    Term load(Term index) const;
    void store(Term index, Term real) const;
    Term loadWhole(Term index) const { return load(index).apply(Op::BitsOf); }
    void storeWhole(Term index, Term whole) const { store(index, whole.apply(Op::FromBits)); }
};

// Room for a builtin's work. It is used again when that code is next reached.
Cells newScratch(Term count);

using Code = std::function<void()>;

void when(Term condition, const Code& body, const Code& otherwise = {});

// For code that few samples need at a time, which vector code then writes only once.
void whenSeldom(Term condition, const Code& body);

// As select(), but computes only the one that is chosen.
Term either(Term condition, const std::function<Term()>& ifTrue, const std::function<Term()>& ifFalse);

void loopWhile(Context& cx, const std::function<Term()>& condition, const Code& body);

// A loop whose counter goes from `first` through `next` for as long as `goesOn` holds. The counter lives only
// within the loop, so it stays the same for all samples that have not left.
void loopOver(Term first, const std::function<Term(Term)>& goesOn, const std::function<Term(Term)>& next,
              const std::function<void(Term)>& body);

void loopUp(Term first, Term end, const std::function<void(Term)>& body);

// Likewise, but unrolled if it has very few rounds, so that such loops can be nested.
void countUp(Term first, Term end, const std::function<void(Term)>& body);
void countTo(Term end, const std::function<void(Term)>& body);

} // namespace ash::kernel
