// Runs a comparison on many programs, a batch to a child process, so that they share what is slow to set up
// and a crash ends only the child.
#pragma once

#include "script.h"

#include <array>
#include <cstdint>
#include <span>

namespace fuzz {

struct Program {
    uint64_t seed;
    Script script;
};

// What a comparison saw. The first is the number of programs that reached the code under test.
using Counts = std::array<uint64_t, 6>;

// Gives the first difference, if any. Throws std::exception if a program is not fit to be compared.
using Compare = std::function<std::string(std::span<const Program>, Counts&)>;

Compare eachInTurn(std::string (*compare)(const Program&, Counts&));

struct Comparison {
    std::string name;
    Script (*generate)(uint64_t seed);
    size_t batchSize;
    std::vector<const char*> labels; // of the counts
    Compare compare;
};

// Reports and keeps each program that fails. Also false if most did not reach the code under test.
bool runInBatches(const Comparison& comparison, uint64_t firstSeed, uint64_t count);

} // namespace fuzz
