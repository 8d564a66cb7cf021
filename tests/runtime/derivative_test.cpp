#include "runtime/exercise/derivative_kernels.h"
#include "runtime/exercise/kernel_writer.h"
#include "runtime/exercise/values.h"
#include "runtime/ir/derivative/gradient.h"
#include "runtime/ir/expand.h"
#include "runtime/ir/lower.h"
#include "runtime/ir/validate.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <cmath>
#include <cstdlib>

using namespace pyre;
using namespace pyre::ir::derivative;
using ir::MathFunction;
using ir::Ref;
using Do = ir::Op;

namespace {

using Row = std::vector<double>;

std::optional<Row> rowOf(ir::Evaluator& evaluator, const KernelExercise& exercise, uint64_t sample) {
    Row row(exercise.outputWidth);
    return evaluator.run(exercise.arguments(), sample, row.data()) ? std::optional(row) : std::nullopt;
}

std::optional<Row> rowOf(const KernelExercise& exercise, uint64_t sample = 0) {
    REQUIRE_THAT(ir::validate(exercise.kernel), Catch::Equals(""));
    const ir::Kernel lowered = ir::lower(exercise.kernel);
    ir::Evaluator evaluator(lowered);
    return rowOf(evaluator, exercise, sample);
}

Row finished(const std::optional<Row>& row) {
    REQUIRE(row);
    return row.value_or(Row{});
}

// With Richardson's extrapolation.
double difference(const std::function<double(double)>& f, double x, double step) {
    const auto central = [&](double h) { return (f(x + h) - f(x - h)) / (2 * h); };
    return (4 * central(step / 2) - central(step)) / 3;
}

KernelExercise modelOf(KernelWriter& k, const Row& inputs) {
    KernelExercise exercise{"", std::move(k.kernel), 0, 1};
    for (const double input : inputs)
        exercise.data.push_back(std::bit_cast<uint64_t>(input));
    exercise.outputWidth = 1;
    return exercise;
}

// Of one instruction on as many inputs as there are.
void checkOperation(Do op, uint64_t bits, const Row& inputs, double tolerance = 1e-8) {
    CAPTURE(op == Do::Math ? ir::kMathFunctions[bits].name : ir::infoOf(op).name, inputs);
    KernelWriter k;
    ir::Instruction instruction{.op = op, .type = ir::Type::Real, .bits = bits};
    for (size_t i = 0; i < inputs.size(); ++i)
        instruction.operand(i) = k.data(ir::Type::Real, k.whole(static_cast<int64_t>(i)));
    k.output(k.add(instruction));
    const SmoothModel model(modelOf(k, inputs), inputs.size());
    const std::optional<Row> row = rowOf(differentiated(model, false));
    REQUIRE(row);
    for (size_t i = 0; i < inputs.size(); ++i) {
        const auto moved = [&](double x) {
            Row at = inputs;
            at[i] = x;
            at.resize(3);
            const auto word = [&](size_t j) { return std::bit_cast<uint64_t>(at[j]); };
            return op == Do::Math
                       ? ir::valueOf(static_cast<MathFunction>(bits), at[0], at[1], at[2])
                       : std::bit_cast<double>(ir::calculate(op, ir::Type::Real, word(0), word(1), word(2)));
        };
        const double wanted = difference(moved, inputs[i], 1e-4 * std::abs(inputs[i]));
        if (!std::isnan(wanted)) // as for a binomial's whole number of trials
            CHECK(finished(row)[1 + i] ==
                  Approx(wanted).epsilon(tolerance).margin(1e-10 * std::abs(finished(row)[0] / inputs[i])));
    }
}

std::vector<Row> pointsFor(MathFunction function) {
    using enum MathFunction;
    switch (function) {
    case Remainder: return {{7.3, 2.1}, {-7.3, 2.1}, {7.3, -2.1}};
    case Power: return {{1.7, 2.3}, {0.2, -1.5}};
    case Log:
    case Log2:
    case Log10:
    case NormalQuantile: return {{0.3}, {1e-9}, {0.96}};
    case Asin:
    case Acos:
    case Log1p: return {{0.3}, {-0.9}};
    case LogGamma: return {{0.01}, {2.5}, {170.5}, {-3.3}};
    case RoundTo: return {{1.2345, 2}};
    case TCdf: return {{0.7, 4}, {-30, 2.5}, {3, 1e5}};
    case GammaCdf: return {{0.7, 0.3}, {95, 100}, {1e-3, 4}};
    case BetaCdf: return {{0.3, 2, 5}, {0.8, 0.5, 0.7}};
    case TQuantile:
    case GammaQuantile: return {{0.3, 4}, {1e-8, 2.5}, {0.99, 70}};
    case BetaQuantile: return {{0.3, 2, 5}, {0.9, 0.5, 0.7}};
    case PoissonCdf: return {{3.5, 2.2}, {0.5, 0.1}, {-1.5, 2}};
    case PoissonQuantile: return {{0.3, 2.2}};
    case BinomialCdf: return {{3.5, 10, 0.3}, {0.5, 1, 0.6}, {12.5, 10, 0.3}};
    case BinomialQuantile: return {{0.3, 10, 0.35}};
    case Atan2:
    case Hypot:
    case Min:
    case Max: return {{0.3, 1.7}, {-2.2, -0.6}, {1.1, -4}};
    default: return {{0.3}, {-1.7}, {5.2}};
    }
}

} // namespace

