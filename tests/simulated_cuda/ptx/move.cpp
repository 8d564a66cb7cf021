// mov and cvt.
#include "tests/simulated_cuda/ptx/reals.h"
#include "tests/simulated_cuda/ptx/statement.h"

#include <algorithm>
#include <cmath>

namespace sim::ptx {
namespace {

Action decodeUnpack(Statement& statement, Type type) {
    const std::vector<Register> parts = statement.results();
    const Type part{Type::Bits, static_cast<unsigned>(type.bits / parts.size())};
    const Slot whole = statement.source(type);
    return [=](Warp& warp, Mask active) {
        forLanes(active, [&](unsigned lane) {
            for (size_t index = 0; index < parts.size(); ++index)
                warp[parts[index].slot][lane] = part.truncate(warp[whole][lane] >> index * part.bits);
        });
    };
}

Action decodePack(Statement& statement, Type type) {
    const Slot whole = statement.result();
    const std::vector<Slot> parts = statement.sources({});
    const Type part{Type::Bits, static_cast<unsigned>(type.bits / parts.size())};
    return [=](Warp& warp, Mask active) {
        forLanes(active, [&](unsigned lane) {
            uint64_t packed = 0;
            for (size_t index = 0; index < parts.size(); ++index)
                packed |= part.truncate(warp[parts[index]][lane]) << index * part.bits;
            warp[whole][lane] = packed;
        });
    };
}

using Rounding = double (*)(double);

Rounding takeRoundingToWhole(Statement& statement) {
    if (statement.take("rni"))
        return [](double x) { return std::nearbyint(x); };
    if (statement.take("rzi"))
        return [](double x) { return std::trunc(x); };
    if (statement.take("rmi"))
        return [](double x) { return std::floor(x); };
    if (statement.take("rpi"))
        return [](double x) { return std::ceil(x); };
    return nullptr;
}

// Out of range, it saturates. A NaN gives 0 between 32-bit types, and otherwise the top bit alone.
uint64_t toInteger(double whole, Type from, Type to) {
    const uint64_t top = uint64_t{1} << (to.bits - 1);
    if (std::isnan(whole))
        return from.bits < 64 && to.bits < 64 ? 0 : top;
    const double half = std::ldexp(1.0, static_cast<int>(to.bits) - 1);
    if (to.isSigned())
        return whole >= half ? top - 1 : static_cast<uint64_t>(static_cast<int64_t>(std::max(whole, -half)));
    return whole >= 2 * half ? ~uint64_t{0} : static_cast<uint64_t>(std::max(whole, 0.0));
}

template <typename Value>
uint64_t toReal(Value value, Type to) {
    return to.bits == 64 ? computed(static_cast<double>(value)) : computed(static_cast<float>(value));
}

Action decodeConversion(Statement& statement) {
    const Type to = statement.takeType();
    const Type from = statement.takeType();
    const Register result = statement.resultRegister();
    const Slot source = statement.source(from);
    // An integer narrower than its register is extended to fill it.
    const auto filled = [to, holder = result.type](uint64_t value) {
        return holder.truncate(to.extend(value));
    };

    if (from.kind != Type::Float && to.kind != Type::Float)
        return laneWise(result.slot, [=](uint64_t a) { return filled(from.extend(a)); }, source);
    if (from.kind != Type::Float) {
        statement.need("rn");
        const auto convert = [=](uint64_t a) {
            return from.isSigned() ? toReal(static_cast<int64_t>(from.extend(a)), to)
                                   : toReal(from.truncate(a), to);
        };
        return laneWise(result.slot, convert, source);
    }
    const Rounding round = takeRoundingToWhole(statement);
    if (to.kind != Type::Float && !round)
        refuse("it needs a rounding to a whole number");
    if (to.kind == Type::Float && to.bits < from.bits)
        statement.need("rn");
    const auto convert = [=](uint64_t a) {
        const double value = round ? round(widened(a, from.bits)) : widened(a, from.bits);
        return to.kind == Type::Float ? toReal(value, to) : filled(toInteger(value, from, to));
    };
    return laneWise(result.slot, convert, source);
}

} // namespace

Action decodeMove(Statement& statement) {
    if (statement.is("cvt"))
        return decodeConversion(statement);
    if (!statement.is("mov"))
        return {};
    const Type type = statement.takeType();
    if (statement.hasVectorOperand(0))
        return decodeUnpack(statement, type);
    if (statement.hasVectorOperand(1))
        return decodePack(statement, type);
    const Slot result = statement.result();
    return laneWise(result, [type](uint64_t a) { return type.truncate(a); }, statement.source(type));
}

} // namespace sim::ptx
