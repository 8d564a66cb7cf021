#include "runtime/exercise/kernel_exercise.h"
#include "runtime/exercise/kernel_writer.h"
#include "runtime/exercise/values.h"
#include "runtime/ir/evaluate.h"
#include "runtime/ir/lower.h"
#include "runtime/ir/validate.h"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace pyre;
using ir::Ref;
using Do = ir::Op;

namespace {

void checkSameMeaning(const KernelExercise& exercise) {
    CAPTURE(exercise.name);
    const ir::Kernel plain = ir::expand(exercise.kernel);
    const ir::Kernel lowered = ir::lower(exercise.kernel);
    REQUIRE_THAT(ir::validate(lowered), Catch::Equals(""));
    ir::Evaluator before(plain), after(lowered);
    for (uint64_t index = 0; index < std::min<uint64_t>(exercise.count, 24); ++index) {
        std::vector<double> wanted(exercise.outputWidth + exercise.reduction.columns), found = wanted;
        const bool finishes = before.run(exercise.arguments(), exercise.first + index, wanted.data());
        REQUIRE(after.run(exercise.arguments(), exercise.first + index, found.data()) == finishes);
        REQUIRE((!finishes || std::ranges::equal(found, wanted, sameBits)));
    }
}

ptrdiff_t firstOf(const ir::Kernel& kernel, Do op) {
    return std::ranges::find(kernel.code, op, &ir::Instruction::op) - kernel.code.begin();
}

ptrdiff_t countOf(const ir::Kernel& kernel, Do op) {
    return std::ranges::count(kernel.code, op, &ir::Instruction::op);
}

} // namespace

TEST_CASE("simplifying changes no result") {
    for (const KernelExercise& exercise : standardKernelExercises())
        checkSameMeaning(exercise);
    for (uint64_t seed = 0; seed < 400; ++seed)
        checkSameMeaning(randomKernelExercise(seed));
}

TEST_CASE("invariants leave a loop, and what all samples share stands first") {
    KernelWriter k;
    const Ref rate = k.data(ir::Type::Real, k.whole(0));
    const Ref x = k.input(0), total = k.variable(x);
    k.repeat(k.whole(100), [&](Ref, Ref) {
        const Ref factor = k.times(k.math(ir::MathFunction::Exp, rate), k.emit(Do::Sqrt, x));
        k.set(total, k.emit(Do::Divide, k.plus(k.get(total), k.emit(Do::Sqrt, x)), factor));
    });
    k.output(k.get(total));
    const ir::Kernel simple = ir::simplify(k.kernel);
    CHECK(firstOf(simple, Do::Math) < firstOf(simple, Do::Input));
    CHECK(firstOf(simple, Do::Multiply) < firstOf(simple, Do::Loop));
    CHECK(firstOf(simple, Do::Divide) > firstOf(simple, Do::Loop));
    CHECK(countOf(simple, Do::Sqrt) == 1);
}

TEST_CASE("a read stays behind its guard") {
    KernelWriter k;
    k.emit(Do::Require, k.less(k.input(0), k.real(0)));
    k.output(k.data(ir::Type::Real, k.whole(1000)));
    const ir::Kernel simple = ir::simplify(k.kernel);
    CHECK(firstOf(simple, Do::Data) > firstOf(simple, Do::Require));
}
