#include "backends/gpu/session.h"

#include <utility>

namespace pyre::gpu {

void Session::run(const RunContext& context, const std::function<void()>& work) {
    copier.threads = context.threads;
    // A piece with call 0 shares nothing, so it gets a key of its own, from the top of the range.
    const uint64_t key = context.callId != 0 ? context.callId : UINT64_MAX - unnamedCalls++;
    if (std::exchange(callKey, key) != key)
        workspace.reviewBudget();
    engine.freeUnusedCode();
    while (true) {
        engine.progress = {context.watcher};
        // Small calls then use the same memory each time, which the caches still hold.
        lanesTaken = uploadsMade = downloadsMade = 0;
        try {
            work();
            return drainAll();
        } catch (const DriverError& error) {
            if (!abandon() || !error.outOfMemory || !workspace.shrink())
                throw;
        } catch (...) {
            abandon();
            throw;
        }
    }
}

bool Session::abandon() noexcept {
    downloads.clear();
    started = 0;
    workspace.forgetContents();
    engine.progress = {};
    healthy = engine.abandon();
    return healthy;
}

// Every upload and launch comes before some download in its lane, so a drained device is idle.
void Session::reserve(Workspace::Needs needs) {
    if (workspace.covers(needs))
        return;
    drainAll();
    workspace.grow(needs);
}

unsigned Session::nextLane(unsigned lanes) {
    const auto lane = static_cast<unsigned>(lanesTaken++ % lanes);
    // Lanes take turns, so any downloads of this one are the oldest.
    if (!downloads.empty() && downloads.front().copy.lane == lane)
        drainOldestLane();
    while (started > 0 && engine.hasArrived(downloads.front().copy))
        drainOldest();
    return lane;
}

void Session::upload(unsigned lane, const Items& items, const Fill& fill) {
    const uint64_t perPart = engine.limits.transferBytes / items.bytesEach;
    for (uint64_t first = 0; first < items.count; first += perPart) {
        engine.progress.report();
        const uint64_t count = std::min(perPart, items.count - first);
        const Copy copy{lane, items.buffer, items.offset + first * items.bytesEach, count * items.bytesEach,
                        static_cast<unsigned>(uploadsMade++ % kSlots)};
        engine.upload(copy, [&](std::byte* part) {
            const Transfer transfer(engine.progress.watcher, Direction::In, copy.bytes);
            fill(first, count, part);
        });
    }
}

void Session::download(unsigned lane, const Items& items, double shareOfPiece, const Drain& drain) {
    const uint64_t perPart = engine.limits.transferBytes / items.bytesEach;
    for (uint64_t first = 0; first < items.count; first += perPart) {
        const uint64_t count = std::min(perPart, items.count - first);
        const Copy copy{lane, items.buffer, items.offset + first * items.bytesEach, count * items.bytesEach,
                        static_cast<unsigned>(downloadsMade++ % kSlots)};
        downloads.push_back({copy, shareOfPiece * shareOf(count, items.count),
                             [=](const std::byte* part) { drain(first, count, part); }});
    }
    startDownloads();
}

// A download without a free slot waits in the queue. Waiting on the spot would hold up the next launch.
void Session::startDownloads() {
    for (; started < std::min<uint64_t>(downloads.size(), kSlots); ++started)
        engine.startDownload(downloads[started].copy);
}

void Session::drainOldest() {
    const Download& oldest = downloads.front();
    engine.progress.report();
    const std::byte* part = engine.awaitDownload(oldest.copy);
    {
        const Transfer transfer(engine.progress.watcher, Direction::Out, oldest.copy.bytes);
        oldest.drain(part);
    }
    engine.progress.downloaded += oldest.shareOfPiece;
    downloads.pop_front();
    --started;
    startDownloads();
}

void Session::drainOldestLane() {
    const unsigned lane = downloads.front().copy.lane;
    while (!downloads.empty() && downloads.front().copy.lane == lane)
        drainOldest();
}

void Session::drainAll() {
    while (!downloads.empty())
        drainOldest();
}

void Session::waitForOthers(unsigned lane) {
    for (unsigned other = 1; other < kLanes; ++other)
        engine.waitForLane(lane, (lane + other) % kLanes);
}

void Session::makeOthersWait(unsigned lane) {
    for (unsigned other = 1; other < kLanes; ++other)
        engine.waitForLane((lane + other) % kLanes, lane);
}

} // namespace pyre::gpu
