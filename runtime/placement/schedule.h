// Places one call, piece by piece.
//
// Whoever drives it asks for assignments until there are none, and again after anything has changed: a piece
// has ended, a device has started, code has been compiled. Most calls are one piece. A call is cut only to
// try a target, to share the work, or to leave room for a target that may yet join or overtake.
//
// A user's function is an operation like any other, but for three things.
// - Its code comes late. It begins on the host, and the schedule says when translating and compiling pay.
// - Its cost depends on its data. Stored rates only size the first pieces and rank the targets.
// - Its errors come in order. The host cannot be interrupted, so it runs only the lowest unfinished samples,
//   and a piece with later ones can be cancelled.
#pragma once

#include "runtime/placement/backlog.h"
#include "runtime/placement/placer.h"
#include "runtime/placement/trial.h"

#include <limits>

namespace pyre {

constexpr double kForever = std::numeric_limits<double>::max();

struct Assignment {
    size_t target = 0;
    Region region;

    // A small tile cut from a product would leave thin strips, which cost more than the tile. So it is
    // computed into scratch memory, only to be timed.
    bool rehearsal = false;
    bool trial = false;

    // The seconds after which it is to be cancelled: in any case, and while Schedule::heldUp().
    double deadline = kForever;
    double patience = kForever;
};

// In rising order of what there is to tell.
enum class Reason : uint8_t {
    NoWork,
    OrdinaryCalls,
    OnlyTarget,
    Guess,
    Fastest,
    Close,
    Doubt,
    Repeated,
    WhileStarting,
    Trial,
    Switched,
    CodeJoined,
    LeftKernel,
    Shared,
    GpuJoined,
    RanksJoined,
    Redone
};

const char* describe(Reason reason);

// Where the next few calls of one size class may run without a schedule; see decision_cache.h.
struct Decision {
    size_t target = 0;
    uint32_t uses = 0;
    double secondsPerUnit = 0;
    Reason reason = Reason::NoWork;
};

// What all the calls of one function have shown, whichever kernels it became. All zeros at first.
struct FunctionHistory {
    double secondsPerStep = 0;       // as ordinary calls, lately
    double translationSeconds = 0;   // the latest, which the next call as a kernel may pay too
    double ordinarySeconds = 0;      // of all its ordinary calls
    double secondsAtTranslation = 0; // the same, as of the latest translation
    double untranslatedCalls = 0;    // since then
    bool inVain = false;             // that translation gave no kernel, or one that lost to ordinary calls
};

enum class Translated { Kernel, Refused, OverBudget };

struct CallTerms {
    uint32_t calls = 1;     // this one, and those like it that reused the last decision
    uint64_t firstRow = 0;  // of the work
    unsigned threads = 1;   // of cpu:all
    bool needsCode = false; // a function waits for compiled code whatever that costs, and keeps to it

    FunctionHistory* history = nullptr; // of a function that can be translated during the call
};

class Schedule {
public:
    Schedule(Placer& placer, const Work& whole, const CallTerms& terms = {});

    std::optional<Assignment> next(double now);

    // `executed` is the share of the piece's units that were really run. With no seconds, nothing is learned.
    // Of the rows of the leftovers that are HandedOver, `handedOver` are not finished.
    void finished(size_t target, double seconds, double executed = 1, std::span<const Region> leftovers = {},
                  uint64_t handedOver = 0);

    // The piece goes back, but for its finished leading rows, and the target gets no more of this call.
    void failed(size_t target, uint64_t finishedRows = 0);

    // Its latest piece was too small to show what its code can do, so the next ones are larger.
    void enlargePieces(size_t target);

    // The piece was overdue, and goes back.
    void cancelled(size_t target, double seconds);

    // For a call that will not be finished: the target is free, and its piece is forgotten.
    void abandoned(size_t target) noexcept;

    // The call's end, after `seconds` in all: feeds back what was measured.
    void close(double seconds);

    // When it is time to translate the function, the seconds that this may take. Nothing is assigned until
    // translated() is called.
    std::optional<double> translationBudget() const;
    void translated(Translated outcome, double seconds);

    // From now on the function is this kernel. The state must have an entry for each target whenever next()
    // or close() is called.
    void useKernel(KernelState& state, bool onlyOnCpu = false);

    // The rows before this one were done elsewhere.
    void skipTo(uint64_t row);

    // For a call that goes in stages, or whose output has room for only some rows: none is handed out until
    // released.
    void withholdAll();
    void release(const Region& rows);

    bool idle() const { return running == 0; }
    bool allAssigned() const { return backlog.empty(); }

    // Whether the lowest unfinished sample is on no device, so that later pieces may be hiding its error.
    bool heldUp() const;

    // No target is left that could do the rest.
    bool stranded() const { return hopeless && idle(); }
    Backlog& unassigned() { return backlog; }

    TargetSet used() const { return usedTargets; }
    bool usedDevice() const { return TargetSet(usedTargets).reset(kHost).any(); }
    Reason reason() const;
    double predicted() const { return prediction; }

