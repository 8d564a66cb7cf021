#include "compiler/flow/flow_graph.h"

#include <algorithm>

namespace ash {

namespace {

constexpr size_t kMostRegisterStates = 12'000'000;

// Each live register costs LLVM something at every call, store and merge, and each loop at every level.
constexpr size_t kMostLiveRegistersInAll = 25'000;
constexpr size_t kDeepestLoops = 16;

} // namespace

void addReads(const Instruction& instruction, RegisterSet& set) {
    for (size_t operand = 0; operand < 3; ++operand)
        if (const int source = operandRegister(instruction, operand); source != kNoRegister)
            set.add(source);
    const Window window = windowOf(instruction);
    for (uint32_t i = 0; i < window.count; ++i)
        set.add(window.first + i);
    if (instruction.opcode == Opcode::EachNext)
        set.add(instruction.a + 1);
}

Window writesOf(const Instruction& instruction) {
    if (instruction.opcode == Opcode::EachStart)
        return {instruction.a, 2};
    if (instruction.opcode == Opcode::EachNext)
        return {instruction.a + 1U, 2};
    return {instruction.a, operationOf(instruction).writes ? 1U : 0U};
}

std::vector<Loop> findLoops(const Prototype& prototype) {
    std::map<uint32_t, uint32_t> lastJumpTo;
    for (uint32_t index = 0; index < prototype.code.size(); ++index)
        if (operationOf(prototype.code[index]).jumps() && targetIndex(prototype, index) <= index)
            lastJumpTo[targetIndex(prototype, index)] = index;
    std::vector<Loop> loops;
    for (const auto& [first, last] : lastJumpTo) {
        if (!loops.empty() && loops.back().contains(first))
            loops.back().innermost = false;
        loops.push_back({first, last});
    }
    return loops;
}

bool FlowGraph::isAffordable(const Prototype& prototype) {
    const size_t jumps =
        std::ranges::count_if(prototype.code, [](const Instruction& in) { return operationOf(in).jumps(); });
    return (2 * jumps + 1) * (prototype.registers + prototype.handlers.size()) <= kMostRegisterStates;
}

FlowGraph::FlowGraph(const Prototype& prototype) : prototype(prototype), loops(findLoops(prototype)) {
    findBlocks();
    findLiveness();
}

void FlowGraph::findBlocks() {
    const auto size = static_cast<uint32_t>(prototype.code.size());
    std::vector<bool> starts(size + 1);
    starts[0] = true;
    for (uint32_t index = 0; index < size; ++index) {
        const Operation& operation = operationOf(prototype.code[index]);
        if (operation.jumps())
            starts[targetIndex(prototype, index)] = true;
        if (operation.jumps() || !operation.goesOn())
            starts[index + 1] = true;
    }
    for (const Handler& handler : prototype.handlers)
        starts[handler.begin] = starts[handler.end] = starts[handler.target] = true;

    for (uint32_t index = 0; index < size; ++index) {
        if (starts[index])
            blocks.push_back({.first = index, .liveIn = RegisterSet(prototype.registers)});
        blocks.back().end = index + 1;
        blockOf.push_back(static_cast<uint32_t>(blocks.size() - 1));
    }
    for (BasicBlock& block : blocks) {
        const Operation& last = operationOf(prototype.code[block.end - 1]);
        if (last.goesOn())
            block.next = blockOf[block.end];
        if (last.jumps())
            block.taken = blockOf[targetIndex(prototype, block.end - 1)];
        if (const Handler* handler = handlerFor(prototype, block.first)) {
            block.handler = blockOf[handler->target];
            block.caught = handler->variable;
        }
    }
}

RegisterSet FlowGraph::liveOut(const BasicBlock& block) const {
    RegisterSet live(prototype.registers);
    for (const uint32_t successor : {block.next, block.taken})
        if (successor != kNoBlock)
            live.addAll(blocks[successor].liveIn);
    return live;
}

void FlowGraph::stepBack(const BasicBlock& block, uint32_t index, RegisterSet& live) const {
    const Instruction& instruction = prototype.code[index];
    const Window writes = writesOf(instruction);
    for (uint32_t i = 0; i < writes.count; ++i)
        live.remove(writes.first + i);
    addReads(instruction, live);
    if (block.handler == kNoBlock)
        return;
    const bool holdsSomethingElse = live.has(block.caught);
    live.addAll(blocks[block.handler].liveIn);
    if (!holdsSomethingElse)
        live.remove(block.caught);
}

void FlowGraph::findLiveness() {
    for (bool changed = true; changed;) {
        changed = false;
        for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
            RegisterSet live = liveOut(*block);
            for (uint32_t index = block->end; index-- > block->first;)
                stepBack(*block, index, live);
            changed = changed || live != block->liveIn;
            block->liveIn = std::move(live);
        }
    }
}

bool FlowGraph::fitsOneUnit(const Loop* loop) const {
    const Loop range = loop ? *loop : Loop{0, static_cast<uint32_t>(prototype.code.size() - 1)};
    if (range.size() > kLongestUnit)
        return false;
    std::vector<uint32_t> openLoops;
    for (auto inner = std::ranges::lower_bound(loops, range.first, {}, &Loop::first);
         inner != loops.end() && range.contains(inner->first); ++inner) {
        std::erase_if(openLoops, [&](uint32_t last) { return last < inner->first; });
        openLoops.push_back(inner->last);
        if (openLoops.size() > kDeepestLoops)
            return false;
    }

    RegisterSet named(prototype.registers);
    for (uint32_t index = range.first; index <= range.last; ++index)
        addReads(prototype.code[index], named);
    size_t total = 0;
    for (uint32_t b = blockOf[range.first]; b <= blockOf[range.last]; ++b) {
        const std::vector<RegisterSet> liveness = livenessIn(blocks[b]);
        for (uint32_t index = blocks[b].first; index < blocks[b].end; ++index) {
            const Operation& operation = operationOf(prototype.code[index]);
            if (operation.calls() || !operation.writes || blocks[b].handler != kNoBlock)
                total += (liveness[index - blocks[b].first] & named).count();
        }
    }
    return total <= kMostLiveRegistersInAll;
}

std::vector<Loop> FlowGraph::loopsToSpecialise() const {
    std::vector<Loop> chosen;
    for (const Loop& loop : loops)
        if ((chosen.empty() || !chosen.back().contains(loop.first)) && fitsOneUnit(&loop))
            chosen.push_back(loop);
    return chosen;
}

std::vector<RegisterSet> FlowGraph::livenessIn(const BasicBlock& block) const {
    std::vector<RegisterSet> sets(block.end - block.first + 1);
    RegisterSet live = sets.back() = liveOut(block);
    for (uint32_t index = block.end; index-- > block.first;) {
        stepBack(block, index, live);
        sets[index - block.first] = live;
    }
    return sets;
}

} // namespace ash
