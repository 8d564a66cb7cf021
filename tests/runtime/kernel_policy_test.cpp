// The real schedule of kernels, on a virtual clock.
#include "runtime/placement/kernel_schedule.h"

#include <catch2/catch.hpp>

#include <functional>
#include <map>

using namespace pyre;

namespace {

using Need = SampleRange::Need;

constexpr double kCompileSeconds = 0.05, kStartSeconds = 0.2, kNever = 1e9;
constexpr size_t kGpu = kFirstGpu;

// A sample takes a microsecond on one thread, times `cost`.
class Machine {
public:
    // Each GPU has so many times the speed of all eight threads.
    explicit Machine(std::vector<double> gpuSpeeds = {}) : gpuSpeeds(std::move(gpuSpeeds)) {
        placer.search = Search::Done;
        for (size_t index = 0; index < kFirstGpu + this->gpuSpeeds.size(); ++index) {
            const bool gpu = index >= kFirstGpu;
            placer.targets.push_back({.id = "",
                                      .key = "",
                                      .card = gpu ? index : 0,
                                      .readiness = gpu ? Readiness::Cold : Readiness::Ready});
            state.sites.push_back({.key = "", .codeSeconds = kCompileSeconds});
        }
    }

    // Returns the time that it took.
    double call(uint64_t count, bool insists = false) {
        KernelSchedule schedule(placer, state, Work::kernel(count, repeats), 0, {insists, 8});
        const double began = now;
        std::map<size_t, Flight> flights;
        samples.clear();
        for (bool raised = false; !raised && !(schedule.idle() && schedule.allAssigned()) && now < kNever;) {
            while (const auto assignment = schedule.next(now))
                flights[assignment->worker] = {*assignment, now, now + secondsFor(*assignment)};
            const auto endOf = [&](const Flight& flight) {
                const double due = std::max(now, flight.began + flight.assignment.patience);
                const bool watched =
                    flight.assignment.worker != kHost && (flight.assignment.trial || schedule.heldUp());
                return watched ? std::min(flight.end, due) : flight.end;
            };
            grantWishes();
            const auto first =
                std::ranges::min_element(flights, {}, [&](const auto& entry) { return endOf(entry.second); });
            if (!arrivals.empty() && (flights.empty() || arrivals.begin()->first < endOf(first->second))) {
                now = std::max(now, arrivals.begin()->first);
                arrivals.extract(arrivals.begin()).mapped()();
                continue;
            }
            REQUIRE(!flights.empty());
            const Flight flight = flights.extract(first).mapped();
            now = endOf(flight);
            raised = land(schedule, flight);
        }
        schedule.close(now - began);
        predicted = schedule.predicted();
        return now - began;
    }

    double ideal(uint64_t count, double threads) const {
        return static_cast<double>(count) * cost * 1e-6 / threads;
    }

    Placer placer;
    KernelState state;
    double cost = 1;
    uint64_t repeats = 1;
    uint64_t raising = UINT64_MAX; // this sample fails on a device, and raises on the host
    uint64_t endlessFrom = UINT64_MAX;
    uint64_t tooLong = 0;               // leading samples of each GPU piece
    std::map<size_t, uint64_t> samples; // of the latest call, by worker
    unsigned compiles = 0;
    double predicted = -1; // for the latest call

private:
    struct Flight {
        KernelAssignment assignment;
        double began, end;
    };

    double secondsFor(const KernelAssignment& assignment) const {
        const auto [worker, range, patience, trial] = assignment;
        if (range.end() > endlessFrom && range.first > raising)
            return 2 * kNever;
        const double work = ideal(range.count, 1) * static_cast<double>(repeats);
        if (worker == kHost || worker < kFirstGpu)
            return worker == kHost ? 40 * work : worker == kCpuOne ? 1e-6 + work : 10e-6 + work / 8;
        // A GPU takes as long for a few samples as for enough to fill it.
        return 50e-6 + std::max(work, ideal(16384, 1)) / (8 * gpuSpeeds[worker - kFirstGpu]);
    }

    // True if a sample raised.
    bool land(KernelSchedule& schedule, const Flight& flight) {
        const auto [worker, range, patience, trial] = flight.assignment;
        if (now < flight.end) {
            schedule.calledOff(worker, now - flight.began);
            return false;
        }
        std::vector<SampleRange> leftovers;
        const bool fails = raising - range.first < range.count;
        if (fails && worker != kHost)
            leftovers = {{raising, 1, Need::Host}, {raising + 1, range.end() - raising - 1}};
        else if (worker >= kFirstGpu && worker != kHost && tooLong > 0)
            leftovers = {{range.first, std::min(tooLong, range.count), Need::Cpu}};
        samples[worker] += range.count;
        for (const SampleRange& leftover : leftovers)
            samples[worker] -= leftover.count;
        schedule.finished(worker, now - flight.began, leftovers);
        return fails && worker == kHost;
    }

