// The placement policy, on a virtual clock.
#include "tests/bench/placement/simulation.h"

#include <catch2/catch.hpp>

#include <cmath>

using namespace pyre;
using namespace simulation;

namespace {

const Work kCall = Work::monteCarlo(1000000);

Rates ratesOf(std::initializer_list<double> samples) {
    Rates rates;
    for (const double seconds : samples)
        rates.learn(kCall, seconds);
    return rates;
}

double secondsOn(const Process& process, size_t target) {
    double total = 0;
    for (const Process::Piece& piece : process.pieces)
        total += piece.assignment.target == target ? piece.seconds : 0;
    return total;
}

void checkTargets(Sizes sizes, uint32_t seeds) {
    const std::vector<Machine> machines = allMachines();
    std::vector<double> first(machines.size()), second(machines.size());
    for (uint32_t seed = 101; seed <= 100 + seeds; ++seed) {
        const std::vector<Call> stream = makeStream(sizes, seed);
        for (size_t index = 0; index < machines.size(); ++index) {
            const Comparison result = compare(machines[index], stream, seed);
            first[index] += result.percentLost(result.firstRun) / seeds;
            second[index] += result.percentLost(result.secondRun) / seeds;
            if (machines[index].name == integrated().name)
                CHECK(std::max(result.firstRun, result.secondRun) <= 1.02 * result.alwaysCpu);
        }
    }
    for (size_t index = 0; index < machines.size(); ++index) {
        INFO(machines[index].name);
        CHECK(first[index] <= 5);
        CHECK(second[index] <= 2);
    }
}

// A placer whose targets are all ready, and know that kCall takes these times.
Placer placerKnowing(const std::vector<std::pair<size_t, double>>& cardsAndSeconds) {
    Placer placer;
    placer.search = Search::Done;
    placer.targets.push_back({.id = "", .key = "", .kind = Kind::Host, .readiness = Readiness::Ready});
    for (const auto& [card, seconds] : cardsAndSeconds) {
        placer.targets.push_back({.id = "",
                                  .key = "",
                                  .kind = card == 0 ? Kind::Cpu : Kind::Cuda,
                                  .card = card,
                                  .readiness = Readiness::Ready});
        placer.targets.back().learned.rates = ratesOf({seconds, seconds, seconds});
    }
    return placer;
}

} // namespace

TEST_CASE("shapes with equal arithmetic but other traffic have rates of their own") {
    const Work thin = Work::matmul(4096, 4, 4096);
    const Work cube = Work::matmul(406, 406, 406);
    Rates rates;
    rates.learn(thin, 0.02);
    CHECK(!rates.estimate(cube).trusted());
    rates.learn(cube, 0.002);
    CHECK(rates.cells(Op::Matmul).size() == 2);
    CHECK(rates.estimate(thin).seconds > 5 * rates.estimate(cube).seconds);
    CHECK(!rates.estimate(kCall).known());
}

TEST_CASE("sizes between and beyond the samples follow latency and rate, within their bounds") {
    const auto truth = [](uint64_t samples) { return 1e-4 + static_cast<double>(samples) * 1e-9; };
    Rates rates;
    for (const uint64_t samples : {1000, 100000, 10000000})
        rates.learn(Work::monteCarlo(samples), truth(samples));
    for (const uint64_t samples : {10, 20000, 1000000, 2000000000}) {
        const Estimate estimate = rates.estimate(Work::monteCarlo(samples));
        CHECK(estimate.seconds == Approx(truth(samples)).epsilon(0.02));
        CHECK((estimate.low <= truth(samples) && truth(samples) <= estimate.high));
    }
}

TEST_CASE("an impossible sample is dropped") {
    const Rates rates = ratesOf({0, -1, NAN, INFINITY, 0.001, 0, -5, 3600, 3600});
    CHECK(rates.estimate(kCall).seconds == 0.001);
    CHECK(rates.find(kCall)->samples == 1);
}

TEST_CASE("one outlier changes nothing, and a lasting change is followed") {
    CHECK(ratesOf({0.001, 0.001, 0.001, 0.1}).estimate(kCall).seconds == Approx(0.001));
    CHECK(ratesOf({0.001, 0.1, 0.001, 0.1, 0.001}).estimate(kCall).seconds == Approx(0.001));
    CHECK(ratesOf({0.1, 0.001}).estimate(kCall).seconds == Approx(0.001));
    CHECK(ratesOf({0.001, 0.001, 0.001, 0.005, 0.005}).estimate(kCall).seconds == Approx(0.005));
}

