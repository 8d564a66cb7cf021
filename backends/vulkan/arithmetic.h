// Finds out which of a device's instructions round correctly, and what to use in place of the others.
#pragma once

#include "backends/vulkan/hard_operands.h"
#include "backends/vulkan/pipelines.h"

#include <optional>

namespace pyre::vulkan {

class Engine;

struct Arithmetic {
    Methods general;
    Method moderateFma = Method::Native;
    // For users' kernels, which meet any value. Here a split fma is that of shaders/scaled_fma.glsl.
    std::optional<Methods> kernels;

    std::string description() const;
};

// Names the emulations that generated code must use.
CodeTarget codeTargetFor(Methods methods);

struct Answers {
    double fma;     // of a, b and c
    double sum;     // of a and c
    double product; // of a and b
    double root;
    double floor, ceil, trunc; // of c
    double converted;          // the bits of a, as a signed integer
    double quotient;           // of a and b
    double order;              // of a and c: a bit for each of ==, !=, < and <=
    int64_t whole;             // c, truncated
    double unused;
};

// How many of each operation's answers differ from the host's.
struct Mistakes {
    uint64_t fma = 0, add = 0, multiply = 0, sqrt = 0, divide = 0, round = 0;
    uint64_t others = 0; // for which there is no emulation

    bool operator==(const Mistakes&) const = default;
};

Mistakes countMistakes(Engine& engine, Methods methods, const std::vector<ProbeOperands>& operands);

// Throws std::runtime_error if not even the emulations are exact.
Arithmetic chooseArithmetic(Engine& engine);

} // namespace pyre::vulkan
