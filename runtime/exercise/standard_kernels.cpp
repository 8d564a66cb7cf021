#include "runtime/exercise/kernel_exercise.h"
#include "runtime/exercise/kernel_writer.h"
#include "runtime/support/text.h"

namespace pyre {

namespace {

using ir::Distribution;
using ir::MathFunction;
using ir::Mode;
using ir::Ref;
using ir::Type;
using Do = ir::Op;

constexpr uint64_t kSeed = 0x0012'3456'789A'BCDE;

KernelExercise finish(std::string name, KernelWriter& k, uint64_t first, uint64_t count,
                      uint64_t inputWidth = 0) {
    KernelExercise exercise{std::move(name), std::move(k.kernel), first, count};
    exercise.input = randomValues((first + count) * inputWidth, Values::Plain, 3);
    exercise.inputWidth = inputWidth;
    exercise.outputWidth = exercise.kernel.mode == Mode::Risk ? 0 : k.outputs;
    exercise.seed = kSeed;
    return exercise;
}

// Rows of three: every pair of special values, then plain, scaled, tiny and wild ones.
KernelExercise onHardValues(std::string name, KernelWriter& k, uint64_t rowsOfEachKind = 64) {
    const std::vector<double> special = specialValues();
    std::vector<double> rows;
    for (size_t i = 0; i < special.size(); ++i) {
        for (size_t j = 0; j < special.size(); ++j)
            rows.insert(rows.end(), {special[i], special[j], special[(3 * i + 5 * j) % special.size()]});
    }
    for (const double plain : randomValues(3 * rowsOfEachKind, Values::Plain, 4))
        rows.push_back(40 * plain);
    for (const Values values : {Values::Plain, Values::Tiny, Values::Wild})
        std::ranges::copy(randomValues(3 * rowsOfEachKind, values, 5), std::back_inserter(rows));
    KernelExercise exercise = finish(std::move(name), k, 0, rows.size() / 3, 3);
    exercise.input = std::move(rows);
    return exercise;
}

KernelExercise realArithmetic() {
    KernelWriter k;
    const Ref a = k.input(0), b = k.input(1), c = k.input(2);
    for (const Do op :
         {Do::Add, Do::Subtract, Do::Multiply, Do::Divide, Do::Equal, Do::NotEqual, Do::Less, Do::AtMost})
        k.output(k.emit(op, a, b));
    for (const Do op : {Do::Negate, Do::Abs, Do::Sqrt, Do::Floor, Do::Ceil, Do::Trunc})
        k.output(k.emit(op, a));
    const Ref product = k.times(a, b);
    k.output(k.plus(product, c)); // must not be fused
    k.output(k.emit(Do::Fma, a, b, c));
    k.output(k.emit(Do::Fma, a, b, k.emit(Do::Negate, product)));
    // What a careless compiler folds.
    for (const Do op : {Do::Add, Do::Subtract, Do::Multiply, Do::Divide}) {
        k.output(k.emit(op, a, k.real(0)));
        k.output(k.emit(op, k.real(0), a));
        k.output(k.emit(op, a, a));
    }
    k.output(k.emit(Do::Divide, a, k.real(3)));
    k.output(k.emit(Do::Not, k.less(a, b)));
    k.output(k.emit(Do::Select, k.less(a, b), a, b));
    return onHardValues("real arithmetic", k);
}

KernelExercise wholeArithmetic() {
    KernelWriter k;
    const Ref a = k.bitsOf(k.input(0)), b = k.toWhole(k.input(1));
    for (const Do op :
         {Do::Add, Do::Subtract, Do::Multiply, Do::And, Do::Or, Do::Xor, Do::ShiftLeft, Do::ShiftRight,
          Do::ShiftRightUnsigned, Do::Equal, Do::NotEqual, Do::Less, Do::AtMost})
        k.output(k.emit(op, a, b));
    k.output(k.toReal(a));
    k.output(k.emit(Do::FromBits, k.emit(Do::ShiftRightUnsigned, a, k.whole(2))));
    const Ref p = k.less(a, k.whole(0)), q = k.less(b, k.whole(2));
    for (const Do op : {Do::And, Do::Or, Do::Xor, Do::Equal, Do::NotEqual})
        k.output(k.emit(op, p, q));
    const Ref block = k.emit(Do::Philox, a, b, k.emit(Do::Seed));
    k.output(block);
    k.output(k.emit(Do::PhiloxHigh, block));
    k.output(k.emit(Do::Philox, b, k.whole(7), a));
    return onHardValues("whole arithmetic", k);
}

KernelExercise divergentLoops() {
    KernelWriter k;
    const Ref sample = k.sample();
    const Ref total = k.variable(k.input(0)), steps = k.variable(k.whole(0));
    k.repeat(k.masked(sample, 15), [&](Ref i, Ref outer) {
        const Ref round = k.emit(Do::Block);
        k.repeat(k.whole(6), [&](Ref j, Ref inner) {
            const Ref mixed = k.masked(k.plus(k.times(sample, i), j), 31);
            k.breakIf(k.emit(Do::Equal, mixed, k.whole(29)), outer);
            k.breakIf(k.emit(Do::Equal, mixed, k.whole(11)), round);
            k.emit(Do::If, k.less(k.get(total), k.real(0.5)));
            k.set(total, k.plus(k.get(total), k.real(0.37)));
            k.emit(Do::Else);
            k.set(total, k.times(k.get(total), k.real(-0.9)));
            k.breakIf(k.less(mixed, k.whole(9)), inner);
            k.emit(Do::End);
            k.set(steps, k.plus(k.get(steps), j));
        });
        k.set(steps, k.times(k.get(steps), k.whole(3)));
        k.emit(Do::End);
    });
    k.output(k.get(total));
    k.output(k.get(steps));
    return finish("divergent loops", k, 3, 301, 1);
}

// Sample i holds `base` + (i & 7) * `growth` numbers.
KernelExercise arrays(std::string name, int64_t base, int64_t growth, uint64_t count) {
    KernelWriter k;
    const Ref fixed = k.array(4), grown = k.array(0), sample = k.sample();
    k.repeat(k.whole(4), [&](Ref i, Ref) { k.emit(Do::Store, fixed, i, k.toReal(k.plus(i, sample))); });
    const Ref length = k.plus(k.whole(base), k.times(k.masked(sample, 7), k.whole(growth)));
    const Ref x = k.input(0);
    k.repeat(length, [&](Ref i, Ref) {
        k.emit(Do::Reserve, k.plus(i, k.whole(1)));
        const Ref slot = k.masked(k.plus(i, sample), 3);
        const Ref value = k.plus(k.emit(Do::Load, fixed, slot), x);
        k.emit(Do::Store, grown, i, value);
        k.when(k.less(x, k.real(0)), [&] { k.emit(Do::Store, fixed, slot, value); });
    });
    const Ref total = k.variable(k.real(0));
    k.repeat(length, [&](Ref i, Ref) {
        const Ref mirrored = k.emit(Do::Subtract, length, k.plus(i, k.whole(1)));
        const Ref halved = k.times(k.get(total), k.real(0.5));
        k.set(total, k.plus(halved, k.emit(Do::Load, grown, mirrored)));
    });
    k.output(k.get(total));
    k.output(k.emit(Do::Load, fixed, k.whole(2)));
    KernelExercise exercise = finish(std::move(name), k, 0, count, 1);
    exercise.demanding = growth > 8;
    return exercise;
}

// Word 0 of the data is a length, which guards a read that would be far out of bounds.
KernelExercise gathers() {
    KernelWriter k;
    const Ref sample = k.sample(), length = k.data(Type::Whole, k.whole(0));
    const Ref found = k.variable(k.real(-1));
    const Ref index = k.times(k.times(sample, sample), k.times(sample, k.masked(sample, 1)));
    k.when(k.less(index, length), [&] { k.set(found, k.data(Type::Real, k.plus(index, k.whole(1)))); });
    k.when(k.less(length, k.whole(0)), [&] { k.set(found, k.data(Type::Real, k.whole(1LL << 40))); });
    k.output(k.get(found));
    k.repeat(length, [&](Ref i, Ref) {
        const Ref weight = k.data(Type::Real, k.plus(i, k.whole(1)));
        k.set(found,
              k.emit(Do::Fma, weight, k.emit(Do::Input, k.masked(k.plus(i, sample), 3)), k.get(found)));
    });
    k.output(k.get(found));
    k.output(k.table(Type::Whole, {5, UINT64_MAX, 1ULL << 40, 0}, k.masked(sample, 3)));
    k.output(k.table(Type::Real, {1, 0x3FF8ULL << 48}, k.masked(sample, 1)));
    const Ref column = k.plus(k.whole(k.outputs), k.masked(sample, 1));
    k.emit(Do::Output, column, k.toReal(sample));
    k.outputs += 2;
    KernelExercise exercise = finish("gathers", k, 1, 1025, 4);
    exercise.data = {37};
    for (const double weight : randomValues(37, Values::Plain, 6))
        exercise.data.push_back(std::bit_cast<uint64_t>(weight));
    return exercise;
}

// One sample in `period` fails inside a loop, which would then read out of bounds and go on without end.
KernelExercise failures(Mode mode, int64_t period, uint64_t count) {
    KernelWriter k(mode);
    const Ref sample = k.sample();
    const Ref sound =
        k.emit(Do::NotEqual, k.masked(k.times(sample, k.whole(5)), period - 1), k.whole(period / 2));
    const Ref total = k.variable(k.toReal(sample));
    k.repeat(k.emit(Do::Select, sound, k.whole(4), k.whole(INT64_MAX)), [&](Ref i, Ref) {
        k.emit(Do::Require, k.emit(Do::Or, sound, k.less(i, k.whole(2))));
        const Ref index =
            k.emit(Do::Select, k.emit(Do::Or, sound, k.less(i, k.whole(2))), i, k.whole(1LL << 44));
        k.set(total, k.plus(k.get(total), k.toReal(k.table(Type::Whole, {3, 1, 4, 1}, index))));
    });
    k.output(k.emit(Do::Sqrt, k.get(total)));
    KernelExercise exercise = finish(
        text("{} where one in {} fails", mode == Mode::Risk ? "a risk" : "a map", period), k, 2, count);
    exercise.threshold = 9;
    return exercise;
}

// One sample in `period` is handed over, at one of two sites. Going on would read out of bounds.
KernelExercise handOvers(Mode mode, int64_t period, uint64_t count) {
    KernelWriter k(mode);
    const Ref sample = k.sample();
    const Ref rare =
        k.emit(Do::Equal, k.masked(k.times(sample, k.whole(5)), period - 1), k.whole(period / 2));
    const Ref total = k.variable(k.toReal(sample));
    k.repeat(k.masked(k.times(sample, sample), 7), [&](Ref i, Ref) {
        k.when(k.emit(Do::And, rare, k.less(k.real(200), k.get(total))),
               [&] { k.handOver(ir::kMaxSites - 1); });
        k.set(total, k.plus(k.get(total), k.toReal(i)));
    });
    k.when(rare, [&] { k.handOver(0); });
    const Ref index = k.emit(Do::Select, rare, k.whole(1LL << 44), k.masked(sample, 1));
    k.output(k.plus(k.get(total), k.toReal(k.table(Type::Whole, {3, 1}, index))));
    return finish(text("{} where one in {} is handed over", mode == Mode::Risk ? "a risk" : "a map", period),
                  k, 2, count);
}

KernelExercise iteration(uint64_t repeats, uint64_t count) {
    KernelWriter k(Mode::Iterate);
    const Ref x = k.variable(k.input(0)), y = k.variable(k.input(1));
    k.repeat(k.emit(Do::Repeats), [&](Ref, Ref) {
        const Ref old = k.emit(Do::Abs, k.get(x));
        k.set(x, k.times(k.times(k.real(3.9), old), k.emit(Do::Subtract, k.real(1), old)));
        k.set(y, k.plus(k.get(y), old));
    });
    k.output(k.get(x));
    k.output(k.get(y));
    KernelExercise exercise = finish(text("an iteration of {} steps", repeats), k, 1, count, 2);
    exercise.repeats = repeats;
    exercise.demanding = repeats > 10'000;
    return exercise;
}

// Some samples run past the loop cap of a software driver.
KernelExercise longLoop() {
    KernelWriter k;
    const Ref total = k.variable(k.input(0));
    const Ref slow = k.emit(Do::Equal, k.masked(k.sample(), 15), k.whole(6));
    k.repeat(k.emit(Do::Select, slow, k.whole(70'000), k.whole(9)),
             [&](Ref, Ref) { k.set(total, k.plus(k.get(total), k.real(0.1))); });
    k.output(k.get(total));
    KernelExercise exercise = finish("a long loop", k, 0, 24, 1);
    exercise.demanding = true;
    return exercise;
}

KernelExercise tree(uint64_t first, uint64_t count) {
    KernelWriter k(Mode::Risk);
    const Ref bits = k.emit(Do::Philox, k.sample(), k.whole(1), k.emit(Do::Seed));
    k.output(k.times(k.toReal(bits), k.real(0x1p-60)));
    KernelExercise exercise = finish(text("a tree of {} from {}", count, first), k, first, count);
    exercise.threshold = 2.5;
    return exercise;
}

KernelExercise treeOf(std::string name, const std::vector<double>& outcomes) {
    KernelWriter k(Mode::Risk);
    k.output(k.data(Type::Real, k.masked(k.sample(), static_cast<int64_t>(outcomes.size()) - 1)));
    KernelExercise exercise = finish("a tree of " + std::move(name), k, 1, 1022);
    for (const double outcome : outcomes)
        exercise.data.push_back(std::bit_cast<uint64_t>(outcome));
    exercise.threshold = -1;
    return exercise;
}

KernelExercise mathFunction(size_t index) {
    KernelWriter k;
    const Ref a = k.input(0);
    const Ref b = ir::kMathFunctions[index].operands > 1 ? k.input(1) : ir::kNoRef;
    k.output(k.math(static_cast<MathFunction>(index), a, b));
    return onHardValues(text("math {}", ir::kMathFunctions[index].name), k);
}

// Few hard values are valid parameters. These grow from sample to sample, through every method.
KernelExercise distributionFunction(size_t index) {
    using enum MathFunction;
    KernelWriter k;
    const auto function = static_cast<MathFunction>(index);
    const bool counts = function == BinomialCdf || function == BinomialQuantile;
    const Ref share = k.emit(Do::Abs, k.input(0));
    const Ref power = k.toReal(k.emit(Do::ShiftLeft, k.whole(3), k.masked(k.sample(), 15)));
    const Ref size = counts ? power : k.times(power, k.real(0.01));
    const Ref last = ir::kMathFunctions[index].operands < 3 ? ir::kNoRef
                     : counts                               ? k.real(0.5)
                                                            : k.plus(size, k.real(1));
    const bool scales = function == GammaCdf || function == PoissonCdf || function == BinomialCdf;
    k.output(k.math(function, scales ? k.times(k.times(share, size), k.real(1.2)) : share, size, last));
    KernelExercise exercise = finish(text("math {}", ir::kMathFunctions[index].name), k, 0, 200, 1);
    exercise.lengthy = true;
    return exercise;
}

// The parameter doubles from sample to sample, through every method that a distribution may have.
KernelExercise distribution(size_t index) {
    KernelWriter k;
    const size_t operands = ir::kDistributions[index].operands;
    const auto kind = static_cast<Distribution>(index);
    const Ref power = k.toReal(k.emit(Do::ShiftLeft, k.whole(3), k.masked(k.sample(), 15)));
    const bool counts = kind == Distribution::Integer || kind == Distribution::Binomial;
    const Ref a = operands == 0 ? ir::kNoRef : counts ? power : k.times(power, k.real(0.07));
    const Ref b = operands == 2 ? k.emit(Do::Abs, k.input(0)) : ir::kNoRef;
    k.output(k.draw(kind, a, b));
    k.output(k.draw(kind, a, b));
    k.output(k.draw(Distribution::Uniform));
    return finish(text("draws of {}", ir::kDistributions[index].name), k, 0, 200, 1);
}

KernelExercise unevenDraws() {
    KernelWriter k;
    const Ref total = k.variable(k.real(0));
    k.repeat(k.masked(k.sample(), 7), [&](Ref, Ref) {
        const Ref draw = k.draw(Distribution::Uniform);
        k.when(k.less(draw, k.real(0.4)), [&] { k.set(total, k.draw(Distribution::Normal)); });
    });
    k.output(k.get(total));
    k.when(k.less(k.get(total), k.real(0)), [&] { k.emit(Do::Stream, k.toReal(k.masked(k.sample(), 3))); });
    k.output(k.draw(Distribution::Uniform));
    return finish("uneven draws and streams", k, 5, 200);
}

} // namespace

KernelExercise typicalModel(uint64_t samples) {
    KernelWriter k(Mode::Risk);
    const Ref price = k.variable(k.real(100));
    const Ref drift = k.data(Type::Real, k.whole(0)), swing = k.data(Type::Real, k.whole(1));
    k.repeat(k.whole(252), [&](Ref, Ref) {
        const Ref step = k.plus(drift, k.times(swing, k.draw(Distribution::Normal)));
        const Ref growth = k.math(MathFunction::Exp, step);
        k.set(price, k.times(k.get(price), growth));
    });
    k.output(k.emit(Do::Subtract, k.real(100), k.get(price)));
    KernelExercise exercise = finish("a price over 252 days", k, 0, samples);
    exercise.data = {std::bit_cast<uint64_t>(-0.04 / 504), std::bit_cast<uint64_t>(0.2 / std::sqrt(252.0))};
    exercise.threshold = 25;
    return exercise;
}

std::vector<KernelExercise> selfCheckKernelExercises() {
    return {realArithmetic(), divergentLoops(), reductionExercises()[0]};
}

std::vector<KernelExercise> standardKernelExercises() {
    std::vector<KernelExercise> all = selfCheckKernelExercises();
    all.insert(all.end(), {wholeArithmetic(),
                           arrays("arrays", 0, 3, 130),
                           arrays("arrays that outgrow their room", 2, 585, 19),
                           gathers(),
                           failures(Mode::Map, 64, 300),
                           failures(Mode::Map, 2, 150),
                           failures(Mode::Map, 1, 70),
                           failures(Mode::Risk, 512, 2000),
                           failures(Mode::Risk, 4, 150),
                           handOvers(Mode::Map, 4, 300),
                           handOvers(Mode::Risk, 512, 9000),
                           iteration(0, 9),
                           iteration(50, 130),
                           iteration(70'000, 3),
                           longLoop(),
                           tree((uint64_t{1} << 33) - 301, 9000),
                           tree(0, 1),
                           tree(0, 20'000),
                           treeOf("zeros", {0, -0.0}),
                           treeOf("negative zeros", {-0.0}),
                           treeOf("wild values", randomValues(1024, Values::Wild, 7)),
                           treeOf("tiny values", randomValues(64, Values::Tiny, 8)),
                           unevenDraws(),
                           typicalModel(37)});
    const std::vector<KernelExercise> reductions = reductionExercises();
    all.insert(all.end(), reductions.begin() + 1, reductions.end());
    for (size_t index = 0; index < std::size(ir::kMathFunctions); ++index)
        all.push_back(ir::isLong(static_cast<MathFunction>(index)) ? distributionFunction(index)
                                                                   : mathFunction(index));
    for (size_t index = 0; index < std::size(ir::kDistributions); ++index)
        all.push_back(distribution(index));
    return all;
}

} // namespace pyre
