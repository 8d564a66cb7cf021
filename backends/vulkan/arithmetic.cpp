#include "backends/vulkan/arithmetic.h"

#include "backends/gpu/session.h"
#include "backends/vulkan/engine.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace pyre::vulkan {
namespace {

constexpr size_t kProbeCount = 4096;

bool differ(double a, double b) {
    return std::bit_cast<uint64_t>(a) != std::bit_cast<uint64_t>(b) && !(std::isnan(a) && std::isnan(b));
}

int64_t wholeOf(double value) {
    return std::fabs(value) < 0x1p63 ? static_cast<int64_t>(value) : INT64_MIN;
}

void compare(const ProbeOperands& operands, const Answers& found, Mistakes& mistakes) {
    const auto [a, b, c, square] = operands;
    mistakes.fma += differ(found.fma, std::fma(a, b, c));
    mistakes.add += differ(found.sum, a + c);
    mistakes.multiply += differ(found.product, a * b);
    mistakes.sqrt += differ(found.root, std::sqrt(square));
    mistakes.divide += differ(found.quotient, a / b);
    mistakes.round += differ(found.floor, std::floor(c)) || differ(found.ceil, std::ceil(c)) ||
                      differ(found.trunc, std::trunc(c));
    mistakes.others += found.whole != wholeOf(c) ||
                       differ(found.converted, static_cast<double>(std::bit_cast<int64_t>(a))) ||
                       differ(found.order, (a == c) + 2 * (a != c) + 4 * (a < c) + 8 * (a <= c));
}

const char* nameOf(Method method) {
    return method == Method::Native  ? "native"
           : method == Method::Split ? "emulated in doubles"
                                     : "emulated in integers";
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

CodeTarget codeTargetFor(Methods methods) {
    std::string name = "spirv layout=" + std::to_string(gpu::kLayoutVersion);
    const std::pair<const char*, Method> operations[] = {
        {" fma", methods.fma},       {" add", methods.add},   {" multiply", methods.multiply},
        {" divide", methods.divide}, {" sqrt", methods.sqrt}, {" round", methods.round}};
    for (const auto& [operation, method] : operations) {
        if (method != Method::Native)
            name.append(operation).append(method == Method::Split ? "=split" : "=integer");
    }
    return {"glsl", name};
}

Mistakes countMistakes(Engine& engine, Methods methods, const std::vector<ProbeOperands>& operands) {
    Mistakes mistakes;
    gpu::Session session(engine);
    session.run({}, [&] {
        mistakes = {};
        const uint64_t chunk = std::min<uint64_t>(
            session.workspace.budget().laneBufferBytes() / sizeof(Answers), operands.size());
        session.reserve({{gpu::Use::Input, 1, chunk * sizeof(ProbeOperands)},
                         {gpu::Use::Output, 1, chunk * sizeof(Answers)}});
        const gpu::BufferId input = session.workspace.buffer(gpu::Use::Input, 0);
        const gpu::BufferId output = session.workspace.buffer(gpu::Use::Output, 0);
        for (uint64_t first = 0; first < operands.size(); first += chunk) {
            const uint64_t count = std::min<uint64_t>(chunk, operands.size() - first);
            engine.upload({.buffer = input}, [&](std::byte* to) {
                std::memcpy(to, &operands[first], count * sizeof(ProbeOperands));
            });
            engine.launchProbe(methods, input, output, count);
            const auto* answers = reinterpret_cast<const Answers*>(engine.awaitDownload({.buffer = output}));
            for (uint64_t i = 0; i < count; ++i)
                compare(operands[first + i], answers[i], mistakes);
        }
    });
    session.workspace.freeAll();
    return mistakes;
}

Arithmetic chooseArithmetic(Engine& engine) {
    const std::vector<ProbeOperands> moderate = hardOperands(kProbeCount, true);
    const std::vector<ProbeOperands> extreme = hardOperands(kProbeCount, false);
    const auto methodAfter = [](uint64_t mistakes) {
        return mistakes == 0 ? Method::Native : Method::Integer;
    };

    const Mistakes native = countMistakes(engine, {}, moderate);
    const Mistakes nativeExtreme = countMistakes(engine, {}, extreme);
    Arithmetic chosen;
    chosen.general = {methodAfter(native.fma + nativeExtreme.fma), methodAfter(native.add),
                      methodAfter(native.multiply), methodAfter(native.sqrt)};
    if (native.fma != 0)
        chosen.moderateFma = countMistakes(engine, {.fma = Method::Split}, moderate).fma == 0
                                 ? Method::Split
                                 : Method::Integer;

    const auto mistakesOf = [&](Methods methods) {
        return methods == Methods{} ? std::pair(native, nativeExtreme)
                                    : std::pair(countMistakes(engine, methods, moderate),
                                                countMistakes(engine, methods, extreme));
    };
    const auto left = mistakesOf(chosen.general);
    if (left.first.fma + left.first.add + left.first.multiply + left.first.sqrt + left.second.fma != 0)
        throw std::runtime_error("failed its self-check: it computes wrong bits even in integers");

    Methods everywhere{chosen.general.fma,
                       methodAfter(native.add + nativeExtreme.add),
                       methodAfter(native.multiply + nativeExtreme.multiply),
                       methodAfter(native.sqrt + nativeExtreme.sqrt),
                       methodAfter(native.divide + nativeExtreme.divide),
                       methodAfter(native.round + nativeExtreme.round)};
    if ((everywhere == chosen.general ? left : mistakesOf(everywhere)) != std::pair<Mistakes, Mistakes>{})
        return chosen;
    if (chosen.moderateFma == Method::Split && everywhere.add == Method::Native &&
        everywhere.multiply == Method::Native)
        everywhere.fma = Method::Split;
    chosen.kernels = everywhere;
    return chosen;
}

} // namespace pyre::vulkan
