#include "compiler/native/analysis/vector_loop.h"

#include <algorithm>
#include <cmath>

namespace ash {

namespace {

using Kind = Term::Kind;
using Role = VectorLoop::Carried::Role;

// Each is tested whenever the loop starts.
constexpr size_t kMostHazards = 300;

class Vectoriser {
public:
    explicit Vectoriser(LoopBody body) : loop{std::move(body)} {}

    std::optional<VectorLoop> run() {
        if (!findCarried())
            return std::nullopt;
        findStrides();
        if (!isCounted() || !findDirection() || !hasWholeRemainders() || !keepsResultsApart() ||
            !findHazards() || !gains())
            return std::nullopt;
        return std::move(loop);
    }

private:
    // A term as another one plus a small whole number.
    std::pair<TermId, int> split(TermId id) const {
        const Term& term = loop.terms[id];
        const double added = loop.constantOf(term.operands[1]).value_or(NAN);
        if ((term.kind != Kind::Add && term.kind != Kind::Subtract) || added != std::floor(added) ||
            std::abs(added) > kLargestStep)
            return {id, 0};
        const auto [base, offset] = split(term.operands[0]);
        return {base, offset + static_cast<int>(term.kind == Kind::Add ? added : -added)};
    }

    // The operand that is not `known`, if the other one is.
    static std::optional<TermId> partnerOf(TermId known, TermId a, TermId b) {
        return a == known ? std::optional(b) : b == known ? std::optional(a) : std::nullopt;
    }

    std::optional<VectorLoop::Carried> recognise(uint32_t variable, TermId update, TermId guard) {
        const TermId before = loop.variables[variable].before;
        if (const auto [base, step] = split(update);
            base == before && step != 0 && std::abs(step) <= kLargestStep) {
            return {{variable, guard == kAlways ? Role::Counter : Role::Count, step, kAlways, guard}};
        }
        const Term term = loop.terms[update];
        const auto [a, b, c] = term.operands;
        if (term.kind == Kind::Select)
            return recogniseChoice(variable, term, guard);
        const std::optional<TermId> other = partnerOf(before, a, b);
        if (!other)
            return std::nullopt;
        if (term.kind == Kind::Min || term.kind == Kind::Max)
            return {{variable, term.kind == Kind::Min ? Role::Min : Role::Max, 0, *other, guard}};
        if (term.kind != Kind::Add && (term.kind != Kind::Subtract || a != before))
            return std::nullopt;
        for (LoopBody::Check& check : loop.checks)
            check.term = check.term == update ? *other : check.term;
        return {{variable, Role::Sum, 0, term.kind == Kind::Add ? *other : loop.add(Kind::Negate, b), guard}};
    }

    std::optional<VectorLoop::Carried> recogniseChoice(uint32_t variable, const Term& choice, TermId guard) {
        const auto [condition, whenTrue, whenFalse] = choice.operands;
        const TermId before = loop.variables[variable].before;
        const std::optional<TermId> other = partnerOf(before, whenTrue, whenFalse);
        if (!other)
            return std::nullopt;
        const Term test = loop.terms[condition];
        if ((test.kind == Kind::Less || test.kind == Kind::AtMost) &&
            partnerOf(before, test.operands[0], test.operands[1]) == other)
            return {{variable, whenTrue == test.operands[0] ? Role::Min : Role::Max, 0, *other, guard, true}};
        return recognise(variable, *other,
                         loop.both(guard, whenFalse == before ? condition : loop.negation(condition)));
    }

    bool findCarried() {
        for (uint32_t i = 0; i < loop.variables.size(); ++i) {
            const LoopBody::Variable variable = loop.variables[i];
            if (!loop.terms[variable.before].varies)
                continue;
            const std::optional<VectorLoop::Carried> carried = recognise(i, variable.after, kAlways);
            if (!carried)
                return false;
            loop.carried.push_back(*carried);
            // Its start is checked, and then it stays a number.
            std::erase_if(loop.checks, [&](const LoopBody::Check& check) {
                return carried->step != 0 ? split(check.term).first == variable.before
                                          : check.term == variable.before;
            });
        }
        return true;
    }

    void findStrides() {
        std::vector<int>& strides = loop.strides;
        strides.resize(loop.terms.size());
        for (const VectorLoop::Carried& carried : loop.carried)
            if (carried.role == Role::Counter)
                strides[loop.variables[carried.variable].before] = carried.step;
        for (TermId id = 0; id < loop.terms.size(); ++id) {
            const Term& term = loop.terms[id];
            const auto [a, b, c] = term.operands;
            if ((term.kind == Kind::Add || term.kind == Kind::Subtract) && !(varies(a) && varies(b)))
                strides[id] = strides[a] + (term.kind == Kind::Add ? strides[b] : -strides[b]);
        }
    }

    bool varies(TermId term) const { return loop.terms[term].varies; }

