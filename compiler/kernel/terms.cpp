#include "compiler/kernel/terms.h"

#include "compiler/kernel/numbers.h"

namespace ash::kernel {

namespace {

constexpr uint64_t kMostUnrolledRounds = 4;

// Writes code that some samples skip, and then goes on after it.
void writeAside(Context& cx, const Code& write) {
    Region* const outside = cx.draft.here;
    const bool wasReachable = cx.reachable;
    write();
    cx.draft.here = outside;
    cx.reachable = wasReachable;
}

} // namespace

Term Term::like(double literal) const {
    return cx->draft.typeOf(ref) == ir::Type::Real
               ? realTerm(*cx, literal)
               : wholeTerm(*cx, static_cast<uint64_t>(static_cast<int64_t>(literal)));
}

Term select(Term condition, Term ifTrue, Term ifFalse) {
    return {*condition.cx, condition.cx->emit(Op::Select, condition.ref, ifTrue.ref, ifFalse.ref)};
}

Term smaller(Term a, Term b) {
    return select(b < a, b, a);
}

Term larger(Term a, Term b) {
    return select(a < b, b, a);
}

Term multiplyAdd(Term a, Term b, Term c) {
    return {*a.cx, a.cx->emit(Op::Fma, a.ref, b.ref, c.ref)};
}

Term isFinite(Term real) {
    return magnitude(real) < std::numeric_limits<double>::infinity();
}

void require(Term condition) {
    condition.cx->require(condition.ref);
}

void handOverUnless(Term condition, const RareCase& reason) {
    Context& cx = *condition.cx;
    if (condition.known() == 1)
        return;
    writeAside(cx, [&] {
        cx.draft.fork((!condition).ref);
        cx.handOver({reason.what, reason.advice, cx.file, cx.span, true});
    });
}

Term Cells::load(Term index) const {
    return {*index.cx, index.cx->emit(Op::Load, array, from(index).offset.ref)};
}

void Cells::store(Term index, Term real) const {
    index.cx->emit(Op::Store, array, from(index).offset.ref, real.ref);
}

Cells newScratch(Term count) {
    return {newBuffer(*count.cx, count.ref).storage};
}

void when(Term condition, const Code& body, const Code& otherwise) {
    Context& cx = *condition.cx;
    if (const std::optional<uint64_t> known = condition.known()) {
        if (const Code& taken = *known != 0 ? body : otherwise)
            taken();
        return;
    }
    Region* other = nullptr;
    writeAside(cx, [&] {
        other = cx.draft.fork(condition.ref);
        body();
    });
    if (otherwise)
        writeAside(cx, [&] {
            cx.draft.here = other;
            otherwise();
        });
}

void whenSeldom(Term condition, const Code& body) {
    writeAside(*condition.cx, [&] {
        condition.cx->draft.fork(condition.ref, true);
        body();
    });
}

Term either(Term condition, const std::function<Term()>& ifTrue, const std::function<Term()>& ifFalse) {
    Context& cx = *condition.cx;
    if (const std::optional<uint64_t> known = condition.known())
        return *known != 0 ? ifTrue() : ifFalse();
    std::array<std::pair<Region*, Term>, 2> ends;
    const auto compute = [&](size_t branch, const std::function<Term()>& value) {
        ends[branch].second = value();
        ends[branch].first = cx.draft.here;
    };
    when(condition, [&] { compute(0, ifTrue); }, [&] { compute(1, ifFalse); });
    const Var result(cx, cx.draft.declareBeforeLast(cx.draft.typeOf(ends[0].second.ref)));
    for (const std::pair<Region*, Term>& end : ends)
        writeAside(cx, [&] {
            cx.draft.here = end.first;
            result.set(end.second);
        });
    return result.get();
}

void loopWhile(Context& cx, const std::function<Term()>& condition, const Code& body) {
    repeatWhile(cx, [&] { return condition().ref; }, body);
}

void loopOver(Term first, const std::function<Term(Term)>& goesOn, const std::function<Term(Term)>& next,
              const std::function<void(Term)>& body) {
    Context& cx = *first.cx;
    writeAside(cx, [&] {
        const Ref scope = cx.draft.enter(Op::Block)->owner;
        const Var counter(first);
        Region* const loop = cx.draft.enter(Op::Loop);
        const Term index = counter.get();
        cx.draft.fork((!goesOn(index)).ref);
        cx.emit(Op::Break, scope);
        cx.draft.here = loop;
        body(index);
        counter.set(next(index));
    });
}

void loopUp(Term first, Term end, const std::function<void(Term)>& body) {
    loopOver(first, [&](Term i) { return i < end; }, [](Term i) { return i + 1; }, body);
}

void countUp(Term first, Term end, const std::function<void(Term)>& body) {
    const auto [from, to] = std::pair(first.known(), end.known());
    if (!from || !to || *to > *from + kMostUnrolledRounds)
        return loopUp(first, end, body);
    for (uint64_t i = *from; i < *to; ++i)
        body(wholeTerm(*first.cx, i));
}

void countTo(Term end, const std::function<void(Term)>& body) {
    countUp(end.like(0), end, body);
}

} // namespace ash::kernel