TEST_CASE("each operation's derivative agrees with differences") {
    for (const Do op : {Do::Add, Do::Subtract, Do::Multiply, Do::Divide})
        checkOperation(op, 0, {1.3, -0.7});
    checkOperation(Do::Fma, 0, {1.3, -0.7, 4});
    for (const Do op : {Do::Negate, Do::Abs, Do::Floor, Do::Ceil, Do::Trunc})
        for (const double x : {1.3, -2.6})
            checkOperation(op, 0, {x});
    checkOperation(Do::Sqrt, 0, {1.3});
    for (uint64_t function = 0; function < std::size(ir::kMathFunctions); ++function)
        for (const Row& point : pointsFor(static_cast<MathFunction>(function)))
            checkOperation(Do::Math, function, point,
                           ir::isLong(static_cast<MathFunction>(function)) ? 1e-6 : 1e-8);
}

TEST_CASE("a path's derivatives agree with differences on the same draws") {
    const SmoothModel model(pathModel(30), kInputsOfPath);
    for (uint64_t sample = 0; sample < 4; ++sample) {
        const Row row = finished(rowOf(differentiated(model, false), sample));
        for (size_t i = 0; i < kInputsOfPath; ++i) {
            const auto moved = [&](double x) {
                KernelExercise other = model.exercise;
                other.data[i] = std::bit_cast<uint64_t>(x);
                return rowOf(other, sample).value()[0];
            };
            CHECK(row[1 + i] == Approx(difference(moved, model.point.inputs[i], 1e-6)).epsilon(1e-6));
        }
    }
}

