#include "compiler/kernel/builtins.h"

#include "compiler/kernel/formulas.h"
#include "compiler/kernel/library.h"
#include "compiler/kernel/scalars.h"
#include "vm/range.h"

#include <algorithm>

namespace ash::kernel {

Symbolic applyToNumbers(Context& cx, Op op, uint64_t bits, SymbolicArguments arguments) {
    std::array<Ref, 3> reals{kNoRef, kNoRef, kNoRef};
    for (size_t i = 0; i < arguments.size(); ++i)
        reals[i] = strictNumber(cx, arguments[i]);
    const auto [a, b, c] = reals;
    const bool isPrimitive = op != Op::Math && op != Op::Draw;
    return Symbolic::number(isPrimitive ? cx.emit(op, a, b, c)
                                        : cx.draft.add({op, ir::Type::Real, a, b, c, bits}));
}

Symbolic refuseDraw(Context& cx) {
    return cx.refuse(cx.builtinName() + " outside a model, where each draw depends on those before",
                     "use `simulate`, which gives each sample its own draws");
}

Symbolic callBuiltin(Context& cx, const Builtin& builtin, SymbolicArguments arguments) {
    cx.builtin = &builtin;
    if (const Elementwise op = builtin.elementwiseWith(arguments.size()); op != Elementwise::None)
        return applyByElement(cx, op, arguments);
    // That one belongs to the VM, which knows nothing of kernels.
    const KernelForm form = &builtin == &kRangeLength ? KernelForm{rangeLength} : builtin.traits.kernel;
    if (!form.translate && !builtin.traits.source && builtin.traits.elementwise == Elementwise::None)
        return cx.refuse("the builtin " + cx.builtinName(), "call it before or after, or write it as a loop");
    if (!form.translate || !builtin.arity.allows(arguments.size()))
        return cx.fail();
    const SymbolicArguments needed = arguments.first(std::min<size_t>(form.needed, arguments.size()));
    return std::ranges::any_of(needed, &Symbolic::isRefused) ? Symbolic::refused()
                                                             : form.translate(cx, arguments);
}

} // namespace ash::kernel
