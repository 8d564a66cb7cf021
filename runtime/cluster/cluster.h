// All the other ranks, as one device of rank 0. Placement learns its rates as it does a GPU's, so they
// include the network.
//
// It never waits for a rank whose answer it no longer needs. Such a rank gets its next piece once it has
// answered everything.
#pragma once

#include "runtime/cluster/jobs.h"
#include "runtime/cluster/link.h"

#include <atomic>

namespace pyre {

class Cluster final : public Device {
public:
    Cluster(Link& link, DeviceInfo info);

    const DeviceInfo& info() const override { return about; }
    std::string start() override { return {}; }
    PieceResult run(const Piece& piece, const RunContext& context) override;
    KernelResult runKernel(const KernelPiece& piece, const RunContext& context) override;
    std::string failure() const override;

    // Says whose the next pieces are. The origin may be null.
    void workFor(const Origin* origin, uint64_t tracedCall);

    // Has every rank make its code, and waits for the first that has some.
    KernelLoad prepare(const ir::Kernel& kernel);
    void stopPreparing() { ending = true; }

    // Each rank's answer to Subject::Describe, from rank 1 on.
    std::vector<std::string> describe();

private:
    struct Worker {
        unsigned owed = 0;        // answers
        bool asked = false;       // the last of them is for the running job
        bool refused = false;     // a piece of this call
        bool knowsCaller = false; // of this call
        Job::SharedKey holds{};   // in this call
    };

    struct Answer {
        size_t worker;
        bool awaited; // or else it is late, and only frees its rank
        std::string bytes;
    };

    void ask(size_t worker, const SharedBytes& question);
    std::optional<Answer> await(double seconds);
    void askAll(const SharedBytes& question);
    void cancel(size_t worker);
    void noteRefusal(size_t worker, Reader& answer);
    PieceStatus carryOut(Job& job, const RunContext& context);
    PieceStatus deal(Job& job, Watcher* watcher);

    Link& link;
    const DeviceInfo about;

    std::atomic<bool> ending = false;
    mutable std::mutex mutex; // over the rest
    std::vector<Worker> workers;
    std::vector<RankSpeed> speeds;
    uint64_t callId = 0;
    SharedBytes caller;
    uint64_t bytesSent = 0, bytesReceived = 0;
    std::string refusal;
    bool refusedForMemory = false;
};

} // namespace pyre
