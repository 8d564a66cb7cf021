// The shared state of a started device: its memory, the transfers in flight, and the retries of a piece.
#pragma once

#include "backends/gpu/copy_threads.h"
#include "backends/gpu/workspace.h"

#include <deque>

namespace pyre::gpu {

class Session {
public:
    explicit Session(Engine& engine) : engine(engine), workspace(engine) {}

    // Calls `work` and waits for its downloads. While the device is out of memory, it halves the budget and
    // calls `work` again. After any exception the device is idle, unless usable() is false.
    void run(const RunContext& context, const std::function<void()>& work);
    bool usable() const { return healthy; }

    // Equal for pieces whose inputs are the same, and never zero.
    uint64_t call() const { return callKey; }

    // Waits for the device if buffers have to grow.
    void reserve(Workspace::Needs needs);
    // Takes the next of the first `lanes` lanes, when its downloads are done and its buffers are free.
    unsigned nextLane(unsigned lanes = kLanes);

    // These two cut `count` items into parts that fit one transfer, and pass each part's range and bytes.
    using Fill = std::function<void(uint64_t first, uint64_t count, std::byte* part)>;
    using Drain = std::function<void(uint64_t first, uint64_t count, const std::byte* part)>;
    struct Items {
        BufferId buffer;
        uint64_t count, bytesEach;
        uint64_t offset = 0; // in bytes
    };
    // Calls `fill` at once.
    void upload(unsigned lane, const Items& items, const Fill& fill);
    // Never waits. Drains run in the order of their downloads, inside later calls of the session.
    void download(unsigned lane, const Items& items, double shareOfPiece, const Drain& drain);
    void drainOldestLane();

    // What is queued in `lane` from now on runs after all that the other lanes hold now, or the reverse.
    void waitForOthers(unsigned lane);
    void makeOthersWait(unsigned lane);

    // The tile of b that each place in the Use::Tiles buffers holds, if Workspace::claim() says that they do.
    struct ResidentTile {
        uint64_t number = UINT64_MAX;
        bool extremes = false;
    };
    std::vector<ResidentTile> tiles;

    Engine& engine;
    Workspace workspace;
    CopyThreads copier; // for fills and drains

private:
    struct Download {
        Copy copy;
        double shareOfPiece;
        std::function<void(const std::byte*)> drain;
    };

    void startDownloads();
    void drainOldest();
    void drainAll();
    bool abandon() noexcept;

    std::deque<Download> downloads; // the first `started` of them have a slot
    uint64_t started = 0;
    uint64_t lanesTaken = 0, uploadsMade = 0, downloadsMade = 0; // in this piece
    uint64_t callKey = 0, unnamedCalls = 0;
    bool healthy = true;
};

// The loops that take a piece through a device. Call them inside Session::run(). Chaos goes on from `result`,
// and keeps it true, so that it still tells what is finished after an exception.
void runMatmul(Session& session, const MatmulPiece& piece);
void runChaos(Session& session, const ChaosPiece& piece, PieceResult& result);
void runMonteCarlo(Session& session, const MonteCarloPiece& piece, PieceResult& result);
KernelResult runKernel(Session& session, const KernelPiece& piece);

} // namespace pyre::gpu
