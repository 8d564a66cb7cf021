#include "backends/gpu/copy_threads.h"

#include "backends/gpu/budget.h"

#include <chrono>
#include <csignal>
#include <cstring>

namespace pyre::gpu {
namespace {

constexpr uint64_t kPartBytes = uint64_t{128} << 10;

// Beyond this many threads, copying gains nothing: it has reached the speed of the bus.
constexpr unsigned kMostCopyThreads = 8;

// Slots follow each other faster than a sleeping thread wakes, so a helper spins this long.
constexpr std::chrono::microseconds kSpin{200};

} // namespace

CopyThreads::~CopyThreads() {
    stopping = true;
    ++generation;
    generation.notify_all();
    for (std::thread& helper : helpers)
        helper.join();
}

void CopyThreads::run(uint64_t items, uint64_t itemBytes, const Job& copy) {
    const uint64_t perPart = divideUp(kPartBytes, itemBytes);
    const uint64_t parts = divideUp(items, perPart);
    const auto team = static_cast<unsigned>(std::min<uint64_t>({threads, kMostCopyThreads, parts / 2}));
    if (team < 2) {
        copy(0, items);
        return;
    }
    startHelpers(team - 1);
    job = &copy;
    jobItems = items;
    itemsPerPart = perPart;
    helpersWanted = team - 1;
    unfinished = static_cast<int64_t>(parts);
    unclaimed = static_cast<int64_t>(parts);
    ++generation;
    generation.notify_all();
    takeParts();
    while (unfinished > 0)
        std::this_thread::yield();
}

void CopyThreads::copyWords(void* to, const void* from, uint64_t words) {
    run(words, sizeof(uint64_t), [&](uint64_t first, uint64_t count) {
        std::memcpy(static_cast<uint64_t*>(to) + first, static_cast<const uint64_t*>(from) + first,
                    count * sizeof(uint64_t));
    });
}

void CopyThreads::startHelpers(unsigned wanted) {
    if (helpers.size() >= wanted)
        return;
    helpers.reserve(wanted);
    // A thread inherits its mask, and the program's signals are not ours to take.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    try {
        while (helpers.size() < wanted)
            helpers.emplace_back(&CopyThreads::help, this, static_cast<unsigned>(helpers.size()));
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): a smaller team copies the same bytes
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void CopyThreads::help(unsigned rank) {
    for (;;) {
        const uint32_t seen = generation;
        if (stopping)
            return;
        if (rank < helpersWanted) {
            takeParts();
            const auto until = std::chrono::steady_clock::now() + kSpin;
            while (generation == seen && std::chrono::steady_clock::now() < until)
                std::this_thread::yield();
        }
        generation.wait(seen);
    }
}

void CopyThreads::takeParts() {
    // Counting down needs nothing of the job, so a helper that comes late reads none of it.
    for (int64_t left = unclaimed--; left > 0; left = unclaimed--) {
        const uint64_t first = static_cast<uint64_t>(left - 1) * itemsPerPart;
        (*job)(first, std::min(itemsPerPart, jobItems - first));
        --unfinished;
    }
}

} // namespace pyre::gpu
