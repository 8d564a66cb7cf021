// Drivers find roots and quotients by Newton's steps, which may leave an error of 2^-90. That changes one
// result in 2^37: never one of a few thousand random ones, but one a second on a GPU. So the operands are
// built backwards, from results that lie as near to the middle between two doubles as any can.
#include "backends/vulkan/hard_operands.h"

#include "runtime/math/philox.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace pyre::vulkan {
namespace {

using Wide = __int128;

// An odd number between these is the middle between two doubles.
constexpr uint64_t kTwoTo53 = uint64_t{1} << 53, kTwoTo54 = uint64_t{1} << 54;

class Dice {
public:
    uint64_t bits() {
        const PhiloxBlock words = philox({thrown++, 0, 0, 0}, 0);
        return uint64_t{words[0]} << 32 | words[1];
    }

    int between(int least, int most) { return least + static_cast<int>(bits() % (most - least + 1)); }

    // Of either sign, and as often below 4 as above 1,000.
    int small() {
        const int most = 1 << between(0, 11);
        return between(-most, most);
    }

    // Half of the significands have only a few bits set, or a few clear, which makes ties common.
    double number(int exponent) {
        constexpr uint64_t kFraction = (uint64_t{1} << 52) - 1;
        uint64_t fraction = bits();
        if (const int kind = between(0, 3); kind < 2) {
            fraction = uint64_t{1} << between(0, 63);
            fraction ^= uint64_t{1} << between(0, 63);
            fraction = kind == 0 ? fraction : ~fraction;
        }
        const double significand =
            std::bit_cast<double>(std::bit_cast<uint64_t>(1.0) | (fraction & kFraction));
        return std::ldexp(between(0, 1) ? significand : -significand, exponent);
    }

private:
    uint32_t thrown = 0;
};

// Keeps the signs and the exponents. The dividend misses the divisor times a middle by a small remainder.
void makeQuotientNearTie(Dice& dice, double& dividend, double& divisor) {
    const uint64_t bottom = dice.bits() >> 11 | kTwoTo53 / 2 | 1;
    uint64_t inverse = bottom; // modulo 2^3, and each step doubles that
    for (int step = 0; step < 5; ++step)
        inverse *= 2 - bottom * inverse;
    const uint64_t residue = (2 * dice.small() + 1) * inverse % kTwoTo54;
    const uint64_t middle = std::max(residue, kTwoTo54 - residue);
    const auto top = static_cast<uint64_t>((Wide{middle} * bottom + kTwoTo53) / kTwoTo54);
    const auto assign = [](double& number, uint64_t significand) {
        const int shift = std::ilogb(number) + 1 - static_cast<int>(std::bit_width(significand));
        number = std::copysign(std::ldexp(static_cast<double>(significand), shift), number);
    };
    assign(dividend, top);
    assign(divisor, bottom);
}

ProbeOperands moderateOperands(Dice& dice) {
    const int first = dice.between(-kModerateExponent, kModerateExponent - 1);
    const int second = dice.between(-kModerateExponent, kModerateExponent - 1);
    ProbeOperands made{dice.number(first), dice.number(second), 0, 0};
    if (dice.between(0, 3) == 0)
        makeQuotientNearTie(dice, made.a, made.b);
    switch (dice.between(0, 7)) {
    case 0: made.c = -(made.a * made.b); break;
    case 1: made.c = dice.number(first + dice.between(-54, 54)); break;
    case 2: made.c = dice.number(first + second + dice.between(52, 54)); break;
    case 3: made.a = dice.between(0, 1) ? made.a : std::copysign(0.0, made.a); break;
    default: made.c = dice.number(first + second + dice.between(-110, 56));
    }
    return made;
}

ProbeOperands extremeOperands(Dice& dice, size_t index) {
    using Limits = std::numeric_limits<double>;
    constexpr double kSpecial[] = {0.0,
                                   -0.0,
                                   1.5,
                                   -0.5,
                                   Limits::denorm_min(),
                                   -Limits::min(),
                                   Limits::max(),
                                   -Limits::max(),
                                   Limits::infinity(),
                                   -Limits::infinity(),
                                   Limits::quiet_NaN()};
    constexpr size_t kCount = std::size(kSpecial);
    if (index < kCount * kCount * kCount)
        return {kSpecial[index % kCount], kSpecial[index / kCount % kCount],
                kSpecial[index / kCount / kCount], 0};
    // Products about underflow, about overflow, and anywhere.
    constexpr int kRanges[][2] = {{-1130, -960}, {1015, 1025}, {-2140, 2040}};
    const auto [least, most] = kRanges[index % std::size(kRanges)];
    const int product = dice.between(least, most);
    const int first = dice.between(std::max(-1074, product - 1023), std::min(1023, product + 1074));
    const int addend = std::clamp(product + dice.between(-60, 60), -1080, 1023);
    return {dice.number(first), dice.number(product - first), dice.number(addend), 0};
}

// A square that misses the square of a middle by a small remainder.
double squareOfNearTie(Dice& dice) {
    while (true) {
        const int remainder = 8 * dice.small() + 1; // as that of any odd square
        uint64_t root = 1;
        for (int bit = 3; bit < 54; ++bit)
            root += ((root * root - remainder) >> bit & 1) << (bit - 1);
        const uint64_t middle = dice.between(0, 1) ? kTwoTo53 + root : kTwoTo54 - root;
        const Wide square = Wide{middle} * middle - remainder;
        if (const auto exact = static_cast<double>(square); static_cast<Wide>(exact) == square)
            return std::ldexp(exact, 2 * dice.between(0, 511) - 106);
    }
}

// The root of a number just beside a power of four is a near tie too.
double hardSquare(Dice& dice) {
    const int kind = dice.between(0, 3);
    if (kind == 0)
        return std::fabs(dice.number(dice.between(0, 1023)));
    if (kind > 1)
        return squareOfNearTie(dice);
    const auto power = std::bit_cast<int64_t>(std::ldexp(1.0, 2 * dice.between(0, 511)));
    return std::bit_cast<double>(power + dice.between(-64, 64));
}

} // namespace

std::vector<ProbeOperands> hardOperands(size_t count, bool moderate) {
    Dice dice;
    std::vector<ProbeOperands> operands(count);
    for (size_t i = 0; i < count; ++i) {
        operands[i] = moderate ? moderateOperands(dice) : extremeOperands(dice, i);
        operands[i].square = moderate || i % 2 == 0 ? hardSquare(dice) : operands[i].a;
    }
    return operands;
}

} // namespace pyre::vulkan
