// Finds out which of a device's instructions round correctly, and what to use in place of the others.
#pragma once

#include "backends/vulkan/engine.h"

#include <optional>

namespace pyre::vulkan {

// A factor is moderate if it is zero or within 2^-140 and 2^140. Then no chain of products, however long,
// meets a subnormal, an infinity or a negative zero, or leaves the range of the split fma.
constexpr int kModerateExponent = 140;

struct Arithmetic {
    Ways general;
    Way moderateFma = Way::Native;
    // For users' kernels, which meet any value. Here a split fma is that of shaders/scaled_fma.glsl.
    std::optional<Ways> kernels;

    std::string description() const;
};

struct Operands {
    double a, b, c;
    double square; // among moderate operands, a normal number above zero
};

struct Answers {
    double fma;     // of a, b and c
    double sum;     // of a and c
    double product; // of a and b
    double root;
    double floor, ceil, trunc; // of c
    double converted;          // the bits of a, as a signed integer
    double quotient;           // of a and b
    double order;              // of a and c: a bit for each of ==, !=, < and <=
    double unused[2];
};

// How many of each operation's answers differ from the host's.
struct Mistakes {
    uint64_t fma = 0, add = 0, multiply = 0, sqrt = 0, divide = 0;
    uint64_t others = 0; // for which there is no emulation

    bool operator==(const Mistakes&) const = default;
};

// Operands that are hard to round: near ties, cancellations and, unless moderate, every special value.
std::vector<Operands> hardOperands(size_t count, bool moderate);

Mistakes countMistakes(Engine& engine, Ways ways, const std::vector<Operands>& operands);

// Throws std::runtime_error if not even the emulations are exact.
Arithmetic chooseArithmetic(Engine& engine);

} // namespace pyre::vulkan
