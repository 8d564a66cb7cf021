// What placement knows of a call: its operation and its size.
#pragma once

#include "runtime/operations/piece.h"

#include <bit>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace pyre {

// The operations that the `pyre` tool trains, verifies and shows.
constexpr std::array<Op, 3> kOps{Op::Matmul, Op::Chaos, Op::MonteCarlo};

constexpr auto kAllOps = [] {
    std::array<Op, kOperations.size()> all{};
    for (size_t index = 0; index < all.size(); ++index)
        all[index] = static_cast<Op>(index);
    return all;
}();

inline const char* nameOf(Op op) {
    return operationOf(op).name;
}

std::optional<Op> opNamed(std::string_view name, std::span<const Op> among = kOps);

// "kernel:HASH".
std::string kernelName(uint64_t hash);

// Such as "81.3 GFLOP/s" or "1.20 G samples/s".
std::string rateText(Op op, double work, double seconds);

// A grid of independent items, each `depth` units of work.
struct Work {
    Op op = Op::Matmul;
    uint64_t rows = 1;
    uint64_t depth = 1;
    uint64_t columns = 1;

    static Work of(const Piece& piece) {
        const Grid grid = std::visit([](const auto& own) { return own.grid(); }, piece);
        return {static_cast<Op>(piece.index()), grid.rows, grid.depth, grid.columns};
    }
    static Work matmul(uint64_t m, uint64_t k, uint64_t n) { return {Op::Matmul, m, k, n}; }
    static Work chaos(uint64_t count, uint64_t iterations) {
        return of(ChaosPiece{.count = count, .iterations = iterations});
    }
    static Work monteCarlo(uint64_t samples) { return {Op::MonteCarlo, samples}; }
    static Work kernel(uint64_t samples, uint64_t repeats) {
        return {Op::Kernel, samples, std::max<uint64_t>(repeats, 1)};
    }

    // The operation's plainest shape with about so many units: square, or iterated until it settles.
    static Work typical(Op op, double units);

    const Operation& operation() const { return operationOf(op); }
    Work part(const Region& region) const { return {op, region.rows, depth, region.columns}; }

    double items() const { return static_cast<double>(rows) * static_cast<double>(columns); }
    double units() const { return items() * static_cast<double>(depth); }

    // The share of the units that a run really took: less than all where items stopped early.
    double executedShare(const PieceResult& result) const {
        return result.steps > 0 ? static_cast<double>(result.steps) / units() : 1;
    }

    // Numbers read and written.
    double traffic() const {
        const double lines =
            operation().twoDimensional ? static_cast<double>(rows) + static_cast<double>(columns) : 0;
        return operation().numbersPerItem * items() + static_cast<double>(depth) * lines;
    }

    // Equal for calls of one operation whose units are within a factor of two and whose proportions are
    // alike. Orders by units first.
    uint32_t sizeClass() const {
        const auto magnitude = static_cast<uint32_t>(std::bit_cast<uint64_t>(units()) >> 52);
        const auto width = [](uint64_t size) { return static_cast<uint32_t>(std::bit_width(size)); };
        if (!operation().twoDimensional)
            return magnitude << 18 | width(depth);
        const uint32_t widest = width(rows | depth | columns);
        const auto thinness = [&](uint64_t size) { return (widest - width(size)) / 2; };
        return magnitude << 18 | thinness(rows) << 12 | thinness(depth) << 6 | thinness(columns);
    }

    // "MxKxN", "COUNTxITERATIONS", "SAMPLES" or "SAMPLESxREPEATS".
    std::string shape() const;

    bool operator==(const Work&) const = default;
};

} // namespace pyre
