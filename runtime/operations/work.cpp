#include "runtime/operations/work.h"

#include "runtime/support/text.h"

#include <cmath>

namespace pyre {

namespace {

// Its items take several steps, and stop after a known number.
bool settles(const Operation& operation) {
    return operation.mostDepth > 1 && operation.mostDepth < UINT64_MAX;
}

} // namespace

std::string kernelName(uint64_t hash) {
    return text("kernel:{:016x}", hash);
}

std::optional<Op> opNamed(std::string_view name, std::span<const Op> among) {
    const auto found = std::ranges::find_if(among, [&](Op op) { return name == nameOf(op); });
    return found == among.end() ? std::nullopt : std::optional(*found);
}

std::string rateText(Op op, double work, double seconds) {
    const Operation& operation = operationOf(op);
    std::string rate = magnitudeText(operation.perUnitOfWork * work / seconds);
    if (rate.back() != ' ' && operation.rateUnit != std::string_view("FLOP/s"))
        rate += ' ';
    return rate + operation.rateUnit;
}

Work Work::typical(Op op, double units) {
    const auto whole = [](double size) { return static_cast<uint64_t>(std::max(1.0, size + 1e-6)); };
    if (operationOf(op).twoDimensional) {
        const uint64_t side = whole(std::cbrt(units));
        return {op, side, side, side};
    }
    const uint64_t depth = settles(operationOf(op)) ? operationOf(op).mostDepth : 1;
    return {op, whole(units / static_cast<double>(depth)), depth};
}

std::string Work::shape() const {
    if (operation().twoDimensional)
        return text("{}x{}x{}", rows, depth, columns);
    if (settles(operation()))
        return text("{}x{}{}", rows, depth, depth == operation().mostDepth ? "+" : "");
    return depth > 1 ? text("{}x{}", rows, depth) : text("{}", rows);
}

} // namespace pyre
