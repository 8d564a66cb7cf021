// Operands on which arithmetic that is only nearly right goes wrong.
#pragma once

#include <cstddef>
#include <vector>

namespace pyre::vulkan {

// A factor is moderate if it is zero or within 2^-140 and 2^140. Then no chain of products, however long,
// meets a subnormal, an infinity or a negative zero, or leaves the range of the split fma.
constexpr int kModerateExponent = 140;

struct ProbeOperands {
    double a, b, c;
    double square; // among moderate operands, a normal number above zero
};

// Near ties, cancellations and, unless moderate, every special value.
std::vector<ProbeOperands> hardOperands(size_t count, bool moderate);

} // namespace pyre::vulkan
