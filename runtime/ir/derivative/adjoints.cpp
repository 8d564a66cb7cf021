#include "runtime/ir/derivative/adjoints.h"

#include <algorithm>
#include <utility>

namespace pyre::ir::derivative {

Adjoints::Adjoints(const Kernel& kernel, const Regions& regions)
    : code(kernel.code), regions(regions), variables(code.size(), kNoRef), plain(code.size(), kNoRef),
      mayHoldSome(code.size()) {
    uint32_t stretch = 0;
    for (Ref position = 0; position < code.size(); ++position) {
        const Op op = code[position].op;
        stretch += op >= Op::Block && op <= Op::End;
        stretches.push_back(stretch);
        if (op == Op::Set)
            sets[code[position].a].push_back(position);
    }
}

void Adjoints::declare(Ref loop) {
    for (const Ref value : wanted[loop]) {
        variables[value] = out->variable(Real(0.0));
        mayHoldSome[value] = false;
    }
}

Ref Adjoints::variableFor(Ref value) {
    if (wanted[regions.loops[value]].insert(value).second)
        variables[value] = out->variable(Real(0.0)); // only in the code that is thrown away
    return variables[value];
}

bool Adjoints::variableStillHolds(Ref get, Ref user) const {
    const auto found = sets.find(code[get].a);
    if (found == sets.end())
        return true;
    const Ref loop = regions.outermostLoop(user, get);
    const auto next = std::ranges::lower_bound(found->second, get);
    return next == found->second.end() || *next >= (loop == kNoRef ? user : regions.ends[loop]);
}

void Adjoints::add(Ref value, Ref user, Real amount) {
    if (code[value].op == Op::Get && variableStillHolds(value, user))
        value = code[value].a;
    if (code[value].op != Op::Variable && stretches[value] == stretches[user]) {
        plain[value] = plain[value] == kNoRef ? amount.ref : (Real(Emitted{plain[value]}) + amount).ref;
        return;
    }
    const Ref variable = variableFor(value);
    out->set(variable, mayHoldSome[value] ? Real(out->get(variable)) + amount : amount);
    mayHoldSome[value] = true;
    addedTo.push_back(value);
}

std::optional<Real> Adjoints::take(Ref value) {
    std::optional<Real> sum;
    if (plain[value] != kNoRef)
        sum = Emitted{std::exchange(plain[value], kNoRef)};
    if (!mayHoldSome[value])
        return sum;
    const Ref variable = variableFor(value);
    const Real held = out->get(variable);
    out->set(variable, Real(0.0));
    mayHoldSome[value] = false;
    return sum ? *sum + held : held;
}

void Adjoints::inRegion(const Writer::Code& body, Ref loop) {
    const std::vector<bool> before = mayHoldSome;
    const size_t additions = addedTo.size();
    if (loop != kNoRef) // an earlier round may have added to any
        std::fill_n(mayHoldSome.begin(), loop, true);
    body();
    mayHoldSome = before;
    for (size_t i = additions; i < addedTo.size(); ++i)
        mayHoldSome[addedTo[i]] = true;
}

} // namespace pyre::ir::derivative
