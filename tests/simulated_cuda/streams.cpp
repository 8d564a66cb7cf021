#include "tests/simulated_cuda/streams.h"

#include "tests/simulated_cuda/fault.h"

namespace sim {

Streams::Queue& Streams::queueOf(uint64_t stream) {
    require(stream != 0, CUDA_ERROR_NOT_SUPPORTED, "the default stream is not simulated");
    const auto found = queues.find(stream);
    require(found != queues.end(), CUDA_ERROR_INVALID_HANDLE, "the current context has no such stream");
    return found->second;
}

void Streams::destroy(uint64_t stream) {
    if (!queueOf(stream).empty())
        reach(*mark(stream));
    queues.erase(stream);
}

void Streams::enqueue(uint64_t stream, std::function<void()> work) {
    queueOf(stream).push_back({++steps, nullptr, std::move(work)});
}

std::shared_ptr<Mark> Streams::mark(uint64_t stream) {
    auto point = std::make_shared<Mark>(Mark{.stream = stream});
    enqueue(stream, [point] { point->reached = true; });
    return point;
}

void Streams::waitFor(uint64_t stream, std::shared_ptr<Mark> mark) {
    queueOf(stream).push_back({++steps, std::move(mark), [] {}});
}

void Streams::reach(const Mark& mark) {
    while (!mark.reached && !newestFirst)
        runFront(queueOf(mark.stream));
    if (!mark.reached) {
        while (Queue* queue = newestReady())
            runFront(*queue);
    }
}

void Streams::runFront(Queue& queue) {
    if (queue.front().after)
        reach(*queue.front().after);
    const Step step = std::move(queue.front());
    queue.pop_front();
    step.work();
}

Streams::Queue* Streams::newestReady() {
    Queue* newest = nullptr;
    for (auto& [stream, queue] : queues) {
        const bool ready = !queue.empty() && (!queue.front().after || queue.front().after->reached);
        if (ready && (!newest || queue.front().number > newest->front().number))
            newest = &queue;
    }
    return newest;
}

uint64_t Streams::busy() const {
    uint64_t total = 0;
    for (const auto& [stream, queue] : queues)
        total += !queue.empty();
    return total;
}

} // namespace sim
