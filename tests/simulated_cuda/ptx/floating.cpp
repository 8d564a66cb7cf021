// Floating-point arithmetic, rounded to nearest. Whatever a card may compute in more than one way is refused:
// .approx, .ftz, and an add or a mul without .rn, which the assembler is free to fuse.
#include "tests/simulated_cuda/ptx/reals.h"
#include "tests/simulated_cuda/ptx/statement.h"

#include <cmath>
#include <tuple>

namespace sim::ptx {
namespace {

[[gnu::always_inline]] inline Lanes fusedLanes(const Lanes& a, const Lanes& b, const Lanes& c) {
    Lanes result;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
        result[lane] =
            computed(std::fma(realOf<double>(a[lane]), realOf<double>(b[lane]), realOf<double>(c[lane])));
    return result;
}

#ifdef __x86_64__
// Nearly all of a simulated matmul is this loop, and the baseline instruction set makes each fma a call.
[[gnu::target("avx2,fma")]] Lanes fusedLanesWithAvx2(const Lanes& a, const Lanes& b, const Lanes& c) {
    return fusedLanes(a, b, c);
}
#endif

template <typename Real, size_t Arity, typename Compute>
Action operation(Statement& statement, Compute compute) {
    const Type type{Type::Float, 8 * sizeof(Real)};
    const Slot result = statement.result();
    std::array<Slot, Arity> sources{};
    for (Slot& source : sources)
        source = statement.source(type);
    const auto onBits = [=](auto... bits) { return computed<Real>(compute(realOf<Real>(bits)...)); };
    return std::apply([&](auto... slots) { return laneWise(result, onBits, slots...); }, sources);
}

Action decodeDoubleFma(Statement& statement) {
    const Type type{Type::Float, 64};
    const Slot result = statement.result();
    const Slot a = statement.source(type);
    const Slot b = statement.source(type);
    const Slot c = statement.source(type);
    return [=](Warp& warp, Mask active) {
        const Lanes sums = multiplyAdd(warp[a], warp[b], warp[c], warp.settings);
        Lanes& out = warp[result];
        forLanes(active, [&](unsigned lane) { out[lane] = sums[lane]; });
    };
}

// A NaN is passed over, and -0 is below +0.
template <typename Real>
Real smaller(Real a, Real b) {
    return std::isnan(a) || b < a || (a == b && std::signbit(b)) ? b : a;
}

template <typename Real>
Action decodeFor(Statement& statement) {
    const auto isRounded = [&](std::string_view name) {
        if (statement.is(name))
            statement.need("rn");
        return statement.is(name);
    };
    if (isRounded("add"))
        return operation<Real, 2>(statement, [](Real a, Real b) { return a + b; });
    if (isRounded("sub"))
        return operation<Real, 2>(statement, [](Real a, Real b) { return a - b; });
    if (isRounded("mul"))
        return operation<Real, 2>(statement, [](Real a, Real b) { return a * b; });
    if (isRounded("div"))
        return operation<Real, 2>(statement, [](Real a, Real b) { return a / b; });
    if (isRounded("rcp"))
        return operation<Real, 1>(statement, [](Real a) { return 1 / a; });
    if (isRounded("sqrt"))
        return operation<Real, 1>(statement, [](Real a) { return std::sqrt(a); });
    if (isRounded("fma") || isRounded("mad")) {
        if constexpr (sizeof(Real) == 8)
            return decodeDoubleFma(statement);
        else
            return operation<Real, 3>(statement, [](Real a, Real b, Real c) { return std::fma(a, b, c); });
    }
    if (statement.is("neg"))
        return operation<Real, 1>(statement, [](Real a) { return -a; });
    if (statement.is("abs"))
        return operation<Real, 1>(statement, [](Real a) { return std::fabs(a); });
    if (statement.is("min"))
        return operation<Real, 2>(statement, [](Real a, Real b) { return smaller(a, b); });
    if (statement.is("max"))
        return operation<Real, 2>(statement, [](Real a, Real b) { return -smaller(-a, -b); });
    if (statement.is("copysign"))
        return operation<Real, 2>(statement, [](Real sign, Real b) { return std::copysign(b, sign); });
    return {};
}

} // namespace

Lanes multiplyAdd(const Lanes& a, const Lanes& b, const Lanes& c, const Settings& settings) {
    if (settings.unfusedFma) {
        Lanes result;
        for (unsigned lane = 0; lane < kWarpSize; ++lane)
            result[lane] =
                computed(realOf<double>(a[lane]) * realOf<double>(b[lane]) + realOf<double>(c[lane]));
        return result;
    }
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return fusedLanesWithAvx2(a, b, c);
#endif
    return fusedLanes(a, b, c);
}

Action decodeFloat(Statement& statement) {
    if (statement.take("f64"))
        return decodeFor<double>(statement);
    if (statement.take("f32"))
        return decodeFor<float>(statement);
    return {};
}

} // namespace sim::ptx
