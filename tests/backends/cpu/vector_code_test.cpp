#include "runtime/exercise/kernel_exercise.h"
#include "runtime/exercise/kernel_writer.h"
#include "runtime/ir/lower.h"
#include "tests/backends/conformance/conformance.h"
#include "tests/backends/conformance/fenced_array.h"
#include "tests/support/skip.h"
#include "vector_rig.h"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace pyre;
using namespace test;
using ir::Mode;
using Do = ir::Op;
using ir::Ref;

namespace {

void checkInstructionSet(InstructionSet set, const std::string& name) {
    const auto device = makeCpuDevice(set);
    if (device->codeTarget().name != "cpu " + name)
        skip("this processor has no " + name);
    for (const KernelExercise& exercise : standardKernelExercises())
        check(*device, exercise);
    const char* wanted = std::getenv("ASH_RANDOM_KERNELS");
    const uint64_t first = 1'000'000 * static_cast<uint64_t>(set);
    for (uint64_t seed = first; seed < first + (wanted ? std::stoull(wanted) : 30); ++seed) {
        const KernelExercise exercise = randomKernelExercise(seed, seed % 4 == 0);
        check(*device, exercise);
        const auto loops =
            std::ranges::count(ir::lower(exercise.kernel).code, Do::Loop, &ir::Instruction::op);
        check(*device, exercise,
              seed % 5 == 0   ? " single"
              : seed % 5 == 1 ? " narrow"
                              : " refilled " + std::to_string(1 + seed / 5 % loops));
    }
}

} // namespace

TEST_CASE("AVX-512 code equals the evaluator") {
    checkInstructionSet(InstructionSet::Avx512, "avx512");
}

TEST_CASE("AVX2 code equals the evaluator") {
    checkInstructionSet(InstructionSet::Avx2, "avx2");
}

TEST_CASE("NEON code equals the evaluator") {
    checkInstructionSet(InstructionSet::Neon, "neon");
}

TEST_CASE("portable code equals the evaluator") {
    checkInstructionSet(InstructionSet::Portable, "portable");
}

