#include "compiler/kernel/derivatives.h"

#include "compiler/kernel/containers.h"
#include "compiler/kernel/library.h"
#include "compiler/kernel/numbers.h"
#include "compiler/kernel/outer_reads.h"
#include "compiler/kernel/scalars.h"
#include "compiler/kernel/terms.h"
#include "compiler/kernel/walk.h"

namespace ash::kernel {

namespace {

constexpr double kFarFromRoot = 1e-6; // as a part of the root
constexpr RareCase kNoTrueRoot{"`find_root` of a function that jumps across 0, or is flat there",
                               "write a step with smooth_step"};

Symbolic callOn(Context& cx, const Symbolic& inputs) {
    return callFunction(cx, outerValue(cx, cx.outer.function), {inputs});
}

void writeDifference(Context& cx) {
    const auto outcomeAt = [&](uint64_t end) {
        const Symbolic outcome =
            callOn(cx, outerElement(cx, outerValue(cx, cx.outer.elements), cx.whole(end)));
        return cx.reachable ? toNumber(cx, outcome) : kNoRef;
    };
    const Ref upper = outcomeAt(0);
    if (!cx.reachable)
        return;
    cx.emit(Op::Stream, cx.real(0));
    const Ref lower = outcomeAt(1);
    if (cx.reachable)
        writeOutcome(cx, Symbolic::number(cx.emit(Op::Subtract, upper, lower)), {});
}

} // namespace

void callWithInputs(Context& cx, const Job& job) {
    if (job.passes == Job::Passes::TwoInputs)
        return writeDifference(cx);
    cx.mayBeDifferentiated = true;
    const Symbolic result = callOn(cx, outerValue(cx, cx.outer.elements));
    const size_t length = job.resultLength.value_or(0);
    writeOutcome(cx, result,
                 job.resultLength ? Outline{Outline::Kind::Array, length, length, {Outline{}}} : Outline{});
}

Ref withDerivative(Context& cx, Ref value, const std::function<Ref()>& like) {
    return cx.mayBeDifferentiated ? cx.emit(Op::WithDerivative, value, like()) : value;
}

// f stays 0 as the inputs move, so the root moves by minus f's derivative in them, over its slope.
Symbolic asRootOf(Context& cx, SymbolicArguments arguments) {
    const Symbolic function = arguments[0];
    const Ref root = strictNumber(cx, arguments[1]);
    if (!cx.mayBeDifferentiated || !cx.reachable)
        return Symbolic::number(root);
    const auto fixed = [&](Ref value) { return cx.emit(Op::WithDerivative, value, cx.real(0)); };
    const Ref x = fixed(root);
    const Symbolic result = callFunction(cx, function, {Symbolic::number(x)});
    if (!cx.reachable || result.isRefused())
        return Symbolic::refused();
    const Ref y = strictNumber(cx, result);
    const Ref slope = fixed(cx.emit(Op::Slope, y, x));
    // The slope is NaN in a kernel that is not differentiated, which then passes.
    const Term reach = magnitude({cx, slope}) * (magnitude({cx, x}) + kFarFromRoot) * kFarFromRoot;
    handOverUnless(!(magnitude({cx, y}) > reach), kNoTrueRoot);
    return Symbolic::number(
        cx.emit(Op::WithDerivative, root, cx.emit(Op::Divide, cx.emit(Op::Negate, y), slope)));
}

} // namespace ash::kernel