TEST_CASE("a target that slows down does so at sizes that it has not run since") {
    Rates rates;
    for (int repeat = 0; repeat < 4; ++repeat) {
        for (const uint64_t millions : {1, 2, 4, 8})
            rates.learn(Work::monteCarlo(millions << 20), 0.001 * static_cast<double>(millions));
    }
    for (const uint64_t millions : {1, 2, 4})
        rates.learn(Work::monteCarlo(millions << 20), 0.003 * static_cast<double>(millions));
    CHECK(rates.estimate(Work::monteCarlo(8 << 20)).seconds == Approx(0.024));
}

TEST_CASE("pieces cover a call exactly once, whatever is given back") {
    for (uint32_t seed = 0; seed < 60; ++seed) {
        uint64_t draws = 0;
        const auto draw = [&] { return uniform(seed, draws++, 0); };
        const auto side = [&] { return static_cast<uint64_t>(std::pow(600, draw())); };
        const Work work = Work::matmul(side(), 1, side());
        std::vector<int> covered(work.rows * work.columns);
        for (Backlog backlog(work); !backlog.empty();) {
            const Region region = backlog.take(work.items() * std::pow(draw(), 4), draw() < 0.3);
            if (draw() < 0.2) {
                backlog.giveBack(region);
                continue;
            }
            for (uint64_t index = 0; index < region.rows * region.columns; ++index)
                ++covered.at((region.row + index / region.columns) * work.columns + region.column +
                             index % region.columns);
        }
        CHECK(std::count(covered.begin(), covered.end(), 1) == std::ssize(covered));
    }
}

TEST_CASE("a shared product is computed whole, and no part of it by two devices at once") {
    Process process(unequalCards(), "", true, 1);
    for (const Call& call : makeStream(Sizes::Large, 3)) {
        const Work& work = call.work;
        process.call(call);
        std::erase_if(process.pieces, [](const Process::Piece& piece) { return piece.assignment.rehearsal; });
        double items = 0;
        for (const Process::Piece& a : process.pieces) {
            items += a.assignment.region.items();
            for (const Process::Piece& b : process.pieces) {
                const bool overlap =
                    a.assignment.region.sharesRowsWith(b.assignment.region) &&
                    a.assignment.region.column < b.assignment.region.column + b.assignment.region.columns &&
                    b.assignment.region.column < a.assignment.region.column + a.assignment.region.columns;
                if (&a < &b && overlap)
                    CHECK(a.began + a.seconds <= b.began);
            }
        }
        CHECK((items >= work.items() && items <= 1.1 * work.items()));
    }
}

TEST_CASE("one card seen through two APIs gets one piece at a time") {
    Placer placer = placerKnowing({{0, 900}, {0, 900}, {1, 1}, {1, 1.1}});
    Schedule schedule(placer, kCall);
    REQUIRE(schedule.next(0));
    CHECK(!schedule.next(0));

    // Another call cannot have it either.
    Schedule other(placer, kCall);
    while (const auto assignment = other.next(0))
        CHECK(assignment->target < kFirstCard);
}

TEST_CASE("heavy work starts a new card through one of its APIs") {
    Placer placer = placerKnowing({{0, 0.4}, {0, 0.1}});
    placer.search = Search::NotYet;
    placer.noteDemand(kCall, 0.1, 0.1);
    REQUIRE(placer.search == Search::Wanted);
    placer.found({{.id = "cuda:0", .key = "a", .kind = Kind::Cuda, .card = 1},
                  {.id = "vulkan:0", .key = "b", .kind = Kind::Vulkan, .card = 1}});
    placer.noteDemand(kCall, 0.1, 0.1);
    CHECK(placer.targets[kFirstCard].readiness == Readiness::Wanted);
    CHECK(placer.targets[kFirstCard + 1].readiness == Readiness::Cold);
}