TEST_CASE("lanes that leave a long loop one by one keep their results across polls") {
    KernelWriter k;
    const Ref limit = k.times(k.toReal(k.masked(k.times(k.sample(), k.whole(37)), 63)), k.real(300));
    const Ref result = k.variable(k.real(-1)), marked = k.variable(k.real(-1));
    const Ref block = k.emit(Do::Block);
    const Ref total = k.variable(k.real(0));
    k.emit(Do::Loop);
    const Ref now = k.get(total);
    k.when(k.less(limit, now), [&] {
        k.set(result, now);
        k.set(marked, now); // which the other exit leaves alone
        k.emit(Do::Break, block);
    });
    k.when(k.less(k.real(15'000), now), [&] {
        k.set(result, limit);
        k.emit(Do::Break, block);
    });
    k.set(total, k.plus(now, k.real(0.7)));
    k.emit(Do::End);
    k.emit(Do::End);
    k.output(k.get(result));
    k.output(k.get(marked));
    KernelExercise exercise{"two exits", k.kernel, 0, 70};
    exercise.outputWidth = 2;
    for (const auto set : {InstructionSet::Portable, InstructionSet::Avx2, InstructionSet::Avx512})
        check(*makeCpuDevice(set), exercise);
}

TEST_CASE("the watcher stops an endless sample, on whichever thread it runs") {
    const auto device = makeCpuDevice(kBest);
    for (const int64_t endless : {0, 1, 700}) {
        KernelWriter k(Mode::Risk);
        k.when(isSample(k, endless), [&] { loopForEver(k); });
        k.output(k.real(1));
        const auto code = load(*device, k.kernel);
        for (const unsigned threads : {1, 2, 8}) {
            StoppingWatcher watcher(20);
            const RunContext context{.threads = threads, .watcher = &watcher};
            CHECK(device->runKernel({code.get(), {}, 0, 1000}, context).status == PieceStatus::Cancelled);
        }
    }
}

TEST_CASE("the watcher sees progress, and stops a vast piece") {
    const auto device = makeCpuDevice(kBest);
    KernelWriter k(Mode::Risk);
    k.output(k.toReal(k.sample()));
    const auto code = load(*device, k.kernel);
    StoppingWatcher watcher(20);
    CHECK(device->runKernel({code.get(), {}, 0, 1ULL << 53}, {.threads = 2, .watcher = &watcher}).status ==
          PieceStatus::Cancelled);
    CHECK(std::ranges::is_sorted(watcher.fractions));
    CHECK(watcher.fractions.back() > 0);
}

TEST_CASE("a later sample that never ends hides no failure") {
    const auto device = makeCpuDevice(kBest);
    const bool failsFirst = GENERATE(true, false);
    const auto [failing, endless] =
        GENERATE(std::pair<int64_t, int64_t>{0, 1}, std::pair<int64_t, int64_t>{34, 35},
                 std::pair<int64_t, int64_t>{5, 900});
    KernelWriter k(Mode::Risk);
    const auto fail = [&, failing = failing] { k.emit(Do::Require, k.emit(Do::Not, isSample(k, failing))); };
    if (failsFirst)
        fail();
    k.when(k.emit(Do::AtMost, k.whole(endless), k.sample()), [&] { loopForEver(k); });
    fail();
    k.output(k.real(1));
    const auto code = load(*device, k.kernel);
    for (const unsigned threads : {1, 3}) {
        const KernelPiece piece{code.get(), {}, 0, 1000};
        const KernelResult result = device->runKernel(piece, {.threads = threads});
        REQUIRE(malformation(piece, result, Mode::Risk) == kNoProblem);
        REQUIRE(result.leftovers.size() >= 2);
        CHECK(result.leftovers[0].first == static_cast<uint64_t>(failing));
        CHECK(result.leftovers[0].cause == Leftover::Cause::Failed);
    }
}

TEST_CASE("results stay short, however many samples finish or fail") {
    const auto device = makeCpuDevice(kBest);
    KernelWriter k(Mode::Risk);
    k.emit(Do::Require, k.emit(Do::Or, k.less(k.sample(), k.whole(5'000'000)),
                               k.emit(Do::Equal, k.masked(k.sample(), 1), k.whole(0))));
    k.output(k.real(1));
    const auto code = load(*device, k.kernel);
    const KernelPiece piece{code.get(), {}, 3, 1ULL << 50};
    const KernelResult result = device->runKernel(piece, {.threads = 3});
    REQUIRE(malformation(piece, result, Mode::Risk) == kNoProblem);
    CHECK(result.leftovers.at(0).first == 5'000'001);
    CHECK(result.nodes.size() + result.leftovers.size() < 200);
}

TEST_CASE("spare lanes touch nothing past the last row") {
    const auto set = GENERATE(InstructionSet::Portable, InstructionSet::Avx2, InstructionSet::Avx512);
    const auto device = makeCpuDevice(set);
    KernelWriter k;
    k.output(k.plus(k.input(0), k.real(1)));
    const auto code = load(*device, k.kernel);
    for (uint64_t count = 1; count <= 70; ++count) {
        const FencedArray input(count, 2), output(count, 0);
        const ir::Arguments arguments{
            .input = input.data(), .inputWidth = 1, .output = output.data(), .outputWidth = 1};
        REQUIRE(device->runKernel({code.get(), arguments, 0, count}, {}).leftovers.empty());
        REQUIRE(std::count(output.data(), output.data() + count, 3.0) == static_cast<ptrdiff_t>(count));
    }
}

TEST_CASE("stages name the script's lines, and change no byte") {
    KernelWriter k;
    k.kernel.files = {"a.ash", "b.ash"};
    const Ref x = k.input(0);
    k.place = {1, 7};
    const Ref root = k.emit(Do::Sqrt, x);
    k.place = {};
    k.output(root);
    const GeneratedCode staged = generator().generate(k.kernel, "cpu portable", true);
    CHECK(staged.bytes == generator().generate(k.kernel, "cpu portable", false).bytes);
    REQUIRE(staged.stages.size() == 3);
    for (const Stage& stage : staged.stages) {
        const auto line = std::ranges::find_if(stage.listing, [](const ir::ListingLine& candidate) {
            return candidate.text.find("sqrt") != std::string::npos;
        });
        REQUIRE(line != stage.listing.end());
        CHECK(line->place == ir::Place{1, 7});
    }
}

TEST_CASE("an unknown target and foreign bytes are refused") {
    CHECK_THAT(generator().generate({}, "cpu abacus", false).failure, Catch::Contains("cpu abacus"));
    const KernelLoad loaded = makeCpuDevice(kBest)->load({}, "not an object file", generator());
    CHECK(!loaded.code);
    CHECK(!loaded.failure.empty());
}
