// The pace of submissions, on a virtual clock.
#include "backends/vulkan/pace.h"

#include <catch2/catch.hpp>

#include <deque>

using namespace pyre::vulkan;

namespace {

// A device that runs `width` groups at once, behind a queue of four submissions.
struct Queue {
    struct Submission {
        uint64_t groups;
        double sent, ends;
    };

    // Returns the seconds that the device takes for it.
    double submit() {
        if (pending.size() == 4) {
            const Submission oldest = pending.front();
            pending.pop_front();
            const bool waits = oldest.ends > now;
            now = std::max(now, oldest.ends);
            pace.learn(oldest.groups, workPerGroup, stopwatch.retire(oldest.sent, now, waits));
        }
        now += hostSeconds;
        groups = pace.groupsAtOnce(workPerGroup);
        const uint64_t waves = (groups + width - 1) / width;
        const double seconds = 1e-4 + secondsPerWave * static_cast<double>(waves);
        busyUntil = std::max(busyUntil, now) + seconds;
        pending.push_back({groups, now, busyUntil});
        return seconds;
    }

    uint64_t width;
    double secondsPerWave, hostSeconds = 1e-5, workPerGroup = 1 << 20;
    Pace pace{width};
    Stopwatch stopwatch{};
    std::deque<Submission> pending{};
    double now = 1, busyUntil = 0;
    uint64_t groups = 0;
};

} // namespace

TEST_CASE("the pace keeps submissions near their target, whatever waits in the queue") {
    Queue queue{GENERATE(as<uint64_t>(), 20, 132), GENERATE(1e-5, 1e-3, 0.021)};
    CAPTURE(queue.width, queue.secondsPerWave);
    for (int i = 0; i < 40; ++i)
        CHECK(queue.submit() < 0.07);
    CHECK(queue.submit() > 0.04);
    queue.secondsPerWave *= 3; // throttled
    for (int i = 0; i < 5; ++i)
        queue.submit();
    CHECK(queue.submit() < 0.07);
}

TEST_CASE("slow groups never make a submission narrower than the device, and the pace recovers") {
    Queue queue{GENERATE(as<uint64_t>(), 20, 132), 0.15};
    for (int i = 0; i < 20; ++i) {
        queue.submit();
        CHECK(queue.groups == queue.width);
    }
    queue.secondsPerWave = 1e-3;
    for (int i = 0; i < 20; ++i)
        queue.submit();
    CHECK(queue.groups >= 40 * queue.width);
}

TEST_CASE("a host that looks late does not mislead the pace") {
    Queue queue{132, 1e-3};
    for (int i = 0; i < 200; ++i) {
        queue.hostSeconds = i % 7 == 0 ? 0.2 : 1e-5;
        const double seconds = queue.submit();
        CHECK(seconds < 0.07);
        CHECK((i < 50 || seconds > 0.04));
    }
}