TEST_CASE("a plan names the targets that would share a call") {
    CHECK(planTargets(placerKnowing({{0, 4}, {0, 1}, {1, 1}}), kCall) == TargetSet(0b1100));
    CHECK(planTargets(placerKnowing({{0, 4}, {0, 1}, {1, 0.01}}), kCall) == TargetSet(0b1000));
    CHECK(planTargets(placerKnowing({{0, 1e-6}, {0, 1e-5}, {1, 1e-4}}), kCall) == TargetSet(0b0010));

    Placer novice = placerKnowing({{0, 1}, {0, 1}, {1, 1}});
    CHECK(planTargets(novice, Work::matmul(4096, 4096, 4096)) == TargetSet(0b0100));
}

TEST_CASE("all threads win a long call back once the other cores are free") {
    Placer placer = placerKnowing({{0, 4}, {0, 1}});
    Schedule schedule(placer, kCall);
    placer.search = Search::Running; // it takes a core for the first 0.1 s
    double now = 0;
    while (const auto assignment = schedule.next(now)) {
        const double whole = assignment->target == kOneThread ? 4 : now < 0.1 ? 10 : 1;
        const double seconds = whole * assignment->region.items() / kCall.items();
        schedule.finished(assignment->target, seconds);
        now += seconds;
        placer.search = now < 0.1 ? Search::Running : Search::Done;
    }
    CHECK(schedule.used()[kOneThread]);
    CHECK(now < 1.4);
}

TEST_CASE("a first product is cut into only a few pieces") {
    for (const uint64_t side : {200, 300, 500, 800, 1200}) {
        Process process(laptop(), "", true, 1);
        process.call({Work::matmul(side, side, side)});
        CHECK(process.pieces.size() <= 8);
    }
}

TEST_CASE("a slow device does not hold up the end of a shared call") {
    Process process(laptop(), "", true, 1);
    process.call({Work::monteCarlo(200000000000)});
    const double together = 0.2 + (200e9 - 0.2 * 7e9) / (40e9 + 7e9);
    CHECK(process.now < 1.02 * together);
    CHECK(secondsOn(process, kAllThreads) > 0.9 * together);
}

TEST_CASE("exploring stays within 2% of compute time, and never takes a whole long call") {
    Process process(integrated(), "", false, 1);
    double explored = 0;
    for (const Call& call : makeStream(Sizes::Large, 2)) {
        const double began = process.now;
        process.call(call);
        const double seconds = secondsOn(process, kFirstCard) + secondsOn(process, kOneThread);
        CHECK(seconds < 0.25 * (process.now - began));
        explored += seconds;
    }
    CHECK(explored > 0);
    CHECK(explored < 0.02 * process.now);
}

TEST_CASE("starts that are in vain grow rare") {
    // Each run ends before the card is ready, and has to wait for it.
    std::string profile;
    std::vector<double> seconds;
    for (uint32_t run = 0; run < 8; ++run) {
        Process process(dataCentre(), profile, true, run);
        seconds.push_back(process.runAll({{Work::monteCarlo(700000000)}}));
        profile = process.profile();
    }
    CHECK(seconds.front() > 0.5);
    CHECK(seconds.back() < 0.11);
}

TEST_CASE("streams of small calls meet the targets on every machine") {
    checkTargets(Sizes::Small, 1);
}

TEST_CASE("streams of large calls meet the targets on every machine") {
    checkTargets(Sizes::Large, 20);
}

TEST_CASE("mixed streams meet the targets on every machine") {
    checkTargets(Sizes::Mixed, 5);
}

TEST_CASE("streams of users' kernels lose little more than their compile times") {
    for (const Machine& machine : {laptop(), dataCentre(), integrated(), unequalCards()}) {
        double lost = 0;
        for (uint32_t seed = 101; seed <= 110; ++seed) {
            const Comparison result = compare(machine, makeStream(Sizes::Kernels, seed), seed);
            lost += (std::max(result.firstRun, result.secondRun) - result.allKnowing) / 10;
        }
        INFO(machine.name);
        CHECK(lost < 0.8);
    }
}

TEST_CASE("one long call gains from a GPU that it has never seen, and from a second one") {
    for (const Op op : kOps) {
        CHECK(longCallSeconds(op) <= 1.5);
        CHECK(twoDeviceSpeedUp(op) >= 1.8);
    }
}
