// Places one call of a user's kernel, piece by piece. It is driven as a Schedule is, and differs in three
// ways.
//
// A target takes part only once it has the kernel's code, which the schedule wishes for when that should pay.
// Until then the host makes ordinary calls.
//
// A sample's cost depends on its data, so stored rates only size the first pieces and rank the targets. What
// this call has shown decides the rest.
//
// Errors come in order. The host cannot be interrupted, so it runs only the lowest unfinished samples, and a
// device that is overdue with later ones can be called off.
#pragma once

#include "runtime/placement/host_chunks.h"
#include "runtime/placement/sample_backlog.h"
#include "runtime/placement/schedule.h"

namespace pyre {

// In place of a target's index.
constexpr size_t kHost = kMostTargets;

// What is known of one kernel between calls.
struct KernelState {
    KernelSite host;
    std::vector<KernelSite> sites; // by target

    // The two CPU targets share their code.
    static size_t codeOwner(size_t target) { return target < kFirstGpu ? kCpuOne : target; }
    KernelSite& codeSite(size_t target) { return sites[codeOwner(target)]; }
};

struct KernelAssignment {
    size_t worker = kHost;
    SampleRange samples;
    double patience = 0; // seconds, after which it is overdue
    bool trial = false;  // it is called off as soon as it is overdue
};

struct KernelTerms {
    bool insists = false; // on compiled code, whatever the size
    unsigned threads = 1; // of cpu:all
};

class KernelSchedule {
public:
    // `whole` begins at sample `first`. The state must have a site for each target whenever next() is called.
    KernelSchedule(Placer& placer, KernelState& state, const Work& whole, uint64_t first, KernelTerms terms);

    // For a call whose output has room for only some samples at a time: none is handed out until released.
    void withholdAll();
    void release(const SampleRange& samples);

    std::optional<KernelAssignment> next(double now);

    void finished(size_t worker, double seconds, std::span<const SampleRange> leftovers = {});

    // The piece goes back. After a failure the worker gets no more of this call.
    void calledOff(size_t worker, double seconds);
    void failed(size_t worker);

    // For a call that will not be finished: the worker is free, and its piece is forgotten.
    void dropped(size_t worker);

    // The call's end, after `seconds` in all: feeds back what was measured.
    void close(double seconds);

    bool idle() const { return running == 0; }
    bool allAssigned() const { return backlog.empty(); }

    // Whether the lowest unfinished sample is on no device, so that overdue pieces should be called off.
    bool heldUp() const;

    TargetSet used() const { return usedTargets; }
    bool usedHost() const { return host.pieces > 0; }
    Reason reason() const { return usedTargets.any() || why == Reason::Redone ? why : Reason::OrdinaryCalls; }
    double predicted() const { return prediction; }

private:
    // One worker's part in the call.
    struct Lane {
        // Its latest piece.
        bool running = false;
        bool trial = false;
        SampleRange piece;
        double began = 0;
        double seconds = 0;     // expected, and then real
        double bestSeconds = 0; // what the leader would have taken for a trial

        double secondsPerSample = 0;       // zero until it is measured
        uint64_t measuredOn = 0;           // samples
        bool improving = false;            // a larger piece may show a better rate
        uint64_t mostSamples = UINT64_MAX; // in a piece, since it has abandoned much of one
        bool late = false;                 // it had no code when the call began

        unsigned pieces = 0;
        uint64_t samplesDone = 0;
        double secondsSpent = 0;
    };

    Lane& laneOf(size_t worker) { return worker == kHost ? host : lanes[worker]; }
    Rates& ratesOf(size_t worker) {
        return (worker == kHost ? state.host : state.sites[worker]).memory.rates;
    }
    Work rest() const { return Work::kernel(backlog.samples(), whole.depth); }
    Estimate estimate(size_t worker, uint64_t samples);
    void collectOffers(double now);
    bool hardwareFree(size_t target) const;
    bool tooFar(size_t target);
    bool hostsTurn(const Offer* best);
    std::optional<KernelAssignment> assignHost(double now);
    KernelAssignment assign(size_t worker, const SampleRange& samples, double now);
    void explain(Reason reason) { why = std::max(why, reason); }

    // kernel_demand.cpp
    bool mayHaveCode(size_t target) const;
    bool cpuMayHaveCode() const { return mayHaveCode(kCpuOne) || mayHaveCode(kCpuAll); }
    bool awaitCode();
    void noteDemand(size_t leader, double seconds, bool closing);

    // kernel_pieces.cpp
    double longestPiece(const Offer& offer, double now);
    std::optional<KernelAssignment> cut(size_t target, double samples, double now);
    std::optional<KernelAssignment> tryTarget(const Offer& offer, const Offer& best, double now);
    std::optional<KernelAssignment> share(const Offer& best, double now);

    Placer& placer;
    KernelState& state;
    const Work whole;
    const KernelTerms terms;
    SampleBacklog backlog;
    uint64_t withheld = 0; // samples
    Lane host;
    HostChunks chunks;
    std::vector<Lane> lanes;   // by target
    std::vector<Offer> offers; // as of the latest next(): the better CPU target, and each GPU
    TargetSet barred, usedTargets;
    unsigned running = 0;

    double pace = 1;           // of this call's samples, over those that the rates came from
    double hostSpell = 0;      // seconds for which the host goes on alone, since devices leave it so much
    double lastHostSample = 0; // seconds, in the host's latest chunk
    size_t leader = kHost;
    double began = -1;
    double demandNoted = 0;
    Reason why = Reason::NoWork;
    double prediction = -1;
};

} // namespace pyre
