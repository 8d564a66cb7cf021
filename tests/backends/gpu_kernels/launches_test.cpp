// How a piece is cut into launches, and what becomes of samples that do not end.
#include "runtime/exercise/values.h"
#include "tests/backends/gpu_kernels/gpu.h"

#include <catch2/catch.hpp>

using namespace pyre;
using namespace test;
using ir::Mode;
using Do = ir::Op;
using ir::Ref;
using Cause = Leftover::Cause;

namespace {

const auto kNothingWrong = Catch::Equals("");

class CountingWatcher final : public Watcher {
public:
    explicit CountingWatcher(uint64_t looks) : looksLeft(looks) {}

    bool keepGoing(double /*fraction*/) override { return looksLeft-- > 1; }

private:
    uint64_t looksLeft;
};

// For what the evaluator could not finish.
struct Run {
    Run(Gpu& gpu, const KernelExercise& exercise, const RunContext& context = {})
        : code(gpu.load(exercise)), output(exercise.count * exercise.outputWidth) {
        KernelPiece piece{code.get(), exercise.arguments(), 0, exercise.count};
        piece.arguments.output = output.data();
        result = gpu.device().runKernel(piece, context);
        if (result.status == PieceStatus::Done)
            REQUIRE_THAT(malformation(piece, result, exercise.kernel.mode), kNothingWrong);
    }

    bool leaves(const std::vector<Leftover>& wanted) const {
        return std::ranges::equal(result.leftovers, wanted, [](const Leftover& a, const Leftover& b) {
            return a.first == b.first && a.count == b.count && a.cause == b.cause;
        });
    }

    std::shared_ptr<LoadedKernel> code;
    std::vector<double> output;
    KernelResult result;
};

// Samples from `first` up to `end` never leave their loop.
KernelExercise endless(Mode mode, uint64_t count, int64_t first, int64_t end) {
    KernelWriter k(mode);
    const Ref sample = k.sample();
    const Ref loop = k.emit(Do::Loop);
    k.breakIf(k.emit(Do::Or, k.less(sample, k.whole(first)), k.emit(Do::AtMost, k.whole(end), sample)), loop);
    k.emit(Do::End);
    k.output(k.toReal(sample));
    return exerciseOf(k, count);
}

// Counts its steps. Sample `failing` fails at the third.
KernelExercise counting(uint64_t count, uint64_t repeats, int64_t failing = -1) {
    KernelWriter k(Mode::Iterate);
    const Ref x = k.variable(k.input(0));
    const Ref sound = k.emit(Do::NotEqual, k.sample(), k.whole(failing));
    k.repeat(k.emit(Do::Repeats), [&](Ref, Ref) {
        k.emit(Do::Require, k.emit(Do::Or, sound, k.less(k.get(x), k.real(2))));
        k.set(x, k.plus(k.get(x), k.real(1)));
    });
    k.output(k.get(x));
    KernelExercise exercise = exerciseOf(k, count, 1);
    std::ranges::fill(exercise.input, 0);
    exercise.repeats = repeats;
    return exercise;
}

std::string mismatch(Gpu& gpu, const KernelExercise& exercise, LoadedKernel& code, uint64_t callId = 0) {
    return KernelChecker(exercise).mismatch(
        &code, [&](const KernelPiece& piece) { return gpu.device().runKernel(piece, {.callId = callId}); });
}

} // namespace

