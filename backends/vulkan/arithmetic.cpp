#include "backends/vulkan/arithmetic.h"

#include "runtime/math/philox.h"

#include <bit>
#include <cmath>
#include <limits>

namespace pyre::vulkan {
namespace {

constexpr size_t kProbeCount = 4096;

class Dice {
public:
    uint64_t bits() {
        const PhiloxBlock words = philox({thrown++, 0, 0, 0}, 0);
        return uint64_t{words[0]} << 32 | words[1];
    }

    int between(int least, int most) { return least + static_cast<int>(bits() % (most - least + 1)); }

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

Operands moderateOperands(Dice& dice) {
    const int first = dice.between(-kModerateExponent, kModerateExponent - 1);
    const int second = dice.between(-kModerateExponent, kModerateExponent - 1);
    Operands made{dice.number(first), dice.number(second), 0, 0};
    switch (dice.between(0, 7)) {
    case 0: made.c = -(made.a * made.b); break;
    case 1: made.c = dice.number(first + dice.between(-54, 54)); break;
    case 2: made.c = dice.number(first + second + dice.between(52, 54)); break;
    case 3: made.a = dice.between(0, 1) ? made.a : std::copysign(0.0, made.a); break;
    default: made.c = dice.number(first + second + dice.between(-110, 56));
    }
    return made;
}

Operands extremeOperands(Dice& dice, size_t index) {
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

// The root of a number just beside a power of four lies within a hair of the middle between two doubles.
double hardSquare(Dice& dice) {
    if (dice.between(0, 3) != 0)
        return std::fabs(dice.number(dice.between(0, 1023)));
    const auto power = std::bit_cast<int64_t>(std::ldexp(1.0, 2 * dice.between(0, 511)));
    return std::bit_cast<double>(power + dice.between(-64, 64));
}

bool differ(double a, double b) {
    return std::bit_cast<uint64_t>(a) != std::bit_cast<uint64_t>(b) && !(std::isnan(a) && std::isnan(b));
}

const char* nameOf(Way way) {
    return way == Way::Native ? "native" : way == Way::Split ? "emulated in doubles" : "emulated in integers";
}

} // namespace

std::string Arithmetic::description() const {
    std::string text = std::string("fma ") + nameOf(moderateFma);
    if (general.fma != moderateFma)
        text.append(" (for extreme values, ").append(nameOf(general.fma)).append(")");
    return text + ", addition " + nameOf(general.add) + ", multiplication " + nameOf(general.multiply) +
           ", sqrt " + nameOf(general.sqrt) +
           (kernels ? std::string(", division ") + nameOf(kernels->divide)
                    : "; it runs no user's function, since it is not exact on every value");
}

std::vector<Operands> hardOperands(size_t count, bool moderate) {
    Dice dice;
    std::vector<Operands> operands(count);
    for (size_t i = 0; i < count; ++i) {
        operands[i] = moderate ? moderateOperands(dice) : extremeOperands(dice, i);
        operands[i].square = moderate || i % 2 == 0 ? hardSquare(dice) : operands[i].a;
    }
    return operands;
}

Mistakes countMistakes(Engine& engine, Ways ways, const std::vector<Operands>& operands) {
    Mistakes mistakes;
    const uint64_t chunk = engine.bufferBytes() / sizeof(Answers);
    for (uint64_t first = 0; first < operands.size(); first += chunk) {
        const auto count = static_cast<uint32_t>(std::min<uint64_t>(chunk, operands.size() - first));
        const Operands* given = operands.data() + first;
        Buffer& input = engine.nextUpload(count * sizeof(Operands));
        Buffer& output = engine.nextReadback(count * sizeof(Answers));
        std::copy_n(given, count, static_cast<Operands*>(input.mapped()));
        engine.stream.submit({.pipeline = engine.pipelines.get(Shader::Probe, ways),
                              .buffers = {&input, &output},
                              .arguments = {count},
                              .groups = blocksFor(count, shaders::kGroupSize),
                              .workPerGroup = 4 * shaders::kGroupSize});
        engine.stream.finish();
        const auto* answers = static_cast<const Answers*>(output.mapped());
        for (uint32_t i = 0; i < count; ++i) {
            const auto [a, b, c, square] = given[i];
            mistakes.fma += differ(answers[i].fma, std::fma(a, b, c));
            mistakes.add += differ(answers[i].sum, a + c);
            mistakes.multiply += differ(answers[i].product, a * b);
            mistakes.sqrt += differ(answers[i].root, std::sqrt(square));
            mistakes.divide += differ(answers[i].quotient, a / b);
            mistakes.others += differ(answers[i].floor, std::floor(c)) ||
                               differ(answers[i].ceil, std::ceil(c)) ||
                               differ(answers[i].trunc, std::trunc(c)) ||
                               differ(answers[i].converted, static_cast<double>(std::bit_cast<int64_t>(a))) ||
                               differ(answers[i].order, (a == c) + 2 * (a != c) + 4 * (a < c) + 8 * (a <= c));
        }
    }
    return mistakes;
}

Arithmetic chooseArithmetic(Engine& engine) {
    const std::vector<Operands> moderate = hardOperands(kProbeCount, true);
    const std::vector<Operands> extreme = hardOperands(kProbeCount, false);
    const auto wayAfter = [](uint64_t mistakes) { return mistakes == 0 ? Way::Native : Way::Integer; };

    const Mistakes native = countMistakes(engine, {}, moderate);
    const Mistakes nativeExtreme = countMistakes(engine, {}, extreme);
    Arithmetic chosen;
    chosen.general = {wayAfter(native.fma + nativeExtreme.fma), wayAfter(native.add),
                      wayAfter(native.multiply), wayAfter(native.sqrt)};
    if (native.fma != 0)
        chosen.moderateFma =
            countMistakes(engine, {.fma = Way::Split}, moderate).fma == 0 ? Way::Split : Way::Integer;

    const auto mistakesOf = [&](Ways ways) {
        return ways == Ways{}
                   ? std::pair(native, nativeExtreme)
                   : std::pair(countMistakes(engine, ways, moderate), countMistakes(engine, ways, extreme));
    };
    const auto left = mistakesOf(chosen.general);
    if (left.first.fma + left.first.add + left.first.multiply + left.first.sqrt + left.second.fma != 0)
        throw std::runtime_error("failed its self-check: it computes wrong bits even in integers");

    Ways everywhere{chosen.general.fma, wayAfter(native.add + nativeExtreme.add),
                    wayAfter(native.multiply + nativeExtreme.multiply),
                    wayAfter(native.sqrt + nativeExtreme.sqrt),
                    wayAfter(native.divide + nativeExtreme.divide)};
    if ((everywhere == chosen.general ? left : mistakesOf(everywhere)) != std::pair<Mistakes, Mistakes>{})
        return chosen;
    if (chosen.moderateFma == Way::Split && everywhere.add == Way::Native &&
        everywhere.multiply == Way::Native)
        everywhere.fma = Way::Split;
    chosen.kernels = everywhere;
    return chosen;
}

} // namespace pyre::vulkan
