// A function's basic blocks, loops and live registers.
#pragma once

#include "vm/operation.h"
#include "vm/program.h"

namespace ash {

class RegisterSet {
public:
    explicit RegisterSet(size_t registers = 0) : words((registers + 63) / 64) {}

    bool has(size_t r) const { return (words[r / 64] >> (r % 64) & 1) != 0; }
    void add(size_t r) { words[r / 64] |= uint64_t{1} << (r % 64); }
    void remove(size_t r) { words[r / 64] &= ~(uint64_t{1} << (r % 64)); }

    void addAll(const RegisterSet& other) {
        for (size_t i = 0; i < words.size(); ++i)
            words[i] |= other.words[i];
    }

    RegisterSet operator&(RegisterSet other) const {
        for (size_t i = 0; i < words.size(); ++i)
            other.words[i] &= words[i];
        return other;
    }

    size_t count() const {
        size_t total = 0;
        for (const uint64_t word : words)
            total += std::popcount(word);
        return total;
    }

    bool operator==(const RegisterSet&) const = default;

    template <typename Visit>
    void forEach(Visit visit) const {
        for (size_t i = 0; i < words.size(); ++i)
            for (uint64_t word = words[i]; word != 0; word &= word - 1)
                visit(static_cast<uint32_t>(i * 64 + std::countr_zero(word)));
    }

private:
    std::vector<uint64_t> words;
};

void addReads(const Instruction& instruction, RegisterSet& set);

// The registers that it writes, which follow one another.
Window writesOf(const Instruction& instruction);

struct Place {
    const Prototype* function = nullptr;
    uint32_t index = 0;

    const Instruction& instruction() const { return function->code[index]; }
};

// Its body starts at `first`, and `last` is the last jump back to there.
struct Loop {
    uint32_t first = 0;
    uint32_t last = 0;
    bool innermost = true;

    bool contains(uint32_t index) const { return first <= index && index <= last; }
    uint32_t size() const { return last - first + 1; }
};

// In the order of their starts, so an outer loop comes before those inside it.
std::vector<Loop> findLoops(const Prototype& prototype);

// LLVM's time grows faster than the size of its input, so a longer function has only its loops specialised,
// and a longer loop only those inside it.
constexpr uint32_t kLongestUnit = 2500;

constexpr uint32_t kNoBlock = UINT32_MAX;

struct BasicBlock {
    uint32_t first = 0;
    uint32_t end = 0;
    uint32_t next = kNoBlock;
    uint32_t taken = kNoBlock;
    uint32_t handler = kNoBlock; // where an error in this block is caught
    Register caught = 0;
    RegisterSet liveIn{};
};

class FlowGraph {
public:
    // Analysis keeps a state of every register for every block, which huge generated code cannot afford.
    static bool isAffordable(const Prototype& prototype);

    explicit FlowGraph(const Prototype& prototype);

    uint32_t blockAt(uint32_t index) const { return blockOf[index]; }

    // The live registers before each instruction of the block, and lastly after it.
    std::vector<RegisterSet> livenessIn(const BasicBlock& block) const;

    // Whether LLVM can take a loop, or for null the whole function, as one unit in good time.
    bool fitsOneUnit(const Loop* loop) const;

    // The outermost loops that do.
    std::vector<Loop> loopsToSpecialise() const;

    const Prototype& prototype;
    std::vector<BasicBlock> blocks;
    std::vector<Loop> loops;

private:
    void findBlocks();
    void findLiveness();
    RegisterSet liveOut(const BasicBlock& block) const;
    void stepBack(const BasicBlock& block, uint32_t index, RegisterSet& live) const;

    std::vector<uint32_t> blockOf;
};

inline uint32_t targetIndex(const Prototype& prototype, uint32_t jump) {
    return static_cast<uint32_t>(prototype.code[jump].target() - prototype.entry);
}

} // namespace ash
