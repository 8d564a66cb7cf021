// What an instruction acts on.
#pragma once

#include "tests/simulated_cuda/ptx/program.h"

#include <bit>

namespace sim::ptx {

using Lanes = std::array<uint64_t, kWarpSize>;

// A cp.async that has not been waited for.
struct PendingCopy {
    std::byte* to;
    const std::byte* from;
    uint32_t bytes, sourceBytes;
    uint64_t group;
};

struct Warp {
    const Settings& settings;
    DeviceMemory& global;
    std::vector<std::byte>& parameters;
    std::vector<std::byte>& shared;

    std::vector<Lanes> slots{};
    std::array<std::vector<std::byte>, kWarpSize> local{};
    std::array<std::vector<PendingCopy>, kWarpSize> copies{};
    std::array<uint64_t, kWarpSize> committedGroups{};

    Lanes& operator[](Slot slot) { return slots[slot]; }
};

template <typename Visit>
void forLanes(Mask active, Visit visit) {
    if (active == kAllLanes) {
        for (unsigned lane = 0; lane < kWarpSize; ++lane)
            visit(lane);
        return;
    }
    for (; active != 0; active &= active - 1)
        visit(static_cast<unsigned>(std::countr_zero(active)));
}

// result = compute(sources...), in each active lane.
template <typename Compute, typename... Slots>
Action laneWise(Slot result, Compute compute, Slots... sources) {
    return [=](Warp& warp, Mask active) {
        [&](Lanes& out, const auto&... in) {
            forLanes(active, [&](unsigned lane) { out[lane] = compute(in[lane]...); });
        }(warp[result], warp[sources]...);
    };
}

// a * b + c on doubles, in all lanes, as the simulated card computes it.
Lanes multiplyAdd(const Lanes& a, const Lanes& b, const Lanes& c, const Settings& settings);

} // namespace sim::ptx