TEST_CASE("checkpoints change no bit, and their room grows as the root of the steps") {
    const auto roomFor = [](int64_t steps, bool compares) {
        const SmoothModel model(pathModel(steps), kInputsOfPath);
        const KernelExercise cut = differentiated(model, true);
        const ir::Kernel lowered = ir::lower(cut.kernel);
        ir::Evaluator evaluator(lowered);
        const Row row = rowOf(evaluator, cut, 0).value();
        if (compares)
            CHECK(std::ranges::equal(row, rowOf(differentiated(model, false)).value(), sameBits));
        return evaluator.room;
    };
    roomFor(900, true);
    CHECK(roomFor(64'000, false) < 5 * roomFor(4000, false));
}

TEST_CASE("a tape that grows too long asks for checkpoints in the loop that fills it") {
    const SmoothModel model(pathModel(5000), kInputsOfPath);
    Derivatives derivatives(model.exercise.kernel, model.inputWords);
    const Runner runner;
    const Gradient gradient(derivatives, model.point, runner);
    ir::Arguments arguments = gradient.data().arguments(model.exercise.seed);
    Row row(arguments.outputWidth = gradient.width());
    Program& plain = gradient.kernel().program(ir::Mode::Map);
    REQUIRE(!plain.evaluate(runner, arguments, 0, row.data()));
    REQUIRE(gradient.kernel().adaptTo(plain.site()));
    REQUIRE(gradient.kernel().program(ir::Mode::Map).evaluate(runner, arguments, 0, row.data()));
    const Row wanted = finished(rowOf(differentiated(model, true)));
    for (size_t i = 0; i < kInputsOfPath; ++i)
        CHECK(row[gradient.firstColumn() + i] == Approx(wanted[1 + i]).epsilon(1e-12));
}

TEST_CASE(
    "on random kernels, reverse mode agrees with forward mode, with checkpoints and with a shared set-up") {
    const char* asked = std::getenv("ASH_RANDOM_KERNELS");
    size_t compared = 0, withSetUp = 0;
    for (uint64_t seed = 0; seed < (asked ? std::strtoull(asked, nullptr, 10) : 200); ++seed) {
        CAPTURE(seed);
        const SmoothModel model(randomKernelWithOneOutput(seed), kInputsOfRandomKernel);
        const std::optional<Row> plain = rowOf(model.exercise);
        const std::optional<Row> row = rowOf(differentiated(model, false));
        const std::optional<Row> cut = rowOf(differentiated(model, true));
        REQUIRE(row.has_value() == cut.has_value());
        if (!row)
            continue;
        REQUIRE(std::ranges::equal(*row, finished(cut), sameBits));
        REQUIRE(sameBits((*row)[0], finished(plain)[0]));

        Derivatives derivatives(model.exercise.kernel, model.inputWords);
        const Runner runner;
        const auto argumentsOf = [&](const Data& data, size_t width) {
            ir::Arguments arguments = data.arguments(model.exercise.seed);
            arguments.input = model.exercise.input.data();
            arguments.inputWidth = model.exercise.inputWidth;
            arguments.outputWidth = width;
            return arguments;
        };
        double largest = 0;
        for (size_t i = 1; i < row->size(); ++i)
            largest = std::max(largest, std::abs((*row)[i]));
        for (size_t i = 0; i < kInputsOfRandomKernel; ++i) {
            Data data(model.point);
            std::vector<uint64_t> direction(data.words.size());
            direction[kSettings + i] = std::bit_cast<uint64_t>(1.0);
            data.append(Setting::Direction, direction);
            data.set(Setting::Limit, INT64_MAX);
            Row probed(kProbeColumns);
            REQUIRE(derivatives.probe(false).evaluate(runner, argumentsOf(data, kProbeColumns), 0,
                                                      probed.data()));
            if (std::isfinite(probed[kSlope]))
                REQUIRE((*row)[1 + i] == Approx(probed[kSlope]).margin(1e-9 * (1 + largest)));
        }
        compared += largest > 0;

        const Gradient gradient(derivatives, model.point, runner);
        Row split(gradient.width());
        if (!derivatives.setUp() ||
            !gradient.kernel()
                 .program(ir::Mode::Map)
                 .evaluate(runner, argumentsOf(gradient.data(), split.size()), 0, split.data()))
            continue;
        ++withSetUp;
        REQUIRE(sameBits(split[0], (*row)[0]));
        for (size_t i = 0; i < kInputsOfRandomKernel; ++i)
            REQUIRE(split[gradient.firstColumn() + i] == Approx((*row)[1 + i]).margin(1e-9 * (1 + largest)));
    }
    CHECK(compared > 50);
    CHECK(withSetUp > 0);
}
