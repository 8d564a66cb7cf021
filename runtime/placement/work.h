// What placement knows of a call: its operation and its size.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pyre {

enum class Op : uint8_t { Matmul, Chaos, MonteCarlo, Kernel };

// The fixed operations. Each user's kernel has Rates of its own, which hold only Op::Kernel.
constexpr std::array<Op, 3> kOps{Op::Matmul, Op::Chaos, Op::MonteCarlo};
constexpr std::array<Op, 4> kAllOps{Op::Matmul, Op::Chaos, Op::MonteCarlo, Op::Kernel};

const char* nameOf(Op op);
std::optional<Op> opNamed(std::string_view name);

// "kernel:HASH".
std::string kernelName(uint64_t hash);

// Such as "81.3 GFLOP/s" or "1.20 G samples/s". Chaos is measured in steps really taken.
std::string rateText(Op op, double work, double seconds);

// The chaos map contracts to a fixed point within so many steps, where every kernel stops.
constexpr uint64_t kChaosSettlingSteps = 42;

// A grid of independent items, each `depth` units of work.
struct Work {
    Op op = Op::Matmul;
    uint64_t rows = 1;
    uint64_t depth = 1;
    uint64_t columns = 1;

    static Work matmul(uint64_t m, uint64_t k, uint64_t n) { return {Op::Matmul, m, k, n}; }
    static Work chaos(uint64_t count, uint64_t iterations) {
        return {Op::Chaos, count, std::clamp<uint64_t>(iterations, 1, kChaosSettlingSteps), 1};
    }
    static Work monteCarlo(uint64_t samples) { return {Op::MonteCarlo, samples, 1, 1}; }
    static Work kernel(uint64_t samples, uint64_t repeats) {
        return {Op::Kernel, samples, std::max<uint64_t>(repeats, 1), 1};
    }

    // The operation's plainest shape with about so many units: square, or iterated until it settles.
    static Work typical(Op op, double units);

    double items() const { return static_cast<double>(rows) * static_cast<double>(columns); }
    double units() const { return items() * static_cast<double>(depth); }

    // Numbers read and written.
    double traffic() const {
        if (op == Op::Matmul)
            return items() +
                   static_cast<double>(depth) * (static_cast<double>(rows) + static_cast<double>(columns));
        return op == Op::Chaos ? 2 * items() : 0;
    }

    // Equal for calls of one operation whose units are within a factor of two and whose proportions are
    // alike. Orders by units first.
    uint32_t sizeClass() const {
        const auto magnitude = static_cast<uint32_t>(std::bit_cast<uint64_t>(units()) >> 52);
        const auto width = [](uint64_t size) { return static_cast<uint32_t>(std::bit_width(size)); };
        if (op != Op::Matmul)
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
