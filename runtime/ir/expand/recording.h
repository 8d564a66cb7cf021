// The number types on which the templates of runtime/math/generic write kernel IR instead of computing. They
// have the vocabulary of generic/number.h. What is constant folds, and so does a branch on it.
#pragma once

#include "runtime/ir/builder.h"

#include <array>
#include <concepts>
#include <optional>
#include <tuple>

namespace pyre::ir::recording {

// Where this thread's operations go.
inline thread_local Builder* builder = nullptr;

struct Emitted {
    Ref ref;

    std::optional<uint64_t> known() const {
        return builder->isConstant(ref) ? std::optional(builder->at(ref).bits) : std::nullopt;
    }
};

template <typename... Operands>
Emitted emit(Op op, Operands... operands) {
    return {builder->emit(op, operands.ref...)};
}

struct Flag : Emitted {
    Flag(Emitted value) : Emitted(value) {}
    Flag(std::same_as<bool> auto value) : Emitted{builder->truth(value)} {}

    friend Flag operator!(Flag a) { return emit(Op::Not, a); }
    friend Flag operator&&(Flag a, Flag b) {
        return a.known() == 0 || b.known() == 1 ? a : a.known() || b.known() ? b : Flag(emit(Op::And, a, b));
    }
    friend Flag operator||(Flag a, Flag b) {
        return a.known() == 1 || b.known() == 0 ? a : a.known() || b.known() ? b : Flag(emit(Op::Or, a, b));
    }
};

struct Word : Emitted {
    Word() : Word(0) {}
    Word(Emitted value) : Emitted(value) {}
    Word(std::integral auto value) : Emitted{builder->whole(static_cast<int64_t>(value))} {}

    friend Word operator+(Word a, Word b) { return b.known() == 0 ? a : Word(emit(Op::Add, a, b)); }
    friend Word operator-(Word a, Word b) { return emit(Op::Subtract, a, b); }
    friend Word operator*(Word a, Word b) { return b.known() == 0 ? b : Word(emit(Op::Multiply, a, b)); }
    friend Word operator&(Word a, Word b) { return emit(Op::And, a, b); }
    friend Word operator|(Word a, Word b) { return b.known() == 0 ? a : Word(emit(Op::Or, a, b)); }
    friend Word operator^(Word a, Word b) { return emit(Op::Xor, a, b); }
    friend Word operator<<(Word a, Word b) { return emit(Op::ShiftLeft, a, b); }
    friend Word operator>>(Word a, Word b) { return emit(Op::ShiftRightUnsigned, a, b); }
    friend Flag operator==(Word a, Word b) { return emit(Op::Equal, a, b); }
    friend Flag operator!=(Word a, Word b) { return emit(Op::NotEqual, a, b); }
};

struct Real : Emitted {
    Real() : Real(0.0) {}
    Real(Emitted value) : Emitted(value) {}
    Real(double value) : Emitted{builder->real(value)} {}

    friend Real operator-(Real a) { return emit(Op::Negate, a); }
    friend Real operator+(Real a, Real b) { return emit(Op::Add, a, b); }
    friend Real operator-(Real a, Real b) { return emit(Op::Subtract, a, b); }
    friend Real operator*(Real a, Real b) { return emit(Op::Multiply, a, b); }
    friend Real operator/(Real a, Real b) { return emit(Op::Divide, a, b); }
    friend Flag operator==(Real a, Real b) { return emit(Op::Equal, a, b); }
    friend Flag operator!=(Real a, Real b) { return emit(Op::NotEqual, a, b); }
    friend Flag operator<(Real a, Real b) { return emit(Op::Less, a, b); }
    friend Flag operator<=(Real a, Real b) { return emit(Op::AtMost, a, b); }
    friend Flag operator>(Real a, Real b) { return b < a; }
    friend Flag operator>=(Real a, Real b) { return b <= a; }

    friend Real fma(Real a, Real b, Real c) { return emit(Op::Fma, a, b, c); }
    friend Real abs(Real a) { return emit(Op::Abs, a); }
    friend Real sqrt(Real a) { return emit(Op::Sqrt, a); }
    friend Real floor(Real a) { return emit(Op::Floor, a); }
    friend Real trunc(Real a) { return emit(Op::Trunc, a); }
    friend Word bitsOf(Real a) { return emit(Op::BitsOf, a); }
    friend Word toWord(Real a) { return emit(Op::ToWhole, a); }
};

inline Real fromBits(Word bits) {
    return emit(Op::FromBits, bits);
}

inline Real toReal(Word word) {
    return emit(Op::ToReal, word);
}

template <typename T>
T select(Flag condition, T yes, T no) {
    return emit(Op::Select, condition, yes, no);
}

template <size_t kCount>
Word lookUp(const std::array<uint64_t, kCount>& table, Word index) {
    return Emitted{builder->table(Type::Whole, {table.begin(), table.end()}, index.ref)};
}

inline Word lookUp(const std::vector<uint64_t>& table, Word index) {
    return Emitted{builder->table(Type::Whole, table, index.ref)};
}

inline std::pair<Word, Word> philoxPair(Word first, Word second, Word key) {
    const Word low = emit(Op::Philox, first, second, key);
    return {low, emit(Op::PhiloxHigh, low)};
}

// Takes C++ variables across the edge of a region, through variables of the kernel.
template <typename... Values>
class Carried {
public:
    explicit Carried(const std::tuple<Values&...>& tied)
        : values(std::apply([](auto&... value) { return List<Emitted*>{&value...}; }, tied)) {
        for (size_t i = 0; i < values.size(); ++i)
            variables[i] = emit(Op::Variable, *values[i]);
    }

    void save() const {
        for (size_t i = 0; i < values.size(); ++i)
            emit(Op::Set, variables[i], *values[i]);
    }

    void restore() const {
        for (size_t i = 0; i < values.size(); ++i)
            *values[i] = emit(Op::Get, variables[i]);
    }

private:
    template <typename T>
    using List = std::array<T, sizeof...(Values)>;

    List<Emitted*> values;
    List<Emitted> variables{};
};

template <typename... Values, typename Body>
void when(Flag condition, const std::tuple<Values&...>& changed, const Body& body, uint64_t hint = 0) {
    if (const auto known = condition.known()) {
        if (*known != 0)
            body();
        return;
    }
    const Carried carried(changed);
    builder->add({.op = Op::If, .a = condition.ref, .bits = hint});
    body();
    carried.save();
    emit(Op::End);
    carried.restore();
}

template <typename... Values, typename Body>
void seldom(Flag condition, const std::tuple<Values&...>& changed, const Body& body) {
    when(condition, changed, body, kSeldom);
}

template <typename... Values, typename Body>
void repeatWhile(Flag entered, const std::tuple<Values&...>& changed, const Body& body) {
    if (entered.known() == 0)
        return;
    const Carried carried(changed);
    if (!entered.known())
        emit(Op::If, entered);
    const Emitted loop = emit(Op::Loop);
    carried.restore();
    const Flag again = body();
    carried.save();
    emit(Op::If, !again);
    emit(Op::Break, loop);
    emit(Op::End);
    emit(Op::End);
    if (!entered.known())
        emit(Op::End);
    carried.restore();
}

} // namespace pyre::ir::recording
