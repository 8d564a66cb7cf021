// The constants of the placement policy. Times are in seconds. `./dev bench placement 20` judges a change.
#pragma once

#include <cstdint>

namespace pyre::tuning {

// ---- Threads

// Until both CPU targets are measured, all threads are taken to pay from this time or size on.
constexpr double kThreadedSeconds = 40e-6;
constexpr double kThreadedUnits = 1 << 19;

// Nothing could beat one thread on a call this short.
constexpr double kTinySeconds = 2e-6;

// A shorter call may reuse the decision of an earlier one, for so much compute time or so many calls.
constexpr double kShortCallSeconds = 1e-3;
constexpr double kReuseSeconds = 8e-3;
constexpr double kMostReuses = 1024;

// ---- Starting a GPU

// A small call is over before a GPU could answer, and never makes the case for one.
constexpr double kSmallSeconds = 50e-6;
constexpr double kSmallUnits = 1 << 16;

// So much work is worth a look at an unknown GPU. Short calls have less to gain, and count for less.
constexpr double kHeavySeconds = 0.02;
constexpr double kShortCallWeight = 1.0 / 16;

// ---- The size of pieces

// While something may change at any moment, the best target goes on in slices of these lengths.
constexpr double kShortSlice = 0.002;
constexpr double kLongSlice = 0.02;

// The first piece for a target of which nothing is known.
constexpr double kFirstPieceUnits = 1 << 22;

// A piece this long shows a rate, and not just the time to wake a thread.
constexpr double kSteadySeconds = 1e-3;

// A target within this factor of the best could share the work, or overtake if the best slows down. With such
// a rival, the choice is looked at again after so long.
constexpr double kRivalRange = 8;
constexpr double kWatchedGpuPiece = 0.5;
constexpr double kWatchedCpuPiece = 2;

// A GPU gets a call this short in one piece, so that its transfers and kernels overlap.
constexpr double kLongestUncheckedCall = 0.025;

// Each piece of a cluster ends with ranks that wait for the last one, so pieces are long, and grow with the
// call.
constexpr double kClusterPiece = 0.25;
constexpr double kClusterPieceShare = 1.0 / 8;

// A rank that has been idle may take so long just to notice a piece.
constexpr double kShortestClusterCall = 4e-3;

// Sharing must cut the time to this fraction, after the cost of waking threads and of further pieces.
constexpr double kSharingGain = 0.93;
constexpr double kSharingSeconds = 300e-6;

// A thinner slab of a product spends its time reading the other operand.
constexpr double kThickSlab = 128;

// A product with fewer rows is cut by columns, even for a GPU.
constexpr uint64_t kManyRows = 512;

// A smaller share of a product is timed in scratch memory; see Assignment::rehearsal.
constexpr double kLargestRehearsal = 1.0 / 200;

// ---- Exploring

// The share of compute time that trials may lose, and the most that can be saved up for them. The promise is
// 2%, which leaves room for trials that take longer than expected.
constexpr double kExploringShare = 0.0125;
constexpr double kMostCredit = 0.25;

// The share that goes to checking again on each target that is known to lose. It is more for a GPU that has
// won before, and whose piece runs beside the best target's.
constexpr double kRetrialShare = 0.002;
constexpr double kWatchedShare = 0.01;

// One sample may have been slow by chance; three are believed.
constexpr uint64_t kEnoughSamples = 3;

// Only a call that the target can finish within this time is handed over whole.
constexpr double kLongestWholeTrial = 0.01;

// What a first piece is feared to lose, with threads to wake or a kernel to load.
constexpr double kFirstTrialRisk = 200e-6;

constexpr double kLongestThreadRetrial = 0.02;
constexpr unsigned kMostTrialsInACall = 8;

// ---- Users' functions: whether a kernel pays

// Data is handed over in every call, so ordinary calls must be expected to take this many times as long.
constexpr double kTranslationMargin = 1.25;

// Where they are not, they go on for this many times its cost before it is tried. They go on longer after it
// was in vain.
constexpr double kTranslationPatience = 2;
constexpr double kPatienceAfterRefusal = 8;

// Translating may always take this long, and more as ordinary calls would.
constexpr double kFreeTranslation = 0.01;

// The first chunks of ordinary calls are slower than the rest, so this many tell what the rest will take.
constexpr unsigned kChunksToJudge = 4;

// No ordinary call is quicker. Before any is measured, it tells that a sample of very many steps is long.
constexpr double kLeastStepSeconds = 5e-9;

// On a core that ordinary calls leave free, compiling counts for this share of its time, but for no less than
// the second, which opening the generator may add to the exit.
constexpr double kCostOnSpareCore = 1.0 / 8;
constexpr double kLeastCodeCost = 0.008;

// A call waits for code if ordinary calls would take so many times as long as compiling should, but for no
// more than the second multiple of that.
constexpr double kVeryLongCall = 32;
constexpr double kLongestWaitForCode = 3;

// Work counts for this much towards code that is known to be of no use, in case that has changed.
constexpr double kLeastGain = 0.02;

// What a GPU is taken to need before its first piece, at least.
constexpr double kGpuStartSeconds = 0.2;

// Fewer samples leave most of a GPU idle.
constexpr uint64_t kLeastGpuSamples = 1024;

// ---- Users' functions: pieces

// Ordinary calls cannot be interrupted, so they go in chunks that grow from one sample to about this.
constexpr double kChunkSeconds = 1e-3;
constexpr uint64_t kMostChunkSamples = 4096;

// The factor by which chunks and trials grow.
constexpr uint64_t kGrowth = 8;

// Ordinary calls take over from compiled code if they need less than this share of its time. Stored rates
// alone never give them a sample that may cost more than the second share of the call.
constexpr double kHostGain = 0.8;
constexpr double kLargestHostProbe = 1.0 / 16;

// Ordinary calls get no more than so many times faster as they warm up and are compiled.
constexpr double kMostWarmUp = 16;

// A sample on the host may take this many times what it does as vector code on all cores.
constexpr double kFearedHostSlowdown = 256;

// A kernel that hands over nearly all samples is stored as if it had finished this share.
constexpr double kLeastFinishedShare = 1.0 / 16;

// What it costs to take a range of samples out of a kernel's results, and to put the host's in.
constexpr double kHandOverSeconds = 0.3e-6;

// After a piece that finished few samples, which the host would have done sooner, the host goes on for so
// many times as long.
constexpr double kHostSpellFactor = 16;

// A piece this long shows what a sample costs, and not just the time to begin.
constexpr double kTellingSeconds = 0.5e-3;

// One thread gets no more than the first, so that dearer data cannot keep the other cores idle for long. From
// the second on, all threads are used whatever the rates say, since those may have come from other data.
constexpr double kOneThreadPiece = 100e-6;
constexpr double kAlwaysThreadedSeconds = 1e-3;

// Where all threads lose to ordinary calls, one is tried if those take no longer than this for its piece.
constexpr double kLongestOneThreadProbe = 5e-3;

// How often a short call goes to the CPU target that is thought to be slower.
constexpr double kThreadRetrialChance = 1.0 / 128;

// Samples in a piece: enough to fill the vectors of a thread many times, and to tell something of a GPU.
constexpr uint64_t kLeastSamples = 256;
constexpr uint64_t kFirstGpuSamples = 4096;
constexpr uint64_t kLeastSamplesAfterFailures = 64;

// A piece that keeps lower samples waiting is cancelled after so many times its expected time, but not sooner
// than the second.
constexpr double kOverdueFactor = 4;
constexpr double kLeastPatience = 0.25;

} // namespace pyre::tuning
