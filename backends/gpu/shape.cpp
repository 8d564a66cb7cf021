#include "backends/gpu/shape.h"

namespace pyre::gpu {
namespace {

using ir::Op;

// A driver reserves local memory for every thread that the card can hold, and refuses a kernel that wants
// too much. Scratch is paid for only by the threads of a launch.
constexpr uint64_t kLongestLocalArray = 32;
constexpr uint64_t kMostLocalWords = 256;

constexpr uint64_t kCostOfStarting = 32;
constexpr uint64_t kCostOfLooping = 4;

uint64_t costOf(Op op) {
    switch (op) {
    case Op::Constant:
    case Op::Variable:
    case Op::Get:
    case Op::Set:
    case Op::PhiloxHigh:
    case Op::Block:
    case Op::End: return 0;
    case Op::Data:
    case Op::Table: return 4;
    case Op::Input:
    case Op::Output:
    case Op::Load:
    case Op::Store:
    case Op::Divide:
    case Op::Sqrt: return 16;
    case Op::Philox: return 48;
    default: return 1;
    }
}

} // namespace

Shape::Shape(const ir::Kernel& kernel) : straightCost(kCostOfStarting) {
    for (const std::vector<uint64_t>& table : kernel.tables) {
        tableStarts.push_back(tables.size());
        tables.insert(tables.end(), table.begin(), table.end());
    }

    uint64_t localWords = 0;
    std::vector<uint64_t*> costs{&straightCost}; // for each open region
    for (ir::Ref position = 0; position < kernel.code.size(); ++position) {
        const ir::Instruction& instruction = kernel.code[position];
        *costs.back() += costOf(instruction.op);
        if (instruction.op == Op::Loop) {
            costs.push_back(&(roundCosts[position] = kCostOfLooping));
        } else if (ir::opensRegion(instruction.op)) {
            costs.push_back(costs.back());
        } else if (instruction.op == Op::End) {
            costs.pop_back();
        } else if (instruction.op == Op::Array) {
            const uint64_t length = instruction.bits;
            const bool local =
                length != 0 && length <= kLongestLocalArray && localWords + length <= kMostLocalWords;
            arrays[position] = {local, fixedWords, roomArrays};
            (local ? localWords : fixedWords) += length;
            roomArrays += length == 0 ? 1 : 0;
        }
    }
    for (const auto& [loop, cost] : roundCosts)
        loopsCost += cost;
}

} // namespace pyre::gpu
