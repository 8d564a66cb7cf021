// One rank's connection to the job. Rank 0 talks with every other rank, and they only with it.
//
// A rank that waits sleeps between looks, for longer the longer nothing happens, so that it takes no core
// from one that works. A thread of the link's own tells the other side that this rank lives, and ends the job
// if the other side has been silent for too long: not every launcher does that when a rank dies.
#pragma once

#include "runtime/cluster/wire.h"

#include <atomic>
#include <deque>
#include <mutex>

namespace pyre {

// Safe from many threads, and never destroyed. If the transport fails, so does the job.
class Link {
public:
    // There is a host's name for each rank. A `silenceSeconds` of zero allows any silence.
    Link(Transport& transport, std::vector<std::string> hosts, double silenceSeconds);

    const uint32_t rank;
    const std::vector<std::string> hosts;

    // Such as "rank 2 on node7".
    std::string nameOf(uint32_t other) const;

    void send(uint32_t to, const SharedBytes& parcel);

    // Nothing if no message comes within about so long.
    std::optional<Message> receive(double seconds);

    // The first use, by every rank. On rank 0 it waits for the others to get here: one that is still in the
    // common start depends on all the rest.
    void meet();

    // The last use, by every rank. Rank 0 first has the others exit with this status.
    void close(int status);
    bool closed() const { return closing; }

    // Says why on standard error, and ends every rank.
    [[noreturn]] void fail(const std::string& why);

private:
    struct Peer {
        uint32_t rank = 0;
        double silence = 0;
        bool heard = false;
        bool gone = false; // it has sent its last message
    };

    template <typename Action>
    void locked(Action action);
    [[noreturn]] void abortJob(const std::string& why);
    void collect();
    template <typename Condition>
    void collectUntil(Condition reached);
    void nap(double mostSeconds);
    void keepWatch();

    Transport& transport;
    const double silenceSeconds;
    std::mutex mutex;
    std::vector<Peer> peers;
    std::deque<Message> inbox;
    double lastActive;
    bool finished = false;
    std::atomic<bool> closing = false;
};

// Seconds of the steady clock.
} // namespace pyre
