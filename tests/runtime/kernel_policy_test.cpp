// The schedule of users' functions, on a virtual clock.
#include "tests/bench/placement/simulation.h"

#include "runtime/placement/tuning.h"

#include <catch2/catch.hpp>

using namespace pyre;
using namespace simulation;

namespace {

constexpr double kCompileSeconds = 0.05, kStartSeconds = 0.25;

// A sample of cost 1 takes a microsecond on one thread, and 40 as an ordinary call. Each GPU has so many
// times the speed of all eight threads.
Process processWith(const std::vector<double>& gpuSpeeds = {}) {
    Machine machine{"",
                    {{.instructionsPerSecond = 1e6 / 40},
                     {.latency = 1e-6, .instructionsPerSecond = 1e6, .compileSeconds = kCompileSeconds},
                     {.latency = 10e-6, .instructionsPerSecond = 8e6}}};
    for (const double speed : gpuSpeeds)
        machine.targets.push_back({.latency = 50e-6,
                                   .startSeconds = kStartSeconds,
                                   .instructionsPerSecond = 8e6 * speed,
                                   .width = 16384,
                                   .compileSeconds = kCompileSeconds});
    return {machine, "", true, 1};
}

Call samples(uint64_t count, double cost = 1) {
    return {.work = Work::kernel(count, 1), .instructions = cost, .translationSeconds = 1e-6};
}

double ideal(const Call& call, double threads) {
    return call.work.items() * call.instructions * 1e-6 / threads;
}

double secondsOf(Process& process, const Call& call, int times) {
    double spent = 0;
    while (times-- > 0)
        spent += process.call(call);
    return spent;
}

} // namespace

TEST_CASE("a kernel is compiled once its calls have cost a part of that") {
    Process process = processWith({10});
    while (process.compiles == 0)
        process.call(samples(20));
    CHECK(process.now == Approx(tuning::kLeastCodeCost).epsilon(0.25));
    secondsOf(process, samples(20), 1000);
    CHECK(process.call(samples(20)) < 25e-6);
    CHECK(process.placer.search == Search::NotYet);
}

TEST_CASE("many short calls get a kernel, however long the first translation took") {
    Process process = processWith();
    Call call = samples(50); // 2 ms as ordinary calls
    call.translationSeconds = GENERATE(0.3e-3, 1.1e-3, 3e-3, 20e-3);
    process.call(call);
    call.translationSeconds = 0.3e-3;
    CHECK(secondsOf(process, call, 771) < 0.3 * 771 * 2e-3);
}

TEST_CASE("many short calls get their kernel back after its first runs were slow") {
    Process process = processWith();
    Call call = samples(50);
    call.codeSlowdown = 1000;
    for (int slowRuns = GENERATE(1, 3); slowRuns > 0; slowRuns -= process.itemsOn(kHost) < 50 ? 1 : 0)
        process.call(call);
    call.codeSlowdown = 1;
    CHECK(secondsOf(process, call, 772) < 0.1 * 772 * 2e-3);
}

TEST_CASE("threads that wait for their cores leave the kernel to one thread") {
    Process process = processWith();
    process.machine.targets[kAllThreads].latency = 8e-3;
    CHECK(secondsOf(process, samples(50), 1000) < 0.2 * 1000 * 2e-3);
    process = processWith();
    process.machine.targets[kAllThreads].latency = 15e-3;
    const Call call = samples(1'000'000, 0.1); // 4 s as ordinary calls, and 0.1 s on one thread
    CHECK(process.call(call) < 0.4);
}

