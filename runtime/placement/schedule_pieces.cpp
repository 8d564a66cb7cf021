// How large a piece is, alone or in a team.
#include "runtime/placement/schedule.h"

#include <cmath>

namespace pyre {

using namespace tuning;

// Whether a target is on its way that could rival one that takes `seconds` for the rest.
bool Schedule::helpMayCome(double seconds) const {
    if (whole.operation().runsOnGpus && (placer.search == Search::Wanted || placer.search == Search::Running))
        return true;
    for (size_t index = 0; index < workers.size(); ++index) {
        const Readiness readiness = readinessOf(index);
        const bool coming = isUnderWay(readiness) ||
                            (readiness == Readiness::Ready && placer.cardBusy(index) && hardwareFree(index));
        if (coming && ratesOf(index).estimate(rest).low * dataPace < kRivalRange * seconds)
            return true;
    }
    return false;
}

// Whether the CPU's estimate must firm up before it can tell if a GPU is wanted.
bool Schedule::guessing(const Candidate& candidate) const {
    return !candidate.remote && !candidate.estimate.trusted() && workers[candidate.target].pieces < 2 &&
           whole.operation().runsOnGpus && placer.remotePossible();
}

// Whether any other target could ever take a kernel's samples.
bool Schedule::hasAlternative(size_t target) const {
    for (size_t other = kHost + 1; other < workers.size(); ++other) {
        if (readinessOf(other) != Readiness::Out && other != target &&
            !(target == kAllThreads && other == kOneThread))
            return true;
    }
    return hostMayCompete() || placer.search != Search::Done;
}

// In seconds: how long the target may go before the choice is looked at again.
double Schedule::longestPiece(const Candidate& candidate, double now, bool teamwork) const {
    if (kernel && candidate.target == kOneThread && readinessOf(kAllThreads) != Readiness::Out)
        return kOneThreadPiece;
    const double seconds = candidate.seconds();
    if (guessing(candidate))
        return kShortSlice;
    double longest = helpMayCome(seconds) ? std::clamp(seconds / 128, kShortSlice, kLongSlice) : kForever;
    const Worker& own = workers[candidate.target];
    // A kernel's first piece shows what this call's data costs. Later ones grow with the call, since its
    // samples need not cost alike.
    if (kernel && hasAlternative(candidate.target)) {
        if (!own.steady || leader == kHost)
            return candidate.remote ? kLongestUncheckedCall / 2 : kShortSlice;
        if (placer.targets[candidate.target].kind != Kind::Mpi)
            longest = std::min(longest, std::max(kLongSlice, now - began));
    }
    // A cluster shows its speed only on large pieces, and may then be a thousand times what it seemed.
    const auto isCluster = [&](const Candidate& one) { return placer.targets[one.target].kind == Kind::Mpi; };
    if (candidates.size() > 1 && std::ranges::any_of(candidates, isCluster))
        longest = std::min(longest, std::max(kClusterPiece, kClusterPieceShare * (now - began)));
    // Whatever slowed the leader down may slow its successor too.
    if (leader && *leader != candidate.target && !candidate.remote && !own.steady && own.pieces < 2)
        longest = std::min(longest, std::max(seconds / 64, kShortSlice));
    // One thread wins a long call only while the other cores are taken, which may pass.
    if (candidate.target == kOneThread && candidates.size() > 1 && candidates[1].target == kAllThreads)
        longest = std::min(longest, std::max(kLongSlice, own.seconds));
    for (const Candidate& other : candidates) {
        if (placer.sameHardware(other.target, candidate.target))
            continue;
        const Worker& worker = workers[other.target];
        const bool rival = other.estimate.known() && other.seconds() < kRivalRange * seconds;
        // Another target is about to show its speed.
        if (worker.running &&
            (worker.trial || (other.remote && !worker.steady && worker.pieces <= 2 && !teamwork)))
            longest = std::min(longest, std::clamp(std::abs(worker.due - now), kShortSlice / 4, kLongSlice));
        // A trial that is too dear now may become affordable.
        if (other.remote && !other.estimate.trusted() && other.estimate.low < seconds)
            longest = std::min(longest, std::clamp(seconds / 2, kLongSlice, 2 * kWatchedGpuPiece));
        if (rival || worker.deservesRetrial)
            longest = std::min(longest,
                               std::max(seconds / 4, candidate.remote ? kWatchedGpuPiece : kWatchedCpuPiece));
        // Short first pieces show whether a card has throttled.
        if (candidate.remote && !own.steady && own.pieces < 2 && seconds > kLongestUncheckedCall) {
            const double latency = ratesOf(candidate.target).latency(whole.op);
            longest = std::min(longest,
                               std::max({seconds / 64, kShortSlice, std::min(16 * latency, seconds / 16)}));
        }
    }
    return longest;
}

// For a device that holds all columns of the shared operand, redoing the finished part of a thin strip is
// cheaper than being sent some of them again.
// The bits are the same, but nobody else may be writing them.
bool Schedule::worthWidening(const Region& strip) const {
    constexpr uint64_t kThinStrip = 256;
    return strip.rows <= kThinStrip && strip.columns < whole.columns && strip.columns >= whole.columns / 2 &&
           !backlog.sharesRowsWith(strip) &&
           std::none_of(
               workers.begin(), workers.end(),
               [&](const Worker& worker) {
                   return worker.running && !worker.rehearsal && worker.region.sharesRowsWith(strip);
               });
}

// The lowest samples that the target may take.
Region Schedule::cutSamples(size_t target, double items) {
    const Worker& worker = workers[target];
    const Region& from = *backlog.openTo(placer.targets[target].meets());
    if (target == kHost)
        return backlog.takeRows(from, worker.mostRows);
    const uint64_t least = kLeastSamples * (target == kAllThreads ? terms.threads : 1);
    uint64_t rows = static_cast<uint64_t>(std::clamp(items, static_cast<double>(least), 0x1p62));
    // Stored rates may have come from far cheaper data, which one thread should find out soon.
    if (target == kOneThread && readinessOf(kAllThreads) != Readiness::Out && !worker.steady && rows > least)
        rows = std::max(rows / 16, least / 4);
    rows = std::min(std::max(rows, worker.leastRows), worker.mostRows);
    return backlog.takeRows(from, rows + rows / 2 >= from.rows ? from.rows : roundedRows(from.row, rows));
}

void Schedule::cutGrid(const Candidate& candidate, double fraction, bool measuring) {
    Worker& worker = workers[candidate.target];
    const double items = fraction * backlog.items();
    worker.rehearsal = measuring && whole.rows > 1 && whole.columns > 1 &&
                       items < kLargestRehearsal * whole.items() && fraction < 0.25;
    // A device keeps the operand that all rows share from one piece to the next, if it gets whole rows.
    const Region previous = worker.region;
    const bool keeps = candidate.remote && !measuring && whole.columns > 1 && whole.rows >= kManyRows;
    worker.region = worker.rehearsal ? Backlog(whole).take(items) : backlog.take(items, keeps);
    if (keeps && previous.columns == whole.columns && worthWidening(worker.region))
        worker.region = {worker.region.row, worker.region.rows, 0, whole.columns};
    const bool sameColumns = previous.rows > 0 && previous.column == worker.region.column &&
                             previous.columns == worker.region.columns;
    const bool tile = worker.region.rows < whole.rows && worker.region.columns < whole.columns;
    worker.uploads = keeps && !sameColumns && whole.columns >= kManyRows;
    worker.setUp = worker.uploads || (measuring && tile);
}

Assignment Schedule::assign(const Candidate& candidate, double fraction, double now, bool measuring) {
    Target& target = placer.targets[candidate.target];
    Worker& worker = workers[candidate.target];
    const double hostRate = candidate.target == kHost ? 0 : hostSecondsPerItem(candidate);
    const bool wasLeading = worker.steady && !leftKernel;
    leftKernel = leftKernel && candidate.target == kHost;
    if (isFunction())
        worker.region = cutSamples(candidate.target, fraction * backlog.items());
    else
        cutGrid(candidate, whole.operation().divisible ? fraction : 1, measuring);
    const Work piece = whole.part(worker.region);
    const bool unscaled = (piece == whole && worker.secondsPerItem == 0) || candidate.target == kHost;
    worker.expected =
        unscaled ? candidate.estimate : ratesOf(candidate.target).estimate(piece).scaled(dataPace);
    const double seconds = worker.steady ? worker.secondsPerItem * piece.items()
                                         : std::max(0.0, worker.expected.seconds) * worker.pace;
    worker.began = now;
    worker.due = now + seconds;
    worker.running = true;
    worker.trial = false;
    target.busy = candidate.remote;
    if (worker.pieces + worker.trials == 0)
        target.suspect.reset(static_cast<size_t>(whole.op));
    ++running;
    usedTargets[candidate.target] = usedTargets[candidate.target] || !worker.rehearsal;

    Assignment assignment{candidate.target, worker.region, worker.rehearsal};
    if (kernel)
        assignment.patience = std::max(kLeastPatience, kOverdueFactor * seconds);
    // Compiled code on the CPU is left once ordinary calls would have finished its piece.
    if (hostRate > 0 && !candidate.remote)
        assignment.deadline = std::max({kLongSlice, hostRate * piece.items(), wasLeading ? 2 * seconds : 0});
    return assignment;
}

// Finds the moment at which a team would end together, and gives a free member its part, or half of that
// while there is time to correct the shares.
std::optional<Assignment> Schedule::share(const Candidate& best, double now, bool& sharing) {
    struct Member {
        const Candidate* candidate;
        double latency; // of a piece
        double delay;   // until it gets anything done
        double speed;   // share of the backlog in a second
    };
    const auto memberFor = [&](const Candidate& candidate) {
        const Worker& worker = workers[candidate.target];
        const double latency = std::min(ratesOf(candidate.target).latency(whole.op), candidate.seconds() / 2);
        const double wait = worker.running ? std::abs(worker.due - now) : 0;
        return Member{&candidate, latency, wait + latency, 1 / (candidate.seconds() - latency)};
    };
    std::vector<Member> team{memberFor(best)};
    const Candidate* cpu = bestCpuCandidate(candidates, rest);
    std::vector<const Candidate*> others;
    for (const Candidate& candidate : candidates) {
        if (&candidate != &best && candidate.estimate.known() && (candidate.remote || &candidate == cpu))
            others.push_back(&candidate);
    }
    std::sort(others.begin(), others.end(),
              [](const Candidate* a, const Candidate* b) { return a->seconds() < b->seconds(); });

    double speed = team[0].speed;
    double end = team[0].delay + 1 / speed;
    for (const Candidate* candidate : others) {
        const Member member = memberFor(*candidate);
        const double together = (end * speed + member.delay * member.speed) / (speed + member.speed);
        const bool clashes = std::any_of(team.begin(), team.end(), [&](const Member& other) {
            return placer.sameHardware(other.candidate->target, candidate->target);
        });
        if (clashes || together + kSharingSeconds > kSharingGain * end)
            continue;
        team.push_back(member);
        speed += member.speed;
        end = together;
    }
    sharing = team.size() > 1;
    if (!sharing)
        return std::nullopt;
    if (usedTargets.none())
        predictFrom(now, end);
    for (const Member& member : team) {
        double seconds = end - member.delay;
        if (!hardwareFree(member.candidate->target) || seconds <= 0)
            continue;
        if (seconds > 2 * kShortSlice + 16 * member.latency)
            seconds /= 2;
        seconds = std::min(seconds, longestPiece(*member.candidate, now, true));
        if (workers[member.candidate->target].pieces++ == 0 && lateTargets[member.candidate->target])
            predictFrom(now, end);
        explain(lateTargets[member.candidate->target] && usedTargets.any() ? joining(member.candidate->target)
                                                                           : Reason::Shared);
        if (kernel)
            leader = best.target;
        return assign(*member.candidate, seconds * member.speed, now);
    }
    return std::nullopt;
}

} // namespace pyre
