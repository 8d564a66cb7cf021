// Hands one piece of a call out to the ranks of a cluster, in smaller pieces and on demand.
//
// A free rank gets half of its share of what is left, so pieces shrink towards the end and all ranks finish
// together, after about nine pieces each. A piece that is overdue once nothing is left goes to a free rank as
// well, and the first answer counts: the bits are the same.
#pragma once

#include "runtime/placement/backlog.h"

#include <deque>
#include <map>
#include <optional>
#include <utility>

namespace pyre {

// What a rank has shown in the running call, travel included. Later pieces count for more.
struct RankSpeed {
    double items = 0;
    double seconds = 0;
    uint64_t largestPiece = 0;

    bool known() const { return seconds > 0; }
    double itemsPerSecond() const { return known() ? items / seconds : 0; }
};

struct DealTerms {
    uint64_t first = 0;
    uint64_t count = 0;
    uint64_t least = 1; // items in a piece
    uint64_t most = UINT64_MAX;
};

struct Deal {
    size_t worker = 0;
    uint64_t first = 0;
    uint64_t count = 0;
};

class Dealer {
public:
    // There is a speed for each worker. None gets a piece before it has arrived.
    Dealer(std::vector<RankSpeed>& speeds, const DealTerms& terms);

    // It is free, and brings no result.
    void arrive(size_t worker);

    std::optional<Deal> next(double now);

    // It is free again. Gives its piece, unless that is no longer wanted.
    std::optional<Deal> finished(size_t worker, double now);

    // Its piece goes back, if it has one, and it gets no other.
    void dismiss(size_t worker);

    // Pieces that begin after this item are no longer wanted.
    void stopAfter(uint64_t item);

    // The workers whose pieces are no longer wanted. Each is told once.
    std::vector<size_t> takeSurplus() { return std::exchange(surplus, {}); }

    bool done() const { return !openRange() && running.empty(); }
    bool stranded() const { return workers == 0; }

    // When next() may have a piece although nothing else has happened.
    double nextLook() const;

private:
    struct Holding {
        uint64_t first = 0;
        double began = 0;
        bool dismissed = false;
    };

    struct Running {
        uint64_t count = 0;
        double began = 0; // for its latest holder
        std::vector<size_t> holders{};
    };

    const Region* openRange() const;
    uint64_t sizeFor(size_t worker, const Region& range) const;
    std::map<uint64_t, Running>::iterator pieceOf(size_t worker);
    std::optional<uint64_t> overdue(double now);
    void setSpeed(size_t worker, const RankSpeed& speed);

    std::vector<RankSpeed>& speeds;
    const DealTerms terms;
    Backlog backlog;
    uint64_t lastWanted = UINT64_MAX;
    std::vector<Holding> holdings;
    std::deque<size_t> idle;
    std::map<uint64_t, Running> running; // by first item
    std::vector<size_t> surplus;
    double lookAt = 0;

    // Of those that were not dismissed.
    size_t workers;
    size_t measured = 0;
    double totalSpeed = 0;
};

} // namespace pyre