    void grantWishes() {
        for (size_t index = 0; index < state.sites.size(); ++index) {
            if (placer.targets[index].readiness == Readiness::Wanted) {
                placer.targets[index].readiness = Readiness::Starting;
                arrivals.emplace(now + kStartSeconds, [=, this] { placer.started(index, kStartSeconds); });
            }
            if (state.sites[index].code == Readiness::Wanted) {
                state.sites[index].code = Readiness::Starting;
                ++compiles;
                arrivals.emplace(now + kCompileSeconds,
                                 [=, this] { state.sites[index].code = Readiness::Ready; });
            }
        }
    }

    std::vector<double> gpuSpeeds;
    double now = 0;
    std::multimap<double, std::function<void()>> arrivals;
};

} // namespace

TEST_CASE("a kernel is compiled once its calls have cost about as much") {
    Machine machine({10});
    double spent = 0;
    while (machine.compiles == 0)
        spent += machine.call(20);
    CHECK(spent == Approx(kCompileSeconds).epsilon(0.1));
    for (int call = 0; call < 1000; ++call)
        machine.call(20);
    CHECK(machine.call(20) < 25e-6);
    CHECK(machine.placer.targets[kGpu].readiness == Readiness::Cold);
}

TEST_CASE("a long call of a new kernel loses little more than its compile time") {
    Machine machine;
    CHECK(machine.call(8'000'000) < 1 + kCompileSeconds + 0.005);
    CHECK(machine.samples[kHost] > 0);
}

TEST_CASE("a call is predicted again when compiled code or a GPU joins it") {
    Machine machine(GENERATE(std::vector<double>{}, std::vector{1.0}, std::vector{10.0}));
    machine.call(20);
    machine.call(8'000'000);
    // As in a new process, which has the rates but not the code.
    for (KernelSite& site : machine.state.sites)
        site.code = Readiness::Cold;
    const double seconds = machine.call(8'000'000);
    CHECK(machine.samples[kHost] > 0);
    CHECK(machine.predicted == Approx(seconds).epsilon(0.1));
}

TEST_CASE("a call that unknown code joins has no prediction") {
    Machine machine;
    machine.call(20);
    machine.call(8'000'000);
    CHECK(machine.predicted < 0);
}

TEST_CASE("the host does not begin a sample that takes longer than compiling") {
    Machine machine;
    machine.repeats = 100'000'000;
    machine.call(2);
    CHECK(machine.samples[kHost] == 0);
}

TEST_CASE("a GPU joins a kernel's long call, and a slow one does not hold it up") {
    const double speed = GENERATE(0.001, 0.05, 0.3, 1.0, 10.0, 100.0);
    Machine machine({speed});
    const uint64_t count = 80'000'000;
    const double best = machine.ideal(count, 8 * (speed < 0.07 ? 1 : 1 + speed));
    INFO(speed);
    CHECK(machine.call(count) < 1.05 * best + kStartSeconds + 2 * kCompileSeconds + 0.05);
    CHECK(machine.call(count) < 1.05 * best + 0.005);
}

TEST_CASE("short calls of a kernel find the faster target") {
    const double speed = GENERATE(0.1, 10.0);
    Machine machine({speed});
    for (int call = 0; call < 1000; ++call)
        machine.call(24'000);
    double spent = 0;
    for (int call = 0; call < 1000; ++call)
        spent += machine.call(24'000);
    CHECK(spent <
          1000 * 1.03 * (machine.ideal(24'000, 8 * std::max(1.0, speed)) + (speed > 1 ? 50e-6 : 10e-6)));
}

TEST_CASE("a kernel's cost may change a thousandfold between calls") {
    Machine machine(GENERATE(std::vector<double>{}, std::vector<double>{4.0}));
    for (int call = 0; call < 3; ++call)
        machine.call(4'000'000, true);
    for (const uint64_t count : {100'000, 3000, 3000}) {
        for (const double cost : {1.0, 1000.0, 1.0, 0.01, 10.0}) {
            machine.cost = cost;
            INFO(count << " samples at " << cost);
            CHECK(machine.call(count) < 1.5 * machine.ideal(count, 8) + 0.001);
        }
    }
}

TEST_CASE("an endless later sample on one device hides no error on another") {
    Machine machine({GENERATE(0.2, 1.0, 5.0), 2.0});
    machine.call(80'000'000);
    for (const uint64_t raising : {0, 5000, 200'000, 3'000'000, 30'000'000}) {
        machine.raising = raising;
        machine.endlessFrom = raising + 1;
        CHECK(machine.call(80'000'000) < 5);
        for (Target& target : machine.placer.targets)
            target.busy = false;
    }
}

TEST_CASE("what is too long for a GPU goes to the CPU's code") {
    Machine machine({10});
    machine.tooLong = GENERATE(100, UINT64_MAX);
    CHECK(machine.call(16'000'000, true) < 2.2);
    CHECK(machine.samples[kHost] == 0);
    CHECK(machine.samples[kCpuOne] + machine.samples[kCpuAll] + machine.samples[kGpu] == 16'000'000);
}
