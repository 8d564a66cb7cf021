// Work waits in its stream until the host synchronises, and then runs in as awkward an order as the rules
// allow. By default only what is waited for runs, which exposes a host that touches a buffer too soon.
// With order=newest everything runs, latest first, which exposes a missing wait between streams.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>

namespace sim {

// A point in a stream. An event refers to the one at which it was last recorded.
struct Mark {
    uint64_t stream = 0;
    bool reached = false;
    bool queried = false;
    size_t step = 0; // of the timeline
};

class Streams {
public:
    explicit Streams(bool newestFirst) : newestFirst(newestFirst) {}

    void create(uint64_t stream) { queues[stream]; }
    // Its work still runs, as on a card.
    void destroy(uint64_t stream);

    void enqueue(uint64_t stream, std::function<void()> work);
    std::shared_ptr<Mark> mark(uint64_t stream);
    void waitFor(uint64_t stream, std::shared_ptr<Mark> mark);

    void reach(const Mark& mark);

    uint64_t count() const { return queues.size(); }
    uint64_t busy() const;
    void clear() { queues.clear(); }

private:
    struct Step {
        uint64_t number;
        std::shared_ptr<Mark> after;
        std::function<void()> work;
    };
    using Queue = std::deque<Step>;

    Queue& queueOf(uint64_t stream);
    void runFront(Queue& queue);
    Queue* newestReady();

    bool newestFirst;
    std::map<uint64_t, Queue> queues;
    uint64_t steps = 0;
};

} // namespace sim
