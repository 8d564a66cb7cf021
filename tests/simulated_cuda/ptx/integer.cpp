// Integer arithmetic, logic and bit fields. One closure serves every width and signedness.
#include "tests/simulated_cuda/fault.h"
#include "tests/simulated_cuda/ptx/statement.h"

#include <algorithm>
#include <tuple>

namespace sim::ptx {
namespace {

using Word = uint64_t;

constexpr Type kCount{Type::Unsigned, 32};

// Takes a result of type `out`, and then one source of each type in `in`.
template <typename Compute, typename... Types>
Action operation(Statement& statement, Type out, Compute compute, Types... in) {
    const Slot result = statement.result();
    const std::array<Slot, sizeof...(in)> sources{statement.source(in)...};
    const auto truncated = [=](auto... values) { return out.truncate(compute(values...)); };
    return std::apply([&](auto... slots) { return laneWise(result, truncated, slots...); }, sources);
}

Word lowBits(Word count) {
    return count >= 64 ? ~Word{0} : (Word{1} << count) - 1;
}

Word highProduct(Type type, Word a, Word b) {
    if (type.bits < 64)
        return type.extend(a) * type.extend(b) >> type.bits;
    if (type.isSigned())
        return static_cast<Word>(__int128{static_cast<int64_t>(a)} * static_cast<int64_t>(b) >> 64);
    return static_cast<Word>(static_cast<unsigned __int128>(a) * b >> 64);
}

Action decodeProduct(Statement& statement) {
    const std::string_view part = statement.takeAny({"lo", "hi", "wide"});
    const Type type = statement.takeType();
    if (part.empty() || (part == "wide" && type.bits == 64))
        refuse("it needs .lo, .hi or, below 64 bits, .wide");
    const Type out{type.kind, part == "wide" ? 2 * type.bits : type.bits};
    const auto product = [type, high = part == "hi"](Word a, Word b) {
        return high ? highProduct(type, a, b) : type.extend(a) * type.extend(b);
    };
    if (statement.is("mul"))
        return operation(statement, out, product, type, type);
    return operation(
        statement, out, [=](Word a, Word b, Word c) { return product(a, b) + c; }, type, type, out);
}

Action decodeDivision(Statement& statement) {
    const Type type = statement.takeType();
    const auto divide = [type, remainder = statement.is("rem")](Word a, Word b) {
        require(type.truncate(b) != 0, CUDA_ERROR_LAUNCH_FAILED, "a division by zero has no defined result");
        const auto widen = [&](Word value) {
            return type.isSigned() ? __int128{static_cast<int64_t>(type.extend(value))} : __int128{value};
        };
        return static_cast<Word>(remainder ? widen(a) % widen(b) : widen(a) / widen(b));
    };
    return operation(statement, type, divide, type, type);
}

// add.cc, addc, sub.cc and subc. The flag is a carry after an addition and a borrow after a subtraction.
Action decodeCarryChain(Statement& statement, bool setsFlag) {
    const bool subtracts = statement.is("sub") || statement.is("subc");
    const Slot flag = statement.carryFlag();
    const Slot carryIn = statement.is("addc") || statement.is("subc") ? flag : statement.constant(0);
    const Type type = statement.takeType();
    const Slot result = statement.result();
    const Slot a = statement.source(type);
    const Slot b = statement.source(type);
    return [=](Warp& warp, Mask active) {
        forLanes(active, [&](unsigned lane) {
            const __int128 change = __int128{warp[b][lane]} + warp[carryIn][lane];
            const __int128 exact = warp[a][lane] + (subtracts ? -change : change);
            warp[result][lane] = type.truncate(static_cast<Word>(exact));
            if (setsFlag)
                warp[flag][lane] = exact >> type.bits != 0;
        });
    };
}

Action decodeArithmetic(Statement& statement) {
    const auto binary = [&](auto compute) {
        const Type type = statement.takeType();
        return operation(statement, type, [=](Word a, Word b) { return compute(type, a, b); }, type, type);
    };
    const auto unary = [&](auto compute) {
        const Type type = statement.takeType();
        return operation(statement, type, [=](Word a) { return compute(type, a); }, type);
    };
    if (statement.is("add"))
        return binary([](Type, Word a, Word b) { return a + b; });
    if (statement.is("sub"))
        return binary([](Type, Word a, Word b) { return a - b; });
    if (statement.is("and"))
        return binary([](Type, Word a, Word b) { return a & b; });
    if (statement.is("or"))
        return binary([](Type, Word a, Word b) { return a | b; });
    if (statement.is("xor"))
        return binary([](Type, Word a, Word b) { return a ^ b; });
    if (statement.is("min"))
        return binary([](Type type, Word a, Word b) { return type.less(a, b) ? a : b; });
    if (statement.is("max"))
        return binary([](Type type, Word a, Word b) { return type.less(a, b) ? b : a; });
    if (statement.is("neg"))
        return unary([](Type, Word a) { return -a; });
    if (statement.is("not"))
        return unary([](Type, Word a) { return ~a; });
    if (statement.is("abs"))
        return unary([](Type type, Word a) { return type.less(a, 0) ? -a : a; });
    if (statement.is("brev"))
        return unary([](Type type, Word a) {
            Word reversed = 0;
            for (unsigned bit = 0; bit < type.bits; ++bit)
                reversed = reversed << 1 | (a >> bit & 1);
            return reversed;
        });
    if (statement.is("popc"))
        return unary([](Type, Word a) { return static_cast<Word>(std::popcount(a)); });
    if (statement.is("clz"))
        return unary([](Type type, Word a) { return static_cast<Word>(type.bits - std::bit_width(a)); });
    return {};
}

// Unlike in C, a count beyond the width is defined: it acts as the width.
Action decodeShift(Statement& statement) {
    const Type type = statement.takeType();
    if (statement.is("shl"))
        return operation(
            statement, type, [](Word a, Word count) { return count < 64 ? a << count : 0; }, type, kCount);
    const auto right = [type](Word a, Word count) {
        if (type.isSigned())
            return static_cast<Word>(static_cast<int64_t>(type.extend(a)) >> std::min<Word>(count, 63));
        return count < 64 ? a >> count : 0;
    };
    return operation(statement, type, right, type, kCount);
}

Action decodeFunnelShift(Statement& statement) {
    const std::string_view direction = statement.takeAny({"l", "r"});
    const std::string_view mode = statement.takeAny({"wrap", "clamp"});
    statement.need("b32");
    if (direction.empty() || mode.empty())
        refuse("it needs a direction and a mode");
    const auto shift = [left = direction == "l", wrap = mode == "wrap"](Word low, Word high, Word count) {
        count = wrap ? count % 32 : std::min<Word>(count, 32);
        return (high << 32 | low) >> (left ? 32 - count : count);
    };
    return operation(statement, kCount, shift, kCount, kCount, kCount);
}

Action decodeBitField(Statement& statement) {
    const Type type = statement.takeType();
    const auto insert = [type](Word field, Word base, Word position, Word length) {
        position %= 256;
        if (position >= type.bits)
            return base;
        const Word mask = lowBits(length % 256) << position;
        return (base & ~mask) | (field << position & mask);
    };
    const auto extract = [type](Word a, Word position, Word length) -> Word {
        position %= 256;
        length %= 256;
        if (length == 0)
            return 0;
        const Word inside = position >= type.bits ? 0 : std::min(length, type.bits - position);
        const bool negative =
            type.isSigned() && (a >> std::min<Word>(position + length - 1, type.bits - 1) & 1);
        return (a >> position % 64 & lowBits(inside)) | (negative ? ~lowBits(inside) : 0);
    };
    if (statement.is("bfi"))
        return operation(statement, type, insert, type, type, kCount, kCount);
    return operation(statement, type, extract, type, kCount, kCount);
}

Action decodePermute(Statement& statement) {
    statement.need("b32");
    const auto permute = [](Word low, Word high, Word selectors) {
        Word result = 0;
        for (unsigned byte = 0; byte < 4; ++byte, selectors >>= 4) {
            const Word chosen = (high << 32 | low) >> (selectors % 8 * 8) & 0xFF;
            result |= (selectors & 8 ? chosen / 0x80 * 0xFF : chosen) << (byte * 8);
        }
        return result;
    };
    return operation(statement, kCount, permute, kCount, kCount, kCount);
}

} // namespace

Action decodeInteger(Statement& statement) {
    if (statement.is("addc") || statement.is("subc"))
        return decodeCarryChain(statement, statement.take("cc"));
    if ((statement.is("add") || statement.is("sub")) && statement.take("cc"))
        return decodeCarryChain(statement, true);
    if (statement.is("mul") || statement.is("mad"))
        return decodeProduct(statement);
    if (statement.is("div") || statement.is("rem"))
        return decodeDivision(statement);
    if (statement.is("shl") || statement.is("shr"))
        return decodeShift(statement);
    if (statement.is("shf"))
        return decodeFunnelShift(statement);
    if (statement.is("bfe") || statement.is("bfi"))
        return decodeBitField(statement);
    if (statement.is("prmt"))
        return decodePermute(statement);
    return decodeArithmetic(statement);
}

} // namespace sim::ptx
