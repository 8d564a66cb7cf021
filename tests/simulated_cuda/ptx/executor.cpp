// Runs a launch: block after block, and in a block each warp as far as it can go before the next one starts,
// so that a missing barrier shows as a wrong result every time. order=newest runs both backwards.
//
// Lanes that diverge form groups. The group that is furthest behind goes first, which joins them again.
#include "tests/simulated_cuda/fault.h"
#include "tests/simulated_cuda/ptx/warp.h"

#include <algorithm>
#include <cfenv>

namespace sim::ptx {
namespace {

// A card does not share the calling thread's rounding or flush-to-zero mode.
class DefaultArithmetic {
public:
    DefaultArithmetic() {
        std::fegetenv(&callers);
        std::fesetenv(FE_DFL_ENV);
    }
    ~DefaultArithmetic() { std::fesetenv(&callers); }

private:
    std::fenv_t callers{};
};

struct Group {
    size_t next;
    Mask lanes;
};

struct RunningWarp {
    Warp state;
    std::vector<Group> groups{}; // by `next`, each at an instruction of its own
};

// A warp's slots take a megabyte, and fresh pages for them would be most of the time of a small launch.
// Launches run one at a time.
std::array<std::vector<Lanes>, 1024 / kWarpSize>& spareSlots() {
    static auto& spare = *new std::array<std::vector<Lanes>, 1024 / kWarpSize>;
    return spare;
}

uint64_t volumeOf(const Dimensions& size) {
    return uint64_t{size[0]} * size[1] * size[2];
}

Dimensions positionOf(uint64_t index, const Dimensions& size) {
    return {static_cast<uint32_t>(index % size[0]), static_cast<uint32_t>(index / size[0] % size[1]),
            static_cast<uint32_t>(index / size[0] / size[1])};
}

void join(std::vector<Group>& groups, Group group) {
    if (group.lanes == 0)
        return;
    const auto place = std::ranges::lower_bound(groups, group.next, {}, &Group::next);
    if (place != groups.end() && place->next == group.next)
        place->lanes |= group.lanes;
    else
        groups.insert(place, group);
}

class Executor {
public:
    Executor(const Kernel& kernel, const Launch& launch, DeviceMemory& memory, const Settings& settings)
        : kernel(kernel), launch(launch), settings(settings), parameters(launch.parameters) {
        Lanes poison;
        poison.fill(~uint64_t{0});
        for (uint64_t first = 0; first < volumeOf(launch.block); first += kWarpSize) {
            Warp& warp = warps.emplace_back(RunningWarp{{settings, memory, parameters, shared}}).state;
            warp.slots.swap(spareSlots()[warps.size() - 1]);
            warp.slots.assign(kernel.slots, poison);
            for (const auto& [slot, value] : kernel.constants)
                warp[slot].fill(value);
        }
    }

    ~Executor() {
        for (size_t index = 0; index < warps.size(); ++index)
            warps[index].state.slots.swap(spareSlots()[index]);
    }

    uint64_t run() {
        const DefaultArithmetic arithmetic;
        const uint64_t blocks = volumeOf(launch.grid);
        for (uint64_t turn = 0; turn < blocks; ++turn) {
            const uint64_t block = inOrder(turn, blocks);
            try {
                runBlock(positionOf(block, launch.grid));
            } catch (const Fault& fault) {
                throw Fault(fault.code, kernel.name + ", block " + std::to_string(block) + ", PTX line " +
                                            std::to_string(current->line) + " (" + current->name +
                                            "): " + fault.what());
            }
        }
        return executed;
    }

private:
    uint64_t inOrder(uint64_t turn, uint64_t count) const {
        return settings.newestFirst ? count - 1 - turn : turn;
    }

    void runBlock(const Dimensions& block) {
        shared.assign(kernel.sharedBytes + launch.dynamicSharedBytes, kPoison);
        for (size_t index = 0; index < warps.size(); ++index)
            startWarp(warps[index], index * kWarpSize, block);
        for (bool waiting = true; waiting;) {
            waiting = false;
            for (size_t turn = 0; turn < warps.size(); ++turn)
                waiting |= runToBarrier(warps[inOrder(turn, warps.size())]);
        }
    }

