// Generated code against ir::Evaluator.
#include "runtime/exercise/values.h"
#include "tests/backends/gpu_kernels/gpu.h"

#include <catch2/catch.hpp>

#include <cstdlib>

using namespace pyre;
using namespace test;
using Do = ir::Op;
using ir::Ref;

TEST_CASE("the standard kernels give the evaluator's bits") {
    const auto gpu = makeGpu();
    for (const KernelExercise& exercise : standardKernelExercises()) {
        if (exercise.lengthy && gpu->device().info().software)
            continue;
        const KernelChecker checked = gpu->check(exercise);
        CHECK(checked.finished + checked.failed > 0);
    }
}

TEST_CASE("random kernels give the evaluator's bits") {
    const auto gpu = makeGpu();
    // A longer hunt: ASH_RANDOM_KERNELS=1000.
    const char* wanted = std::getenv("ASH_RANDOM_KERNELS");
    const uint64_t count = wanted ? std::stoull(wanted) : 8;
    uint64_t finished = 0;
    for (uint64_t seed = 1; seed <= count; ++seed) {
        CAPTURE(seed);
        finished += gpu->check(randomKernelExercise(seed, seed % 8 == 0)).finished;
    }
    CHECK(finished > count);
}

TEST_CASE("a zero that a compiler could work out is not folded") {
    KernelWriter k;
    const Ref x = k.input(0), sample = k.sample();
    const Ref two = k.get(k.variable(k.real(2)));
    const Ref nothing = k.emit(Do::Xor, sample, sample);
    for (const Ref zero : {k.emit(Do::Subtract, two, two), k.toReal(nothing), k.emit(Do::FromBits, nothing),
                           k.emit(Do::Floor, k.get(k.variable(k.real(0.5))))}) {
        k.output(k.times(x, zero));
        k.output(k.plus(x, zero));
        k.output(k.emit(Do::Subtract, zero, x));
    }
    KernelExercise exercise = exerciseOf(k, specialValues().size(), 1);
    exercise.input = specialValues();
    CHECK(makeGpu()->check(exercise).finished == exercise.count);
}

TEST_CASE("hundreds of early exits in a row are all taken") {
    KernelWriter k;
    const Ref sample = k.sample();
    const Ref result = k.variable(k.real(-1));
    const Ref function = k.emit(Do::Block);
    Ref value = k.toReal(sample);
    for (int64_t exit = 0; exit < 150; ++exit) {
        value = k.plus(value, k.real(0.1));
        k.emit(Do::Require, k.emit(Do::NotEqual, sample, k.whole(exit + 160)));
        k.when(k.emit(Do::Equal, sample, k.whole(exit)), [&] {
            k.set(result, value);
            k.emit(Do::Break, function);
        });
    }
    k.emit(Do::End);
    k.output(k.get(result));
    const KernelExercise exercise = exerciseOf(k, 163);
    const KernelChecker checked = makeGpu()->check(exercise);
    CHECK(checked.finished == 160);
    CHECK(checked.failed == 3);
}

TEST_CASE("short, long and growing arrays do not overlap") {
    KernelWriter k;
    const std::pair<Ref, int64_t> arrays[] = {
        {k.array(0), 200}, {k.array(32), 32}, {k.array(33), 33}, {k.array(0), 70}, {k.array(300), 300}};
    const Ref sample = k.sample();
    const Ref next = k.variable(k.input(0)), total = k.variable(k.real(0));
    for (const auto& each : arrays) {
        k.emit(Do::Reserve, k.whole(k.at(each.first).bits == 0 ? each.second : 0));
        k.repeat(k.whole(each.second), [&](Ref i, Ref) {
            k.set(next, k.plus(k.get(next), k.toReal(sample)));
            k.emit(Do::Store, each.first, i, k.get(next));
        });
    }
    for (const auto& each : arrays) {
        k.repeat(k.whole(each.second), [&](Ref i, Ref) {
            k.set(total, k.plus(k.times(k.get(total), k.real(0.99)), k.emit(Do::Load, each.first, i)));
        });
    }
    k.output(k.get(total));
    const KernelExercise exercise = exerciseOf(k, 70, 1);
    CHECK(makeGpu()->check(exercise).finished == 70);
}

TEST_CASE("the device's tree sum holds for any values and any threshold") {
    KernelWriter k(ir::Mode::Risk);
    k.output(k.data(ir::Type::Real, k.masked(k.sample(), 4095)));
    KernelExercise exercise = exerciseOf(k, 2 * 4096);
    exercise.first = uint64_t{1} << 40;
    exercise.data.resize(4096);
    const auto gpu = makeGpu();
    const auto code = gpu->load(exercise);

    std::vector<std::vector<double>> sets{
        randomValues(4096, Values::Plain, 1), randomValues(4096, Values::Tiny, 2),
        randomValues(4096, Values::Wild, 3), std::vector(4096, -0.0), std::vector(4096, 0x1p-1074)};
    for (const double odd : {0.0, HUGE_VAL, -HUGE_VAL, std::bit_cast<double>(0xFFF8000000000001)})
        sets.emplace_back(4096, -0.0)[1234] = odd;
    for (const std::vector<double>& values : sets) {
        std::ranges::transform(values, exercise.data.begin(),
                               [](double x) { return std::bit_cast<uint64_t>(x); });
        for (const double threshold : {0.0, -0.0, -HUGE_VAL, double{NAN}}) {
            CAPTURE(values[1234], threshold);
            exercise.threshold = threshold;
            CHECK_THAT(
                KernelChecker(exercise).mismatch(
                    code.get(), [&](const KernelPiece& piece) { return gpu->device().runKernel(piece, {}); }),
                Catch::Equals(""));
        }
    }
}

TEST_CASE("the generated text is listed with the script's lines") {
    KernelWriter k;
    k.kernel.files = {"main.ash", "model.ash"};
    k.place = {0, 3};
    const Ref x = k.input(0);
    k.place = {1, 12};
    const Ref root = k.emit(Do::Sqrt, x);
    k.place = {0, 4};
    k.output(root);
    const auto gpu = makeGpu();
    const CodeTarget target = gpu->device().codeTarget();
    CodeGenerator& generator = generatorOf(gpu->device());
    const GeneratedCode plain = generator.generate(k.kernel, target.name, false);
    const GeneratedCode listed = generator.generate(k.kernel, target.name, true);
    CHECK(plain.stages.empty());
    CHECK(plain.bytes == listed.bytes);
    REQUIRE_FALSE(listed.stages.empty());
    CHECK(listed.stages.back().name == (target.plugin == "glsl" ? "glsl" : "ptx"));
    const ir::Listing& listing = listed.stages.back().listing;
    const auto line = std::ranges::find_if(
        listing, [](const ir::ListingLine& each) { return each.text.find("sqrt") != std::string::npos; });
    REQUIRE(line != listing.end());
    CHECK(line->place == ir::Place{1, 12});
}
