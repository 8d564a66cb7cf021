// A product that tells a chain of fused multiply-adds from what a tensor core might do instead: add in
// another order, round twice or not at all, flush subnormals, or lose the sign of a zero.
#pragma once

#include "runtime/operations/piece.h"

#include <vector>

namespace pyre::cuda {

class TensorProbe {
public:
    // One block, with work for each of its warps. k is whole tiles, so every step is the tensor cores'.
    static constexpr uint64_t kRows = 80, kDepth = 32, kColumns = 40;

    TensorProbe();

    MatmulPiece piece(double* c) const;

private:
    std::vector<double> a, b;
};

} // namespace pyre::cuda