TEST_CASE("an endless sample is left over, and samples far from it finish") {
    const Mode mode = GENERATE(Mode::Map, Mode::Risk);
    const Run run(*makeGpu(), endless(mode, 20'000, 13'001, 13'002));
    REQUIRE(run.result.leftovers.size() == 1);
    // Lavapipe cuts the loops of a whole vector.
    const Leftover left = run.result.leftovers[0];
    CHECK(left.cause == Cause::TooLong);
    CHECK(13'001 - left.first < left.count);
    CHECK(left.count <= 16);
    CHECK((mode == Mode::Risk || run.output.back() == 19'999));
}

TEST_CASE("a device that meets only endless samples gives up") {
    const auto gpu = makeGpu();
    const uint64_t before = gpu->traffic().launches;
    const Run run(*gpu, endless(Mode::Risk, uint64_t{1} << 40, 0, INT64_MAX));
    REQUIRE(run.result.leftovers.size() == 2);
    CHECK(run.result.leftovers[0].cause == Cause::TooLong);
    CHECK(run.result.leftovers[1].cause == Cause::Abandoned);
    CHECK(gpu->traffic().launches - before < 60);
}

TEST_CASE("a piece that would run for years is cancelled, and the device goes on") {
    const auto gpu = makeGpu();
    for (const KernelExercise& exercise : {endless(Mode::Risk, uint64_t{1} << 52, 0, 0),
                                           counting(5, uint64_t{1} << 52), endless(Mode::Map, 100, 0, 100)}) {
        CountingWatcher watcher(exercise.kernel.mode == Mode::Map ? 3 : 12);
        CHECK(Run(*gpu, exercise, {.watcher = &watcher}).result.status == PieceStatus::Cancelled);
    }
    gpu->check(busyExercise(Mode::Map, 100));
}

TEST_CASE("many steps are spread over launches and stay on the device") {
    const auto gpu = makeGpu();
    const uint64_t before = gpu->traffic().launches;
    const Run run(*gpu, counting(3, 300'000));
    CHECK(run.leaves({}));
    CHECK(run.output == std::vector<double>(3, 300'000));
    CHECK(gpu->traffic().launches - before > 1);
    CHECK(gpu->traffic().launches - before < 1000);
}

TEST_CASE("a failed sample does not wait for later ones that go on for years") {
    const Run run(*makeGpu(), counting(1000, uint64_t{1} << 52, 0));
    CHECK(run.leaves({{0, 1, Cause::Failed}, {1, 999, Cause::Abandoned}}));
}

TEST_CASE("many failures keep the lists short") {
    KernelWriter k(Mode::Risk);
    const Ref sample = k.sample();
    k.emit(Do::Require,
           k.emit(Do::Or, k.less(sample, k.whole(9000)), k.emit(Do::Equal, k.masked(sample, 1), k.whole(1))));
    k.output(k.real(1));
    const Run run(*makeGpu(), exerciseOf(k, uint64_t{1} << 40));
    CHECK(run.result.leftovers.front().first == 9000);
    CHECK(run.result.leftovers.back().cause == Cause::Abandoned);
    CHECK(run.result.leftovers.size() <= 70);
    CHECK(run.result.nodes.size() <= 80);
}

TEST_CASE("samples that are handed over stop no others, and soon stop being run twice") {
    KernelWriter k(Mode::Risk);
    k.when(k.emit(Do::Equal, k.masked(k.sample(), 1023), k.whole(7)), [&] { k.handOver(2); });
    k.output(k.toReal(k.sample()));
    const auto gpu = makeGpu();
    const Run run(*gpu, exerciseOf(k, 100 * 1024));
    REQUIRE(run.result.leftovers.size() == 100);
    for (const Leftover& leftover : run.result.leftovers)
        CHECK((leftover.cause == Cause::HandedOver && leftover.site == 2 && leftover.first % 1024 == 7));
    CHECK(gpu->traffic().launches < 30);
}

TEST_CASE("room grows up to its limit, and is remembered") {
    KernelWriter k;
    const Ref list = k.array(0);
    const Ref length = k.data(ir::Type::Whole, k.sample());
    const Ref last = k.plus(length, k.whole(-1));
    k.emit(Do::Reserve, length);
    k.emit(Do::Store, list, k.whole(0), k.real(5));
    k.emit(Do::Store, list, last, k.toReal(length));
    k.output(k.plus(k.emit(Do::Load, list, k.whole(0)), k.emit(Do::Load, list, last)));
    KernelExercise exercise = exerciseOf(k, 7);
    exercise.data = {1, 64, 65, 4097, ir::kMaxRoom + 1, UINT64_MAX, 2};

    const auto gpu = makeGpu();
    const auto code = gpu->load(exercise);
    uint64_t launches[2];
    for (uint64_t& taken : launches) {
        const uint64_t before = gpu->traffic().launches;
        CHECK_THAT(mismatch(*gpu, exercise, *code), kNothingWrong);
        taken = gpu->traffic().launches - before;
    }
    CHECK(launches[0] > 1);
    CHECK(launches[1] == 1);
}

TEST_CASE("a call's data is uploaded once, and another call's is not mistaken for it") {
    KernelExercise exercise = busyExercise(Mode::Risk, 100);
    const auto gpu = makeGpu();
    const auto code = gpu->load(exercise);
    REQUIRE_THAT(mismatch(*gpu, exercise, *code, 1), kNothingWrong);
    const uint64_t uploaded = gpu->traffic().bytesUploaded;
    CHECK(uploaded >= 8 * exercise.data.size());
    exercise.first = 100;
    CHECK_THAT(mismatch(*gpu, exercise, *code, 1), kNothingWrong);
    CHECK(gpu->traffic().bytesUploaded == uploaded);
    std::ranges::reverse(exercise.data);
    CHECK_THAT(mismatch(*gpu, exercise, *code, 2), kNothingWrong);

    // A product takes the same memory on some devices.
    std::vector<double> ones(40 * 40, 1), product(40 * 40);
    const MatrixView<const double> factor{.base = ones.data(), .stride = 40};
    const MatmulPiece square{40, 40, 40, factor, factor, {.base = product.data(), .stride = 40}};
    for (int turn = 0; turn < 2; ++turn) {
        REQUIRE(gpu->device().run(square, {.callId = 3}).status == PieceStatus::Done);
        CHECK(product == std::vector<double>(40 * 40, 40));
        CHECK_THAT(mismatch(*gpu, exercise, *code, 2), kNothingWrong);
    }
}

TEST_CASE("work larger than the device's memory goes through in tiles") {
    constexpr uint64_t kMemory = 512 << 10;
    const auto gpu = makeGpu(kMemory);
    CHECK(gpu->check(busyExercise(Mode::Map, 70'000)).finished == 70'000);
    CHECK(gpu->check(busyExercise(Mode::Risk, 9'000)).finished == 9'000);
    CHECK(gpu->traffic().peakBytes <= kMemory);

    KernelExercise tooMuch = busyExercise(Mode::Map, 10);
    tooMuch.data.resize(kMemory / 8);
    CHECK(Run(*gpu, tooMuch).leaves({{0, 10, Cause::TooLong}}));
    tooMuch = busyExercise(Mode::Map, 10);
    tooMuch.outputWidth = kMemory / 8;
    CHECK(Run(*gpu, tooMuch).leaves({{0, 10, Cause::TooLong}}));
}

TEST_CASE("rows that come back in several parts are repeated and failed as any others") {
    KernelWriter k;
    const Ref sample = k.sample(), total = k.variable(k.input(0));
    k.repeat(k.masked(sample, 127), [&](Ref i, Ref) { k.set(total, k.plus(k.get(total), k.toReal(i))); });
    k.emit(Do::Require, k.emit(Do::NotEqual, sample, k.whole(2900)));
    for (int column = 0; column < 40; ++column)
        k.output(k.get(total));
    const auto gpu = makeGpu(uint64_t{4} << 20);
    CHECK(gpu->check(exerciseOf(k, 3000, 1)).finished >= 2900);
    CHECK(gpu->traffic().launches < 100);
}

TEST_CASE("rows may be empty, and a NaN comes back without its payload") {
    const auto gpu = makeGpu();
    KernelWriter silent;
    silent.emit(Do::Require, silent.less(silent.sample(), silent.whole(4)));
    CHECK(Run(*gpu, exerciseOf(silent, 5)).leaves({{4, 1, Cause::Failed}}));

    KernelWriter k;
    k.output(k.input(0));
    k.output(k.input(0));
    KernelExercise exercise = exerciseOf(k, 1, 1);
    exercise.input = {std::bit_cast<double>(0x7FF8000000000001)}; // as a failed sample's marker
    const Run run(*gpu, exercise);
    CHECK(run.leaves({}));
    for (const double found : run.output)
        CHECK(std::bit_cast<uint64_t>(found) == 0x7FF8000000000000);
}

TEST_CASE("loaded code may outlive its device") {
    auto gpu = makeGpu();
    const KernelExercise exercise = busyExercise(Mode::Map, 10);
    const auto code = gpu->load(exercise);
    CHECK_THAT(mismatch(*gpu, exercise, *code), kNothingWrong);
    gpu.reset();
}
