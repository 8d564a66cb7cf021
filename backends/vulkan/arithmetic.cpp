#include "backends/vulkan/arithmetic.h"

#include <bit>
#include <cmath>

namespace pyre::vulkan {
namespace {

constexpr size_t kProbeCount = 4096;

bool differ(double a, double b) {
    return std::bit_cast<uint64_t>(a) != std::bit_cast<uint64_t>(b) && !(std::isnan(a) && std::isnan(b));
}

int64_t wholeOf(double value) {
    return std::fabs(value) < 0x1p63 ? static_cast<int64_t>(value) : INT64_MIN;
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
           (kernels
                ? std::string(", division ") + nameOf(kernels->divide) + ", floor " + nameOf(kernels->round)
                : "; it runs no user's function, since it is not exact on every value");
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
            mistakes.round += differ(answers[i].floor, std::floor(c)) ||
                              differ(answers[i].ceil, std::ceil(c)) ||
                              differ(answers[i].trunc, std::trunc(c));
            mistakes.others += answers[i].whole != wholeOf(c) ||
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

    Ways everywhere{chosen.general.fma,
                    wayAfter(native.add + nativeExtreme.add),
                    wayAfter(native.multiply + nativeExtreme.multiply),
                    wayAfter(native.sqrt + nativeExtreme.sqrt),
                    wayAfter(native.divide + nativeExtreme.divide),
                    wayAfter(native.round + nativeExtreme.round)};
    if ((everywhere == chosen.general ? left : mistakesOf(everywhere)) != std::pair<Mistakes, Mistakes>{})
        return chosen;
    if (chosen.moderateFma == Way::Split && everywhere.add == Way::Native &&
        everywhere.multiply == Way::Native)
        everywhere.fma = Way::Split;
    chosen.kernels = everywhere;
    return chosen;
}

} // namespace pyre::vulkan