    void startWarp(RunningWarp& warp, uint64_t firstThread, const Dimensions& block) const {
        const uint64_t threads = std::min<uint64_t>(volumeOf(launch.block) - firstThread, kWarpSize);
        warp.groups = {{0, kAllLanes >> (kWarpSize - threads)}};
        for (unsigned lane = 0; lane < kWarpSize; ++lane) {
            // In the order of Special.
            const std::array<Dimensions, 5> values{positionOf(firstThread + lane, launch.block), launch.block,
                                                   block, launch.grid, Dimensions{lane}};
            for (const auto& [slot, which, axis] : kernel.specials)
                warp.state[slot][lane] = values[static_cast<size_t>(which)][axis];
            warp.state.local[lane].assign(kernel.localBytes, kPoison);
            warp.state.copies[lane].clear();
        }
    }

    // False if the warp has ended. Otherwise it is left just past the barrier.
    bool runToBarrier(RunningWarp& warp) {
        std::vector<Group>& groups = warp.groups;
        for (;;) {
            const auto ready =
                std::ranges::find_if(groups, [&](const Group& group) { return canGo(warp, group); });
            if (ready == groups.end())
                break;
            const Group group = *ready;
            const auto ahead = groups.erase(ready);
            runGroup(warp, group, ahead == groups.end() ? kernel.instructions.size() : ahead->next);
        }
        if (groups.empty())
            return false;
        current = &kernel.instructions[groups[0].next];
        require(groups.size() == 1 && current->flow == Flow::Barrier, CUDA_ERROR_LAUNCH_FAILED,
                "deadlock: the lanes of a warp wait at different instructions");
        ++groups[0].next;
        return true;
    }

    bool canGo(RunningWarp& warp, const Group& group) const {
        const Instruction& instruction = kernel.instructions[group.next];
        if (instruction.flow != Flow::Collective)
            return instruction.flow != Flow::Barrier;
        Mask elsewhere = 0;
        for (const Group& other : warp.groups)
            elsewhere |= other.lanes & ~group.lanes;
        Mask wanted = 0;
        forLanes(group.lanes, [&](unsigned lane) { wanted |= warp.state[instruction.members][lane]; });
        return (wanted & elsewhere) == 0;
    }

    // Runs straight on until the group branches, must wait, or catches up with the one at `limit`.
    void runGroup(RunningWarp& warp, Group group, size_t limit) {
        for (const size_t first = group.next; group.next < limit; ++group.next) {
            current = &kernel.instructions[group.next];
            if (current->flow == Flow::Barrier || (current->flow == Flow::Collective && group.next != first))
                break;
            require(++executed <= settings.watchdog, CUDA_ERROR_LAUNCH_TIMEOUT,
                    "the watchdog ended the launch");
            const Mask active = guarded(warp.state, group.lanes);
            if (active == 0)
                continue;
            if (current->flow == Flow::Next) {
                current->action(warp.state, active);
            } else if (current->flow == Flow::Collective) {
                runCollective(warp.state, active);
            } else {
                if (current->flow == Flow::Branch)
                    join(warp.groups, {current->target, active});
                group = {group.next + 1, group.lanes & ~active};
                break;
            }
        }
        join(warp.groups, group);
    }

    // Lanes that name different members are separate collectives.
    void runCollective(Warp& warp, Mask waiting) const {
        while (waiting != 0) {
            const unsigned leader = std::countr_zero(waiting);
            const uint64_t members = warp[current->members][leader];
            const auto together = static_cast<Mask>(waiting & members);
            bool agreed = (together >> leader & 1) != 0;
            forLanes(together, [&](unsigned lane) { agreed &= warp[current->members][lane] == members; });
            require(agreed, CUDA_ERROR_LAUNCH_FAILED, "the lanes disagree about who takes part");
            current->action(warp, together);
            waiting &= ~together;
        }
    }

    Mask guarded(Warp& warp, Mask lanes) const {
        if (current->guard == kNoSlot)
            return lanes;
        const Lanes& guard = warp[current->guard];
        Mask holds = 0;
        for (unsigned lane = 0; lane < kWarpSize; ++lane)
            holds |= static_cast<Mask>(guard[lane] & 1) << lane;
        return lanes & (current->guardNegated ? ~holds : holds);
    }

    const Kernel& kernel;
    const Launch& launch;
    const Settings& settings;
    std::vector<std::byte> parameters, shared;
    std::vector<RunningWarp> warps;
    const Instruction* current = nullptr;
    uint64_t executed = 0;
};

} // namespace

uint64_t execute(const Kernel& kernel, const Launch& launch, DeviceMemory& memory, const Settings& settings) {
    return Executor(kernel, launch, memory, settings).run();
}

} // namespace sim::ptx
