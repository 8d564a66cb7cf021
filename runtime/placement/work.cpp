#include "runtime/placement/work.h"

#include "runtime/support/text.h"

#include <cmath>

namespace pyre {

const char* nameOf(Op op) {
    return op == Op::Matmul ? "matmul" : op == Op::Chaos ? "chaos" : op == Op::MonteCarlo ? "mc" : "kernel";
}

std::string kernelName(uint64_t hash) {
    return text("kernel:{:016x}", hash);
}

std::optional<Op> opNamed(std::string_view name) {
    for (const Op op : kOps) {
        if (name == nameOf(op))
            return op;
    }
    return std::nullopt;
}

std::string rateText(Op op, double work, double seconds) {
    if (op == Op::Matmul)
        return magnitudeText(2 * work / seconds) + "FLOP/s";
    std::string rate = magnitudeText(work / seconds);
    if (rate.back() != ' ')
        rate += ' ';
    return rate + (op == Op::Chaos ? "steps/s" : "samples/s");
}

Work Work::typical(Op op, double units) {
    const auto whole = [](double size) { return static_cast<uint64_t>(std::max(1.0, size + 1e-6)); };
    if (op == Op::Matmul) {
        const uint64_t side = whole(std::cbrt(units));
        return matmul(side, side, side);
    }
    if (op == Op::Chaos)
        return chaos(whole(units / kChaosSettlingSteps), kChaosSettlingSteps);
    return op == Op::Kernel ? kernel(whole(units), 1) : monteCarlo(whole(units));
}

std::string Work::shape() const {
    if (op == Op::Matmul)
        return text("{}x{}x{}", rows, depth, columns);
    if (op == Op::Chaos)
        return text("{}x{}{}", rows, depth, depth == kChaosSettlingSteps ? "+" : "");
    return depth > 1 ? text("{}x{}", rows, depth) : text("{}", rows);
}

} // namespace pyre
