// The operations of kernel IR that only compute, on scalars and on vectors alike. Where an operation meets
// both, the scalars stand for every lane.
#pragma once

#include "backends/codegen/llvm/setup/ir.h"
#include "runtime/ir/kernel.h"

#include <array>

namespace pyre::codegen {

// double, i64 or i1.
IrType typeOf(const Ir& code, ir::Type type);
Ssa constantOf(const Ir& code, ir::Type type, uint64_t bits);

bool isVector(Ssa value);

// `element`, in as many lanes as `like` has.
IrType shapedLike(Ssa like, IrType element);

// The value in every lane of a vector as long as `like`. Unchanged if it is a vector, or `like` is none.
Ssa spreadLike(const Ir& code, Ssa like, Ssa value);

// For an `op` that is ir::isCalculable. Operands that it lacks are null.
Ssa lowerValue(const Ir& code, ir::Op op, Ssa a, Ssa b = nullptr, Ssa c = nullptr);

// The results of Op::Philox and Op::PhiloxHigh.
using PhiloxHalves = std::array<Ssa, 2>;

// One block on its way through the rounds, so that several can take turns.
class PhiloxRounds {
public:
    PhiloxRounds(const Ir& code, Ssa low, Ssa high, Ssa key);

    void round();
    PhiloxHalves result() const;

    // Each is 64 bits wide, with rubbish in the high half: that is what a vector's multiplier reads.
    std::array<Ssa, 4> words{};
    std::array<Ssa, 2> keys{};

private:
    Ssa highHalf(Ssa word) const;
    Ssa product(Ssa word, uint32_t multiplier) const;
    Ssa mix(Ssa product, Ssa word, Ssa key) const;
    Ssa joined(Ssa low, Ssa high) const;

    const Ir& code;
};

PhiloxHalves lowerPhilox(const Ir& code, Ssa low, Ssa high, Ssa key);

} // namespace pyre::codegen