    // After close(). Its `uses` are zero unless the call was short and its place is beyond doubt.
    Decision decision() const;

private:
    // One target's part in the call.
    struct Worker {
        // Its latest piece.
        bool running = false;
        bool trial = false;
        bool rehearsal = false;
        bool uploads = false; // the operand that all rows share, which then stays on the device
        bool setUp = false;   // it paid a cost that later pieces will not
        Region region;
        Estimate expected; // by the rates alone
        double began = 0;
        double due = 0;         // when it should end
        double took = 0;        // once it has ended
        double bestSeconds = 0; // what the best target would have taken for it

        // What its pieces have shown, which outranks the rates for the rest of the call.
        double pace = 1;                // measured over expected time
        double secondsPerItem = 0;      // an upper bound
        bool steady = false;            // and taken for the truth
        bool excused = false;           // its latest piece was left out of that
        uint64_t measuredOn = 0;        // the rows of the piece that showed it
        uint64_t mostRows = UINT64_MAX; // in a piece
        uint64_t leastRows = 0;

        unsigned pieces = 0, trials = 0;
        bool contributed = false;
        bool deservesRetrial = false;
        bool deservesLargerTrial = false;

        // Summed over its pieces, trials aside, and fed back at the end.
        double items = 0, seconds = 0, executedItems = 0;
        bool fedBack = true;
    };

    bool isFunction() const { return whole.op == Op::Kernel; }
    Rates& ratesOf(size_t target) {
        return (kernel ? kernel->on[target].learned : placer.targets[target].learned).rates;
    }
    const Rates& ratesOf(size_t target) const { return placer.ratesOf(target, kernel); }
    Readiness readinessOf(size_t target) const;
    bool hardwareFree(size_t target) const;
    Estimate estimateRest(size_t target, double items) const;
    void collectCandidates(double now);
    void keepOneCpuCandidate(double now);
    bool threadsSeemHeldUp(double now) const;
    void noteDemand(const Candidate& best);
    Assignment lead(const Candidate& best, double now);
    void predictFrom(double now, double restSeconds);
    Reason groundsFor(const Candidate& best) const;
    Reason joining(size_t target) const;
    void explain(Reason reason) { why = std::max(why, reason); }

    // schedule_code.cpp
    bool cpuMayHaveCode() const;
    bool hostMayCompete() const { return kernel && !terms.needsCode && placer.cpuAllowed(); }
    double hostSecondsPerItem(const Candidate& rival) const;
    bool retryIsDue(const Worker& code, double hostSeconds, double now) const;
    Assignment assignHandedOver();
    bool retriesHost(const Candidate& best, double now);
    bool hostsTurn(const Candidate* best, double now);
    bool awaitCode(double now);
    void requestCode(size_t leading, bool closing);
    void updateHistory();

    // schedule_trials.cpp
    std::optional<Trial> trialFor(const Candidate& candidate, TrialTerms trialTerms, double retrialSeconds);
    std::optional<Trial> kernelTrialFor(const Candidate& candidate, const Candidate& best, double credit,
                                        double now);
    std::optional<Assignment> explore(const Candidate& best, double now);
    std::optional<Assignment> followUp(double now);

    // schedule_pieces.cpp
    bool helpMayCome(double seconds) const;
    bool guessing(const Candidate& candidate) const;
    bool hasAlternative(size_t target) const;
    double longestPiece(const Candidate& candidate, double now, bool teamwork = false) const;
    bool worthWidening(const Region& strip) const;
    Region cutSamples(size_t target, double items);
    void cutGrid(const Candidate& candidate, double fraction, bool measuring);
    Assignment assign(const Candidate& candidate, double fraction, double now, bool measuring = false);
    std::optional<Assignment> share(const Candidate& best, double now, bool& sharing);

    // schedule_feedback.cpp
    void learnFromGrid(size_t target, double seconds, double executed);
    void learnFromSamples(size_t target, double seconds, uint64_t done, uint64_t tried);

    Placer& placer;
    const Work whole;
    const CallTerms terms;
    Backlog backlog;
    std::vector<Worker> workers; // by target
    TargetSet barred, usedTargets, lateTargets;
    unsigned running = 0;
    bool hopeless = false;

    // As of the latest next().
    Work rest;
    std::vector<Candidate> candidates;

    std::optional<size_t> leader;
    double began = -1;
    double demandNoted = 0;
    bool retrialsDrawn = false;
    bool rivalInDoubt = false;
    Reason why = Reason::NoWork;
    double prediction = -1;

    // Of a user's function.
    KernelState* kernel = nullptr;
    bool cpuOnly = false;
    bool mayTranslate;
    double missedBudget = 0;   // that a translation ran over
    bool triesThreads = false; // by chance, the other number of them
    bool leftKernel = false;   // the host leads although there is code
    int codeRetries = 0;
    uint64_t withheld = 0;           // rows
    double dataPace = 1;             // of this call's samples, over those that the rates came from
    double hostSpell = 0;            // seconds for which the host goes on alone
    double lastChunkRate = 0;        // the host's seconds for a sample, in its latest chunk
    double bestChunkRate = kForever; // and in its fastest
};

// What a call would do, for people: the targets that would get real work.
TargetSet planTargets(const Placer& placer, const Work& work);

} // namespace pyre
