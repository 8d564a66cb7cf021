// Values that span the vectors of a batch.
#pragma once

#include "backends/codegen/llvm/values.h"

namespace pyre::codegen {

// One scalar for all lanes, or one vector of the processor's own width for each part of the batch. LLVM could
// split longer vectors itself, but it would keep packing and unpacking their masks.
using Pack = std::vector<Ssa>;

inline Ssa partOf(const Pack& pack, size_t part) {
    return pack[pack.size() == 1 ? 0 : part];
}

// Without mask registers, a truth is all ones or all zeros in a lane of 64 bits, as comparisons give it.
class Lanes {
public:
    Lanes(Ir& code, unsigned width, unsigned parts, unsigned registers, bool maskRegisters)
        : width(width), parts(parts), registers(registers), maskRegisters(maskRegisters), code(code) {}

    IrType vectorOf(IrType element) const { return LLVMVectorType(element, width); }
    IrType vectorOf(ir::Type type) const;

    // Of make(part), for each part.
    template <typename Make>
    Pack each(const Make& make) const {
        Pack pack(parts);
        for (unsigned part = 0; part < parts; ++part)
            pack[part] = make(part);
        return pack;
    }

    Ssa spread(Ssa value) const;
    Pack spread(const Pack& pack) const;
    Pack everyLane(bool truth) const { return spread(Pack{code.integer(code.i1, truth ? -1 : 0)}); }
    Ssa numbered() const; // 0, 1, 2, ...

    // As lowerValue, but the result is never a scalar.
    Pack calculate(ir::Op op, const Pack& a, const Pack& b = {}, const Pack& c = {}) const;

    Ssa predicate(Ssa truths) const; // a vector of i1
    Ssa bitsOf(Ssa truths) const;    // an i8
    Ssa any(const Pack& truths) const;

    const unsigned width;
    unsigned parts;
    const unsigned registers; // for vectors
    const bool maskRegisters;

private:
    Ir& code;
};

} // namespace pyre::codegen