TEST_CASE("a kernel that hands over its samples costs little more than the better of it and the host") {
    const double share = GENERATE(0.01, 0.5, 0.9, 1.0);
    const uint64_t count = GENERATE(400, 400'000);
    constexpr double kOnHost = 2e-6, kInKernel = 0.6e-6;
    Placer placer = processWith().placer;
    KernelState kernel{{{}, {.key = "", .code = Readiness::Ready}, {}}};
    kernel.on[kHost].learned.rates.learn(Work::kernel(count, 1), static_cast<double>(count) * kOnHost);
    double now = 0;
    for (uint64_t done = 0; done < 400'000; done += count) {
        const double began = now;
        Schedule schedule(placer, Work::kernel(count, 1), {.threads = 8});
        schedule.useKernel(kernel);
        while (const auto piece = schedule.next(now)) {
            Region region = piece->region;
            const double seconds = region.items() * (piece->target != kHost             ? kInKernel
                                                     : region.need == Region::Need::Any ? kOnHost
                                                                                        : share * kOnHost);
            region.need = Region::Need::HandedOver;
            if (piece->target == kHost)
                schedule.finished(kHost, seconds);
            else
                schedule.finished(piece->target, seconds, 1, {&region, 1},
                                  static_cast<uint64_t>(share * region.items()));
            now += seconds;
        }
        REQUIRE(schedule.allAssigned());
        schedule.close(now - began);
    }
    CAPTURE(share, count);
    CHECK(now < 1.1 * 400'000 * std::min(kOnHost, kInKernel + share * kOnHost));
}

TEST_CASE("a function whose calls are shorter than its translation is seldom translated") {
    Process process = processWith();
    Call call = samples(1);
    call.translationSeconds = 1e-3;
    CHECK(secondsOf(process, call, 100'000) < 1.01 * 100'000 * 40e-6);
    CHECK(process.compiles == 0);
}

TEST_CASE("a kernel that is slower than ordinary calls is left within the call") {
    Process process = processWith();
    const uint64_t count = GENERATE(300, 7500, 1'000'000);
    Call call = samples(count, 7500.0 / static_cast<double>(count)); // 0.3 s as ordinary calls
    call.codeSlowdown = GENERATE(640, 28'000);                       // 0.6 s and 26 s on all threads
    const double first = process.call(call);
    CAPTURE(count, call.codeSlowdown);
    CHECK(process.compiles == 1);
    CHECK(first < (count < 2048 ? 0.65 : 0.45));
    CHECK(secondsOf(process, call, 100) < 100 * 0.33);
}

TEST_CASE("one slow piece does not cost a call its kernel") {
    Placer placer = processWith().placer;
    KernelState kernel{{{}, {.key = "", .code = Readiness::Ready}, {}}};
    kernel.on[kHost].learned.rates.learn(Work::kernel(8'000'000, 1), 320);
    Schedule schedule(placer, Work::kernel(8'000'000, 1), {.threads = 8});
    schedule.useKernel(kernel);
    double now = 0;
    while (const auto piece = schedule.next(now)) {
        const bool stalls = now == 0;
        const double seconds =
            stalls ? piece->deadline : piece->region.items() * (piece->target == kHost ? 40e-6 : 1e-6 / 8);
        stalls ? schedule.cancelled(piece->target, seconds) : schedule.finished(piece->target, seconds);
        now += seconds;
    }
    CHECK(now < 1.4);
    CHECK(schedule.used()[kHost]);
}

TEST_CASE("a piece that was too small to tell is followed by a larger one") {
    Placer placer = processWith().placer;
    KernelState kernel{{{}, {.key = "", .code = Readiness::Ready}, {}}};
    kernel.on[kHost].learned.rates.learn(Work::kernel(8'000'000, 1), 3200);
    Schedule schedule(placer, Work::kernel(8'000'000, 1), {.threads = 8});
    schedule.useKernel(kernel);
    const Assignment first = schedule.next(0).value_or(Assignment{});
    REQUIRE(first.target == kAllThreads);
    const bool enlarges = GENERATE(false, true);
    if (enlarges)
        schedule.enlargePieces(kAllThreads);
    schedule.finished(kAllThreads, 0.02);
    const Assignment second = schedule.next(0.02).value_or(Assignment{});
    REQUIRE(second.target == kAllThreads);
    CHECK((second.region.rows > 4 * first.region.rows) == enlarges);
}

TEST_CASE("ordinary calls that were slow only while cold win a long call back") {
    Placer placer = processWith().placer;
    KernelState kernel{{{}, {.key = "", .codeSeconds = kCompileSeconds}, {}}};
    Schedule schedule(placer, Work::kernel(10'000'000, 1), {.threads = 8});
    schedule.useKernel(kernel);
    double now = 0;
    while (!schedule.allAssigned()) {
        const auto piece = schedule.next(now);
        const double perItem = piece && piece->target != kHost ? 2.6e-6 : now < 0.1 ? 5e-6 : 30e-9;
        const double seconds = piece ? piece->region.items() * perItem : 1e-3;
        if (piece)
            schedule.finished(piece->target, seconds);
        now += seconds;
        kernel.on[kOneThread].code = now > kCompileSeconds ? Readiness::Ready : Readiness::Starting;
    }
    CHECK(now < 1.2); // the kernel alone takes 26 s
    CHECK(schedule.reason() == Reason::LeftKernel);
}

TEST_CASE("a long call of a new kernel loses little more than its compile time") {
    Process process = processWith();
    CHECK(process.call(samples(8'000'000)) < 1 + kCompileSeconds + 0.005);
    CHECK(process.itemsOn(kHost) > 0);
    CHECK(process.itemsOn(kHost) * 40e-6 < kCompileSeconds / 8); // the rest of that time is the compiler's
}

TEST_CASE("a call is predicted again when compiled code or a GPU joins it") {
    Process process = processWith(GENERATE(std::vector<double>{}, std::vector{1.0}, std::vector{10.0}));
    process.call(samples(20));
    process.call(samples(8'000'000));
    // As in a new process, which has the rates but not the code.
    for (size_t target = 0; target < process.machine.targets.size(); ++target)
        process.codeOf(0, target).code = Readiness::Cold;
    const double seconds = process.call(samples(8'000'000));
    CHECK(process.itemsOn(kHost) > 0);
    CHECK(process.predicted == Approx(seconds).epsilon(0.1));
}

TEST_CASE("a call that unknown code joins has no prediction") {
    Process process = processWith();
    process.call(samples(20));
    process.call(samples(8'000'000));
    CHECK(process.predicted < 0);
}

TEST_CASE("the host does not begin a sample that takes longer than compiling") {
    Process process = processWith();
    process.call({.work = Work::kernel(2, 100'000'000), .instructions = 1});
    CHECK(process.itemsOn(kHost) == 0);
}

TEST_CASE("a GPU joins a kernel's long call, and a slow one does not hold it up") {
    const double speed = GENERATE(0.001, 0.05, 0.3, 1.0, 10.0, 100.0);
    Process process = processWith({speed});
    const Call call = samples(80'000'000);
    const double best = ideal(call, 8 * (speed < 0.07 ? 1 : 1 + speed));
    INFO(speed);
    CHECK(process.call(call) < 1.05 * best + kStartSeconds + 2 * kCompileSeconds + 0.05);
    CHECK(process.call(call) < 1.05 * best + 0.005);
}

TEST_CASE("short calls of a kernel find the faster target") {
    const double speed = GENERATE(0.1, 10.0);
    Process process = processWith({speed});
    const Call call = samples(24'000);
    secondsOf(process, call, 1000);
    CHECK(secondsOf(process, call, 1000) <
          1000 * 1.03 * (ideal(call, 8 * std::max(1.0, speed)) + (speed > 1 ? 50e-6 : 10e-6)));
}

TEST_CASE("a kernel's cost may change a thousandfold between calls") {
    Process process = processWith(GENERATE(std::vector<double>{}, std::vector<double>{4.0}));
    secondsOf(process, samples(4'000'000), 3);
    for (const uint64_t count : {100'000, 3000, 3000}) {
        for (const double cost : {1.0, 1000.0, 1.0, 0.01, 10.0}) {
            INFO(count << " samples at " << cost);
            CHECK(process.call(samples(count, cost)) < 1.5 * ideal(samples(count, cost), 8) + 0.001);
        }
    }
}

TEST_CASE("an endless later sample on one device hides no error on another") {
    Process process = processWith({GENERATE(0.2, 1.0, 5.0), 2.0});
    process.call(samples(80'000'000));
    for (const uint64_t raising : {0, 5000, 200'000, 3'000'000, 30'000'000}) {
        process.raising = raising;
        CHECK(process.call(samples(80'000'000)) < 5);
    }
}

TEST_CASE("what is too long for a GPU goes to the CPU's code") {
    Process process = processWith({10});
    process.needsCode = true;
    process.tooLong = GENERATE(100, UINT64_MAX);
    CHECK(process.call(samples(16'000'000)) < 2.2);
    CHECK(process.itemsOn(kHost) == 0);
    CHECK(process.itemsOn(kOneThread) + process.itemsOn(kAllThreads) + process.itemsOn(kFirstCard) ==
          16'000'000);
}
