// setp, testp and selp.
#include "tests/simulated_cuda/ptx/reals.h"
#include "tests/simulated_cuda/ptx/statement.h"

#include <cmath>

namespace sim::ptx {
namespace {

// A comparison is the set of outcomes for which it holds.
enum Outcome : unsigned { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

constexpr std::pair<std::string_view, unsigned> kOrdered[] = {{"eq", Equal},   {"ne", Less | Greater},
                                                              {"lt", Less},    {"le", Less | Equal},
                                                              {"gt", Greater}, {"ge", Greater | Equal}};

unsigned takeOutcomes(Statement& statement, Type type) {
    for (const auto& [name, outcomes] : kOrdered) {
        if (statement.take(name))
            return outcomes;
        if (type.kind == Type::Float && statement.take(std::string(name) + "u"))
            return outcomes | Unordered;
    }
    if (type.kind == Type::Float) {
        if (statement.take("num"))
            return Less | Equal | Greater;
        if (statement.take("nan"))
            return Unordered;
    } else if (type.kind == Type::Unsigned) {
        if (const std::string_view name = statement.takeAny({"lo", "ls", "hi", "hs"}); !name.empty())
            return (name[0] == 'l' ? Less : Greater) | (name[1] == 's' ? unsigned{Equal} : 0);
    }
    refuse("the comparison is not simulated");
}

Outcome compare(Type type, uint64_t a, uint64_t b) {
    if (type.kind != Type::Float)
        return a == b ? Equal : type.less(a, b) ? Less : Greater;
    const double x = widened(a, type.bits);
    const double y = widened(b, type.bits);
    return x == y ? Equal : x < y ? Less : x > y ? Greater : Unordered;
}

Action decodeSetPredicate(Statement& statement) {
    const Type type = statement.takeType();
    const unsigned outcomes = takeOutcomes(statement, type);
    const std::string_view joint = statement.takeAny({"and", "or", "xor"});
    const Slot result = statement.result();
    const Slot opposite = statement.secondResult();
    const Slot a = statement.source(type);
    const Slot b = statement.source(type);
    const auto holds = [=](uint64_t x, uint64_t y) { return (compare(type, x, y) & outcomes) != 0; };
    if (joint.empty() && opposite == kNoSlot)
        return laneWise(result, holds, a, b);

    const bool negated = statement.takeNegation();
    const Slot c = joint.empty() ? statement.constant(0) : statement.source({Type::Predicate, 1});
    return [=](Warp& warp, Mask active) {
        forLanes(active, [&](unsigned lane) {
            const bool other = (warp[c][lane] != 0) != negated;
            const auto join = [&](bool own) {
                return joint == "and" ? own && other : joint == "or" ? own || other : own != other;
            };
            const bool own = holds(warp[a][lane], warp[b][lane]);
            warp[result][lane] = join(own);
            if (opposite != kNoSlot)
                warp[opposite][lane] = join(!own);
        });
    };
}

Action decodeTest(Statement& statement) {
    const Type type = statement.takeType();
    const std::string_view property =
        statement.takeAny({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    if (property.empty())
        refuse("the property is missing");
    const auto has = [=](uint64_t bits) {
        const int kind =
            type.bits == 64 ? std::fpclassify(realOf<double>(bits)) : std::fpclassify(realOf<float>(bits));
        switch (kind) {
        case FP_NAN: return property == "notanumber";
        case FP_INFINITE: return property == "infinite" || property == "number";
        default: // PTX counts zero as normal
            return property == "finite" || property == "number" ||
                   property == (kind == FP_SUBNORMAL ? "subnormal" : "normal");
        }
    };
    const Slot result = statement.result();
    return laneWise(result, has, statement.source(type));
}

Action decodeSelect(Statement& statement) {
    const Type type = statement.takeType();
    const Slot result = statement.result();
    const Slot a = statement.source(type);
    const Slot b = statement.source(type);
    const auto select = [](uint64_t x, uint64_t y, uint64_t first) { return first ? x : y; };
    return laneWise(result, select, a, b, statement.source({Type::Predicate, 1}));
}

} // namespace

Action decodeComparison(Statement& statement) {
    if (statement.is("setp"))
        return decodeSetPredicate(statement);
    if (statement.is("testp"))
        return decodeTest(statement);
    if (statement.is("selp"))
        return decodeSelect(statement);
    return {};
}

} // namespace sim::ptx
