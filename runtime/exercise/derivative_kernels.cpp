#include "runtime/exercise/derivative_kernels.h"

#include "runtime/exercise/kernel_writer.h"
#include "runtime/ir/derivative/dependence.h"
#include "runtime/ir/derivative/program.h"
#include "runtime/ir/derivative/reverse.h"
#include "runtime/ir/derivative/writer.h"
#include "runtime/ir/simplify.h"

#include <algorithm>

namespace pyre {

using ir::Ref;
using Do = ir::Op;
namespace derivative = ir::derivative;

SmoothModel::SmoothModel(KernelExercise given, size_t inputs) : exercise(std::move(given)) {
    point.data = exercise.data;
    for (size_t input = 0; input < inputs; ++input) {
        inputWords.push_back(input);
        point.homes.push_back({input, input});
        point.inputs.push_back(std::bit_cast<double>(exercise.data[input]));
        point.twins.push_back(input);
    }
}

KernelExercise randomKernelWithOneOutput(uint64_t seed) {
    using derivative::Real;
    KernelExercise exercise = randomKernelExercise(3 * seed); // in Mode::Map
    const ir::Kernel given = std::move(exercise.kernel);
    derivative::Writer out(given);
    const Ref total = out.variable(Real(0.0));
    for (Ref position = 0; position < given.code.size(); ++position) {
        const ir::Instruction& instruction = given.code[position];
        if (instruction.op == Do::Output) {
            const Real value = derivative::Emitted{out.take(position).b};
            out.set(total, Real(out.get(total)) + value);
            continue;
        }
        out.copy(position);
        if (instruction.op == Do::Input || instruction.op == Do::Draw)
            out.renamed[position] = (Real(out[position]) * out.number(position % kInputsOfRandomKernel)).ref;
    }
    const Real sum = out.get(total);
    out.output(0, sum);
    exercise.kernel = std::move(out.kernel);
    exercise.outputWidth = 1;
    return exercise;
}

KernelExercise pathModel(int64_t steps) {
    KernelWriter k;
    const Ref state = k.array(4);
    const Ref start = k.data(ir::Type::Real, k.whole(0));
    const Ref pull = k.data(ir::Type::Real, k.whole(1));
    const Ref noise = k.data(ir::Type::Real, k.whole(2));
    k.repeat(k.whole(4), [&](Ref i, Ref) { k.emit(Do::Store, state, i, start); });
    const Ref total = k.variable(k.real(0));
    k.repeat(k.whole(steps), [&](Ref step, Ref) {
        const Ref mixed = k.variable(k.real(0));
        k.repeat(k.whole(4), [&](Ref i, Ref) {
            const Ref part = k.times(k.emit(Do::Load, state, i), pull);
            k.set(mixed, k.plus(k.get(mixed), part));
        });
        const Ref clamped = k.math(ir::MathFunction::Max, k.get(mixed), k.real(0));
        const Ref size = k.emit(Do::Sqrt, k.times(clamped, noise));
        const Ref shock = k.times(size, k.draw(ir::Distribution::Normal));
        const Ref next = k.variable(k.plus(k.times(start, k.real(0.5)), shock));
        k.repeat(k.whole(3), [&](Ref, Ref jumps) {
            const Ref uniform = k.draw(ir::Distribution::Uniform);
            k.breakIf(k.less(uniform, k.real(0.75)), jumps);
            k.set(next, k.times(k.get(next), pull));
        });
        const Ref cell = k.masked(step, 3);
        k.emit(Do::Store, state, cell, k.get(next));
        const Ref bounded = k.math(ir::MathFunction::Tanh, k.get(next));
        k.set(total, k.plus(k.get(total), bounded));
    });
    k.output(k.get(total));
    KernelExercise exercise{"a path", std::move(k.kernel), 0, 40};
    for (const double input : {1.0, 0.125, 0.25})
        exercise.data.push_back(std::bit_cast<uint64_t>(input));
    exercise.outputWidth = 1;
    exercise.seed = 21;
    return exercise;
}

KernelExercise differentiated(const SmoothModel& model, bool cutsLoops) {
    using derivative::Setting;
    const ir::Kernel marked = ir::simplify(derivative::markInputs(model.exercise.kernel, model.inputWords));
    derivative::Variant variant{.cutLoops = {}, .guardsAll = true};
    for (auto loops = std::ranges::count(marked.code, Do::Loop, &ir::Instruction::op);
         cutsLoops && loops-- > 0;)
        variant.cutLoops.insert(loops);

    const size_t inputs = model.point.inputs.size();
    derivative::Data data(model.point);
    data.describe(data.slotsOf(model.point, inputs), inputs + 1, derivative::columnsOfInputs(inputs));

    KernelExercise exercise = model.exercise;
    exercise.name += cutsLoops ? ", differentiated with checkpoints" : ", differentiated";
    exercise.kernel =
        derivative::Program(derivative::reverse(marked, variant, 1), ir::Mode::Map).forDevices();
    exercise.data = std::move(data.words);
    exercise.outputWidth = 1 + inputs;
    return exercise;
}

std::vector<KernelExercise> derivativeKernelExercises() {
    const SmoothModel shortPath(pathModel(12), kInputsOfPath);
    const SmoothModel longPath(pathModel(240), kInputsOfPath);
    std::vector<KernelExercise> exercises{differentiated(shortPath, false), differentiated(longPath, true)};
    exercises.back().demanding = true;
    return exercises;
}

} // namespace pyre
