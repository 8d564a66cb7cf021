// Places one call, piece by piece.
//
// Whoever drives it asks for assignments until there are none, and again after anything has changed: a piece
// has ended, a device has started, a card has come free. Most calls are one piece. A call is cut only to
// try a target, to share the work, or to leave room for a device that may yet join or overtake.
#pragma once

#include "runtime/placement/backlog.h"
#include "runtime/placement/placer.h"
#include "runtime/placement/trial.h"

#include <limits>

namespace pyre {

constexpr double kForever = std::numeric_limits<double>::max();

// In seconds, so far into a call. Each of a cluster's pieces ends with ranks that wait for the last one, so
// they grow with the call.
inline double pieceBesideCluster(double elapsed) {
    return std::max(0.25, elapsed / 8);
}

struct Assignment {
    size_t target = 0;
    Region region;

    // A small tile cut from a product would leave thin strips, which cost more than the tile. So it is
    // computed into scratch memory, only to be timed.
    bool rehearsal = false;
};

// In rising order of what there is to tell.
enum class Reason : uint8_t {
    NoWork,
    OrdinaryCalls,
    OnlyTarget,
    Guess,
    Fastest,
    WhileStarting,
    Trial,
    Switched,
    CodeJoined,
    Shared,
    Joined,
    Redone
};

const char* describe(Reason reason);

// Where the next few calls of one size class may run without a decision; see habit.h.
struct StandingOrder {
    size_t target = 0;
    uint32_t uses = 0;
    double secondsPerUnit = 0;
    Reason reason = Reason::NoWork;
};

class Schedule {
public:
    // `calls` counts this one and those like it that a habit has placed since the last decision.
    Schedule(Placer& placer, const Work& whole, uint32_t calls = 1);

    std::optional<Assignment> next(double now);

    // `executed` is the share of the piece's units that were really run.
    void finished(size_t target, double seconds, double executed = 1);

    // The piece goes back, but for its finished leading rows, and the target gets no more of this call.
    void failed(size_t target, uint64_t finishedRows);

    // The call's end, after `seconds` in all: feeds back what was measured.
    void close(double seconds);

    bool idle() const { return running == 0; }
    bool allAssigned() const { return backlog.empty(); }

    // No target is left that could do the rest.
    bool stranded() const { return hopeless && idle(); }
    Backlog& unassigned() { return backlog; }

    TargetSet used() const { return usedTargets; }
    Reason reason() const { return why; }
    double predicted() const { return prediction; }

    // After close(). Its `uses` are zero unless the call was short and its place is beyond doubt.
    StandingOrder standingOrder() const;

private:
    static constexpr double kShortCallSeconds = 1e-3;

    // One target's part in the call.
    struct Lane {
        // Its latest piece.
        bool running = false;
        bool trial = false;
        bool rehearsal = false;
        bool sendsB = false;
        bool setUp = false; // it paid a cost that later pieces will not
        Region region;
        Estimate expected;      // by the rates alone
        double due = 0;         // when it should end
        double bestSeconds = 0; // what the best target would have taken for it

        // What its pieces have shown, which outranks the rates for the rest of the call.
        double pace = 1;           // measured over expected time
        double secondsPerItem = 0; // an upper bound
        bool steady = false;       // and the truth too: the piece was long, and had no set-up in it

        unsigned pieces = 0, trials = 0;
        bool contributed = false;
        bool deservesRetrial = false;
        bool deservesLargerTrial = false;

        // Summed over its pieces, trials aside, and fed back at the end.
        double items = 0, seconds = 0, executedItems = 0;
        bool fedBack = true;
    };

    Estimate estimateRest(size_t target, double items) const;
    void collectOffers(double now);
    void noteDemand(const Offer& best);
    bool hardwareFree(size_t target) const;

    // schedule_trials.cpp
    std::optional<Trial> trialFor(const Offer& offer, TrialTerms terms, double retrialSeconds);
    std::optional<Assignment> explore(const Offer& best, double now);
    std::optional<Assignment> followUp(double now);

    // schedule_pieces.cpp
    bool helpMayCome(double seconds) const;
    bool guessing(const Offer& offer) const;
    double longestPiece(const Offer& offer, double now, bool teamwork = false) const;
    bool worthWidening(const Region& strip) const;
    Assignment assign(const Offer& offer, double fraction, double now, bool measuring = false);
    std::optional<Assignment> share(const Offer& best, double now, bool& sharing);

    void explain(Reason reason) { why = std::max(why, reason); }

    Placer& placer;
    const Work whole;
    const uint32_t calls;
    Backlog backlog;
    std::vector<Lane> lanes; // by target
    TargetSet barred, usedTargets, lateTargets;
    unsigned running = 0;
    bool hopeless = false;

    // As of the latest next().
    Work rest;
    std::vector<Offer> offers;

    std::optional<size_t> leader;
    double began = -1;
    double demandNoted = 0;
    bool retrialsDrawn = false;
    bool rivalInDoubt = false;
    Reason why = Reason::NoWork;
    double prediction = -1;
};

// What a call would do, for people: the targets that would get real work.
TargetSet planTargets(const Placer& placer, const Work& work);

} // namespace pyre
