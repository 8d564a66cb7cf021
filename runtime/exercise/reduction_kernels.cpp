#include "runtime/exercise/kernel_exercise.h"
#include "runtime/exercise/kernel_writer.h"

namespace pyre {

namespace {

using ir::Ref;
using Do = ir::Op;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// A number from -8 to 8, the same cut to a whole number, and one of a few special values. One sample in
// `period` is handed over, unless that is 0.
KernelExercise rows(std::string name, uint64_t first, uint64_t count, uint64_t groups, int64_t period = 0) {
    KernelWriter k(ir::Mode::Risk);
    const Ref bits = k.emit(Do::Philox, k.sample(), k.whole(1), k.emit(Do::Seed));
    if (period > 0)
        k.when(k.emit(Do::Equal, k.masked(k.sample(), period - 1), k.whole(period - 77)),
               [&] { k.handOver(1); });
    const Ref x = k.times(k.toReal(bits), k.real(0x1p-60));
    k.output(x);
    k.output(k.emit(Do::Trunc, x));
    k.output(k.data(ir::Type::Real, k.masked(bits, 7)));
    KernelExercise exercise{std::move(name), std::move(k.kernel), first, count};
    for (const double special : {0.0, -0.0, 0x1p-1074, -0x1p-1074, 0x1p-1070, 1e-5, 3.0, -kInfinity})
        exercise.data.push_back(std::bit_cast<uint64_t>(special));
    exercise.threshold = 2.5;
    exercise.reduction = {.columns = 3, .groups = groups, .mostKept = 1 << 20, .keptPerSample = 0.6};
    exercise.brackets = {
        {0, 7, 7.25, UINT32_MAX, 1}, {1, 0, 0, UINT32_MAX, 1}, {2, -kInfinity, 0x1p-1070, 1U << 30}};
    exercise.edges = {-7, -1, -0.0, 0x1p-1074, 2, 2, 3};
    return exercise;
}

// Few samples reach these brackets, and some lie at their ends.
KernelExercise rareRows(std::string name, uint64_t groups) {
    KernelExercise exercise = rows(std::move(name), 3, 9000, groups);
    exercise.brackets = {
        {1, 7, 7, UINT32_MAX, 1}, {1, 7, kInfinity, UINT32_MAX, 1}, {0, 7.2, 7.3}, {0, 9, 10}};
    exercise.edges.clear();
    return exercise;
}

KernelExercise wideRows() {
    constexpr int64_t kColumns = 70;
    KernelWriter k(ir::Mode::Risk);
    k.repeat(k.whole(kColumns), [&](Ref round, Ref) {
        const Ref column = k.emit(Do::Subtract, k.whole(kColumns - 1), round);
        k.emit(Do::Output, column, k.toReal(k.times(k.plus(k.sample(), round), k.whole(0x1F3D5B79A2C4E687))));
    });
    KernelExercise exercise{"wide rows", std::move(k.kernel), 4000, 8400};
    exercise.reduction = {.columns = kColumns};
    return exercise;
}

// Each lane writes another column.
KernelExercise scatteredRows() {
    KernelWriter k(ir::Mode::Risk);
    for (int64_t i = 0; i < 4; ++i)
        k.emit(Do::Output, k.masked(k.plus(k.sample(), k.whole(i)), 3),
               k.plus(k.toReal(k.sample()), k.real(0.3 * static_cast<double>(i))));
    KernelExercise exercise{"scattered rows", std::move(k.kernel), 5, 300};
    exercise.reduction = {.columns = 4, .groups = 4};
    return exercise;
}

KernelExercise sobolDraws(std::string name, uint64_t first, bool hasStreams) {
    KernelWriter k(ir::Mode::Risk);
    k.kernel.sampling = ir::Sampling::Sobol;
    k.output(k.draw(ir::Distribution::Uniform));
    if (hasStreams)
        k.emit(Do::Stream, k.toReal(k.masked(k.sample(), 3)));
    const Ref total = k.variable(k.real(0));
    k.repeat(k.plus(k.masked(k.sample(), 7), k.whole(hasStreams ? 0 : 1020)),
             [&](Ref, Ref) { k.set(total, k.plus(k.get(total), k.draw(ir::Distribution::Uniform))); });
    k.output(k.get(total));
    KernelExercise exercise{std::move(name), std::move(k.kernel), first, hasStreams ? 200U : 12U};
    exercise.seed = 0x12'3456'789A'BCDE;
    exercise.reduction = {.columns = 2, .groups = 32};
    exercise.demanding = !hasStreams;
    return exercise;
}

} // namespace

// The first is long enough for a GPU to reduce a node of 4,096 itself, once its launches have grown. That
// node has no sibling, which could hide a wrong least or most.
std::vector<KernelExercise> reductionExercises() {
    KernelExercise unexpected = rows("rows that keep more than was expected", 0, 9000, 1);
    unexpected.reduction.keptPerSample = 0.001;
    KernelExercise excessive = rows("rows that keep too much", 0, 9000, 1);
    excessive.reduction.mostKept = 300;
    return {rows("rows in groups", (uint64_t{1} << 33) - 5597, 9700, 32),
            rows("rows", 0, 33'000, 1),
            rows("rows of which some are handed over", 0, 33'000, 32, 1 << 14),
            rareRows("rows with thin tails", 1),
            rareRows("rows with thin tails in groups", 32),
            unexpected,
            excessive,
            wideRows(),
            scatteredRows(),
            sobolDraws("Sobol draws in streams", (uint64_t{1} << 37) - 100, true),
            sobolDraws("Sobol draws past the last dimension", 1000, false)};
}

} // namespace pyre
