// PTX, decoded for the interpreter. An instruction becomes a closure that acts on the active lanes of one
// warp. Registers, constants and special registers alike are slots: 32 values of 64 bits, zero-extended.
#pragma once

#include "tests/simulated_cuda/memory.h"
#include "tests/simulated_cuda/settings.h"

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace sim::ptx {

constexpr unsigned kWarpSize = 32;

using Mask = uint32_t;
using Slot = uint32_t;
using Dimensions = std::array<uint32_t, 3>;

constexpr Mask kAllLanes = ~Mask{0};
constexpr Slot kNoSlot = ~Slot{0};

// Shared memory starts here, so that a null address is out of bounds.
constexpr uint64_t kSharedBase = 1024;

struct Warp;
using Action = std::function<void(Warp&, Mask)>;

enum class Flow {
    Next,
    Branch,
    Exit,
    Barrier,   // waits for the block
    Collective // waits for the lanes named by `members`
};

struct Instruction {
    Action action;
    Flow flow = Flow::Next;
    Slot guard = kNoSlot;
    bool guardNegated = false;
    Slot members = kNoSlot;
    size_t target = 0;
    unsigned line = 0;
    std::string name;
};

struct Parameter {
    uint64_t offset, bytes;
};

enum class Special { Thread, BlockSize, Block, GridSize, Lane };

struct SpecialSlot {
    Slot slot;
    Special which;
    unsigned axis;
};

struct ConstantSlot {
    Slot slot;
    uint64_t value;
};

struct Kernel {
    std::string name;
    std::vector<Parameter> parameters;
    uint64_t parameterBytes = 0, sharedBytes = 0, localBytes = 0;
    uint64_t maxThreads = 1024;
    Slot slots = 0;
    std::vector<ConstantSlot> constants;
    std::vector<SpecialSlot> specials;
    std::vector<Instruction> instructions;
};

struct Module {
    std::vector<Kernel> kernels;
    std::vector<uint64_t> variables; // allocations for its .global and .const data
};

// Faults, with the line, on anything that it does not know exactly.
Module load(std::string_view text, uint64_t capability, DeviceMemory& memory);

struct Launch {
    Dimensions grid, block;
    uint64_t dynamicSharedBytes;
    std::vector<std::byte> parameters;
};

// Returns how many warp instructions ran.
uint64_t execute(const Kernel& kernel, const Launch& launch, DeviceMemory& memory, const Settings& settings);

} // namespace sim::ptx
