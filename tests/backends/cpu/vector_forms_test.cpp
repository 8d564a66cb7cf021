// The forms of vector code, the room for arrays, and samples that are handed over.
#include "backends/cpu/form_choice.h"
#include "backends/cpu/scratch.h"
#include "backends/cpu/vector_kernel.h"
#include "runtime/ir/lower.h"
#include "tests/backends/conformance/conformance.h"
#include "tests/support/skip.h"
#include "vector_rig.h"

#include <catch2/catch.hpp>

#include <algorithm>
#include <cmath>

using namespace pyre;
using namespace test;
using ir::Mode;
using Do = ir::Op;
using ir::Ref;
using Cause = Leftover::Cause;

namespace {

const std::vector<std::string> kForms{"", " narrow", " single", " refilled 1"};

KernelExercise exerciseOf(const KernelWriter& k, uint64_t count) {
    KernelExercise exercise{"a test's own", k.kernel, 0, count};
    exercise.outputWidth = k.kernel.mode == Mode::Risk ? 0 : k.outputs;
    return exercise;
}

// Compiles at once whatever the kernel asks for, and notes the names.
void serveRequests(LoadedKernel& code, const ir::Kernel& kernel, std::vector<std::string>& asked) {
    code.requestCode = [&code, &asked, lowered = ir::lower(kernel)](const std::string& target) {
        asked.push_back(target);
        return code.receiveCode(target, generator().generate(lowered, target, false).bytes, generator());
    };
}

// Polls come after equal amounts of fuel, so they count the work that a piece did.
class PollCounter final : public Watcher {
public:
    bool keepGoing(double /*fraction*/) override { return ++polls > 0; }

    uint64_t polls = 0;
};

// One sample in `period` has a long loop.
KernelWriter oneLongLane(int64_t period, int64_t rounds) {
    KernelWriter k(Mode::Risk);
    const Ref x = k.variable(k.toReal(k.sample()));
    k.when(k.emit(Do::Equal, k.masked(k.sample(), period - 1), k.whole(1)), [&] {
        k.repeat(k.whole(rounds), [&](Ref, Ref) { k.set(x, k.emit(Do::Sqrt, k.plus(k.get(x), k.real(1)))); });
    });
    k.output(k.get(x));
    return k;
}

uint64_t pollsOf(Device& device, LoadedKernel& code, uint64_t count) {
    PollCounter counter;
    REQUIRE(device.runKernel({&code, {}, 0, count}, {.watcher = &counter}).leftovers.empty());
    return counter.polls;
}

cpu::Usage usageOf(double seconds, uint64_t busy, uint64_t loop = 0) {
    return {seconds, 100, 100 * busy, 3200, {{loop, 100 * (32 - busy)}}};
}

} // namespace

TEST_CASE("every form runs the standard kernels that branch, fail or hand over") {
    const auto device = makeCpuDevice(kBest);
    for (const KernelExercise& exercise : standardKernelExercises()) {
        const auto loops = std::ranges::count(exercise.kernel.code, Do::Loop, &ir::Instruction::op);
        for (ptrdiff_t loop = 1; loop <= loops; ++loop)
            check(*device, exercise, " refilled " + std::to_string(loop));
        if (loops > 0)
            check(*device, exercise, " single");
    }
}