    // Each round brings one side of the test nearer to the other by 1.
    bool isCounted() const {
        const auto [left, right, none] = loop.terms[loop.test].operands;
        if (varies(left) && varies(right))
            return false;
        const double bound = loop.constantOf(right).value_or(NAN);
        const bool isShort = bound > 0 && bound < kFewestVectorRounds;
        return loop.strides[left] - loop.strides[right] == 1 && !isShort;
    }

    bool findDirection() {
        std::vector<int> strides;
        for (const LoopBody::Store& store : loop.stores)
            strides.push_back(varies(store.array) ? 0 : loop.strides[store.index]);
        for (const Term& term : loop.terms)
            if (strides.empty() && term.kind == Kind::Element &&
                std::abs(loop.strides[term.operands[1]]) == 1)
                strides.push_back(loop.strides[term.operands[1]]);
        loop.direction = strides.empty() ? 0 : strides[0];
        return std::abs(loop.direction) == 1 &&
               std::ranges::all_of(strides, [&](int stride) { return stride == loop.direction; });
    }

    // Only for whole numbers does a division give the remainder exactly.
    bool hasWholeRemainders() const {
        return std::ranges::none_of(loop.terms, [&](const Term& term) {
            return term.kind == Kind::Remainder && term.varies &&
                   (loop.strides[term.operands[0]] == 0 || varies(term.operands[1]));
        });
    }

    // No round knows a sum or an extreme so far, so nothing else may depend on one.
    bool keepsResultsApart() const {
        std::vector<bool> depends(loop.terms.size());
        for (const VectorLoop::Carried& carried : loop.carried)
            depends[loop.variables[carried.variable].before] = carried.role != Role::Counter;
        for (TermId id = 0; id < loop.terms.size(); ++id) {
            for (const TermId operand : loop.terms[id].operands)
                depends[id] = depends[id] || depends[operand];
            if (depends[id] && loop.terms[id].kind == Kind::Element)
                return false;
        }
        const auto either = [&](TermId a, TermId b) { return depends[a] || depends[b]; };
        return std::ranges::none_of(loop.stores, [&](const auto& s) { return either(s.value, s.guard); }) &&
               std::ranges::none_of(loop.checks, [&](const auto& c) { return either(c.term, c.guard); }) &&
               std::ranges::none_of(loop.carried, [&](const auto& c) { return either(c.term, c.guard); });
    }

    // False if it is sure to occur.
    bool addHazard(const VectorLoop::Hazard& hazard) {
        const auto [storeBase, storeOffset] = split(hazard.store.index);
        const auto [otherBase, otherOffset] = split(hazard.other.index);
        if (hazard.store.array == hazard.other.array && storeBase == otherBase) {
            const int ahead = (storeOffset - otherOffset) * loop.direction;
            // A read of what the same expression has stored takes the value from that store.
            return hazard.store == hazard.other || ahead < hazard.least || ahead >= kMostLanes;
        }
        if (std::ranges::count(loop.hazards, hazard) == 0)
            loop.hazards.push_back(hazard);
        return loop.hazards.size() <= kMostHazards;
    }

    bool findHazards() {
        for (size_t i = 0; i < loop.stores.size(); ++i) {
            const VectorLoop::Stream store{loop.stores[i].array, loop.stores[i].index};
            for (const Term& load : loop.terms) {
                const VectorLoop::Stream loaded{load.operands[0], load.operands[1]};
                if (loop.isGather(load) && loaded.array == store.array)
                    return false;
                if (loop.isStream(load) && !addHazard({store, loaded, i < load.storesBefore ? 0 : 1}))
                    return false;
            }
            for (const LoopBody::Store& earlier : std::span(loop.stores).first(i))
                if (!addHazard({store, {earlier.array, earlier.index}, 1}))
                    return false;
        }
        return true;
    }

    // A sum in order takes as long as in scalar code, so there must be more to do.
    bool gains() const {
        const auto has = [&](Role role) {
            return std::ranges::count(loop.carried, role, &VectorLoop::Carried::role) > 0;
        };
        return !loop.stores.empty() ||
               (!has(Role::Sum) && (has(Role::Count) || has(Role::Min) || has(Role::Max)));
    }

    VectorLoop loop;
};

} // namespace

void VectorLoop::widen(std::vector<Fact>& facts) const {
    for (const Carried& each : carried) {
        const int home = variables[each.variable].home;
        if (home != kNoRegister && facts[home].types != kCursor)
            facts[home] = facts[home].widenedBy(
                each.step != 0 ? Fact::whole(Fact::kCounterBits, each.step > 0) : Fact{kNumbers});
    }
}

std::optional<VectorLoop> vectorise(const ProgramAnalysis& analysis, const AnalysedFunction& function,
                                    const Loop& loop) {
    std::optional<LoopBody> body = describeRound(analysis, function, loop);
    return body ? Vectoriser(std::move(*body)).run() : std::nullopt;
}

} // namespace ash