TEST_CASE("uneven samples ask for refills, and then take a fraction of the work") {
    const auto device = makeCpuDevice(kBest);
    const KernelWriter k = oneLongLane(64, 100'000);
    const auto plain = load(*device, k.kernel), served = load(*device, k.kernel);
    std::vector<std::string> asked;
    serveRequests(*served, k.kernel, asked);
    const KernelResult first = device->runKernel({served.get(), {}, 0, 4096}, {});
    REQUIRE(!asked.empty());
    CHECK(asked[0] == device->codeTarget().name + " refilled 1");
    const KernelResult wanted = device->runKernel({plain.get(), {}, 0, 4096}, {});
    CHECK(first.nodes.at(0).tallies[0].sum == wanted.nodes.at(0).tallies[0].sum);
    CHECK(3 * pollsOf(*device, *load(*device, k.kernel, " refilled 1"), 4096) <
          pollsOf(*device, *plain, 4096));
}

TEST_CASE("even samples ask for no other form, and a few long ones for one vector") {
    const auto device = makeCpuDevice(kBest);
    KernelWriter k(Mode::Risk);
    const Ref x = k.variable(k.toReal(k.sample()));
    k.repeat(k.emit(Do::Repeats), [&](Ref, Ref) { k.set(x, k.emit(Do::Sqrt, k.plus(k.get(x), k.real(1)))); });
    k.output(k.get(x));
    const auto code = load(*device, k.kernel);
    std::vector<std::string> asked;
    serveRequests(*code, k.kernel, asked);
    device->runKernel({code.get(), {.repeats = 20'000}, 0, 4096}, {});
    CHECK(asked.empty());
    const KernelResult few = device->runKernel({code.get(), {.repeats = 10'000'000}, 0, 2}, {});
    CHECK(asked == std::vector{device->codeTarget().name + " narrow"});
    CHECK(few.nodes.at(0).tallies[0].count == 2);
    CHECK(few.nodes.at(0).tallies[0].least == Approx((1 + std::sqrt(5)) / 2));
}

TEST_CASE("the form that does the most work in a second is kept, and the others are tried again") {
    cpu::FormChoice choice(1);
    CHECK(!choice.learn(VectorForm::Batches, usageOf(0.1, 16, 7))); // compiling would cost more so far
    const auto request =
        choice.learn(VectorForm::Batches, usageOf(2, 16, 7)).value_or(cpu::FormRequest{VectorForm::Batches});
    CHECK(request.form == VectorForm::Refilled);
    CHECK(request.loop == 7);
    CHECK(choice.next() == VectorForm::Batches);
    choice.arrived(VectorForm::Refilled, true);
    CHECK(choice.next() == VectorForm::Refilled);

    const double refilledSeconds = GENERATE(0.5, 8.0);
    const VectorForm better = refilledSeconds < 1 ? VectorForm::Refilled : VectorForm::Batches;
    int turnsOfWorse = 0;
    for (int turn = 0; turn < 3000; ++turn) {
        const VectorForm form = choice.next();
        turnsOfWorse += form != better;
        CHECK(!choice.learn(form,
                            form == VectorForm::Batches ? usageOf(1, 16, 7) : usageOf(refilledSeconds, 30)));
    }
    CHECK(turnsOfWorse >= 2);
    CHECK(turnsOfWorse <= 5);
}

TEST_CASE("a piece is judged by what refills promise, but only until they have had their chance") {
    cpu::FormChoice choice(1);
    const auto shareAfter = [&](const cpu::Usage& usage) {
        choice.beginPiece(1000);
        choice.learn(VectorForm::Batches, usage);
        return choice.endPiece();
    };
    CHECK(shareAfter(usageOf(0.01, 10, 1)) == 1); // nothing is asked for yet
    CHECK(shareAfter(usageOf(0.01, 2, 1)) == 0.125);
    choice.arrived(VectorForm::Refilled, true);
    for (int piece = 0; piece < 3; ++piece)
        CHECK(shareAfter(usageOf(0.01, 2, 1)) == 0.125);
    CHECK(shareAfter(usageOf(0.01, 2, 1)) == 1);
}

TEST_CASE("lanes that refills cannot keep busy ask for one sample at a time") {
    cpu::FormChoice choice(0.01);
    const auto request =
        choice.learn(VectorForm::Batches, usageOf(0.1, 2)).value_or(cpu::FormRequest{VectorForm::Batches});
    CHECK(request.form == VectorForm::Single);
}

TEST_CASE("busy lanes that gather ask for one sample at a time, once compiling is no great cost") {
    cpu::FormChoice choice(1, true);
    CHECK(!choice.learn(VectorForm::Batches, usageOf(0.6, 32)));
    const auto request =
        choice.learn(VectorForm::Batches, usageOf(0.6, 32)).value_or(cpu::FormRequest{VectorForm::Batches});
    CHECK(request.form == VectorForm::Single);
}

TEST_CASE("set-up that all samples share runs once, and only where a sample gets to it") {
    const auto device = makeCpuDevice(kBest);
    constexpr int64_t kLength = 200'000;
    const auto write = [&](int64_t rounds) {
        KernelWriter k(Mode::Risk);
        const Ref table = k.array(kLength), sample = k.sample();
        k.emit(Do::Require, k.less(sample, k.emit(Do::Repeats)));
        const Ref total = k.variable(k.real(0));
        k.repeat(k.whole(rounds), [&](Ref i, Ref) {
            k.set(total, k.plus(k.get(total), k.emit(Do::Sqrt, k.toReal(i))));
            k.emit(Do::Store, table, k.masked(i, 0x1FFFF), k.get(total));
        });
        k.output(k.plus(k.get(total), k.emit(Do::Load, table, k.masked(sample, 1023))));
        return k;
    };
    KernelExercise exercise = exerciseOf(write(1024), 100);
    exercise.repeats = 90;
    for (const std::string& form : kForms)
        check(*device, exercise, form);

    const auto pollsFor = [&](uint64_t count) {
        PollCounter counter;
        device->runKernel({load(*device, write(5'000'000).kernel).get(), {.repeats = count}, 0, count},
                          {.watcher = &counter});
        return counter.polls;
    };
    CHECK(pollsFor(10'000) < 2 * pollsFor(1));
    const KernelResult none =
        device->runKernel({load(*device, write(INT64_MAX).kernel).get(), {}, 0, 100}, {});
    CHECK(none.leftovers.at(0).cause == Cause::Failed);
}

TEST_CASE("room grows past the usual, in every form") {
    const auto device = makeCpuDevice(kBest);
    KernelWriter k;
    const Ref list = k.array(0), other = k.array(0), sample = k.sample();
    const Ref length = k.emit(Do::Select, isSample(k, 41), k.whole(3'000'000), k.plus(sample, k.whole(2)));
    const Ref last = k.plus(length, k.whole(-1));
    k.repeat(k.masked(sample, 3), [](Ref, Ref) {});
    k.emit(Do::Reserve, length);
    k.emit(Do::Store, list, last, k.toReal(sample));
    k.emit(Do::Store, other, k.whole(0), k.toReal(length));
    k.emit(Do::Store, other, last, k.real(1));
    k.output(k.plus(k.emit(Do::Load, list, last), k.emit(Do::Load, other, k.whole(0))));
    const auto code = load(*device, k.kernel, GENERATE(from_range(kForms)));
    std::vector<std::string> asked;
    serveRequests(*code, k.kernel, asked);
    const KernelExercise exercise = exerciseOf(k, 70);
    KernelChecker checker(exercise);
    CHECK(checker.mismatch(code.get(), [&](const KernelPiece& piece) {
        return device->runKernel(piece, {});
    }) == kNoProblem);
    CHECK(checker.finished == 70);
}

TEST_CASE("arrays too long for all lanes run in fewer, or else on the host") {
    const auto device = makeCpuDevice(kBest);
    KernelWriter k(Mode::Risk);
    const Ref last = k.whole(ir::kMaxRoom - 1), list = k.array(ir::kMaxRoom);
    k.emit(Do::Store, list, last, k.toReal(k.sample()));
    k.output(k.emit(Do::Load, list, last));
    const auto code = load(*device, k.kernel);
    const auto& batches = static_cast<cpu::VectorKernel&>(*code).codeFor(1000);
    if (cpu::Scratch::share(1) >= batches.fixedBytes ||
        cpu::Scratch::share(1) < 2 * batches.fixedBytes / batches.batchLanes)
        skip("this machine has memory for all lanes, or not for one");
    CHECK(device->runKernel({code.get(), {}, 0, 4}, {}).leftovers.at(0).cause == Cause::TooLong);

    const auto served = load(*device, k.kernel);
    std::vector<std::string> asked;
    serveRequests(*served, k.kernel, asked);
    CHECK(device->runKernel({served.get(), {}, 0, 4}, {}).nodes.at(0).tallies[0].sum == 6);
    CHECK(asked.front() == device->codeTarget().name + " narrow");
}

TEST_CASE("an endless sample hides no earlier one that fails or is handed over, in any form") {
    const auto device = makeCpuDevice(kBest);
    const bool fails = GENERATE(true, false);
    const int64_t endless = GENERATE(6, 900);
    KernelWriter k(Mode::Risk);
    k.when(k.emit(Do::AtMost, k.whole(endless), k.sample()), [&] { loopForEver(k); });
    k.when(isSample(k, 5), [&] { fails ? k.emit(Do::Require, k.truth(false)) : k.handOver(3); });
    k.output(k.real(1));
    for (const std::string& form : kForms) {
        for (const unsigned threads : {1, 3}) {
            CAPTURE(fails, endless, form, threads);
            const auto code = load(*device, k.kernel, form);
            static_cast<cpu::VectorKernel&>(*code).patience = 1;
            const KernelPiece piece{code.get(), {}, 0, 1000};
            const KernelResult result = device->runKernel(piece, {.threads = threads});
            REQUIRE(malformation(piece, result, Mode::Risk) == kNoProblem);
            CHECK(result.leftovers.at(0).first == 5);
            CHECK(result.leftovers.at(0).cause == (fails ? Cause::Failed : Cause::HandedOver));
        }
    }
}

TEST_CASE("a piece with many hand-overs ends early, with short lists") {
    const auto device = makeCpuDevice(kBest);
    KernelWriter k(Mode::Risk);
    k.when(k.emit(Do::Equal, k.masked(k.sample(), 3), k.whole(1)), [&] { k.handOver(0); });
    k.output(k.real(1));
    const auto code = load(*device, k.kernel);
    const KernelPiece piece{code.get(), {}, 0, 1ULL << 50};
    const KernelResult result = device->runKernel(piece, {.threads = 3});
    REQUIRE(malformation(piece, result, Mode::Risk) == kNoProblem);
    CHECK(result.leftovers.size() > 4000);
    CHECK(result.leftovers.size() < 6000);
}

TEST_CASE("many math calls and draws share their code, and keep their bits") {
    const auto write = [](size_t rounds) {
        KernelWriter k;
        const Ref x = k.variable(k.toReal(k.sample())), shared = k.variable(k.toReal(k.emit(Do::Repeats)));
        const auto useAll = [&] {
            for (size_t index = 0; index <= static_cast<size_t>(ir::MathFunction::Max); ++index) {
                const Ref second = ir::kMathFunctions[index].operands > 1 ? k.get(shared) : ir::kNoRef;
                const Ref value = k.math(static_cast<ir::MathFunction>(index), k.get(x), second);
                k.set(x, k.plus(k.emit(Do::Select, k.less(k.emit(Do::Abs, value), k.real(1e9)), value,
                                       k.real(0)),
                                k.draw(ir::Distribution::Normal)));
            }
            k.set(shared, k.plus(k.math(ir::MathFunction::Sin, k.get(shared)), k.real(2)));
            k.set(x, k.times(k.get(x), k.draw(ir::Distribution::Gamma, k.get(shared))));
        };
        for (size_t round = 0; round < rounds; ++round) {
            useAll();
            k.when(k.less(k.get(x), k.real(1)), [&] { k.set(x, k.math(ir::MathFunction::Exp, k.get(x))); });
        }
        k.output(k.get(x));
        return k;
    };
    for (const auto set : {InstructionSet::Portable, InstructionSet::Avx2, InstructionSet::Avx512})
        check(*makeCpuDevice(set), exerciseOf(write(2), 50));
    const auto bytesOf = [&](size_t rounds) {
        return generator()
            .generate(ir::lower(write(rounds).kernel), makeCpuDevice(kBest)->codeTarget().name, false)
            .bytes.size();
    };
    CHECK(bytesOf(6) < 2 * bytesOf(2));
}
