// How large a piece is, alone or in a team.
#include "runtime/placement/schedule.h"

#include <cmath>

namespace pyre {

namespace {

// While something may change at any moment, the best target goes on in slices of these lengths.
constexpr double kShortSlice = 0.002;
constexpr double kLongSlice = 0.02;

// A target within this factor of the best could share the work, or overtake if the best slows down.
constexpr double kRivalRange = 8;

// With such a rival, the choice is looked at again after so long.
constexpr double kWatchedGpuPiece = 0.5;
constexpr double kWatchedCpuPiece = 2;

// A GPU gets a call this short in one piece, so that its transfers and kernels overlap.
constexpr double kLongestUncheckedCall = 0.025;

constexpr double kLargestRehearsal = 1.0 / 200; // of the call

// A product with fewer rows is cut by columns, even for a GPU.
constexpr uint64_t kManyRows = 512;

// Sharing must gain this much, after the cost of waking threads and of further pieces.
constexpr double kSharingGain = 0.93;
constexpr double kSharingSeconds = 300e-6;

} // namespace

bool Schedule::helpMayCome(double seconds) const {
    if (placer.search == Search::Wanted || placer.search == Search::Running)
        return true;
    for (size_t index = kFirstGpu; index < lanes.size(); ++index) {
        const Target& target = placer.targets[index];
        const bool coming =
            target.readiness == Readiness::Wanted || target.readiness == Readiness::Starting ||
            (target.readiness == Readiness::Ready && placer.cardBusy(index) && hardwareFree(index));
        if (coming && !barred[index] && target.memory.rates.estimate(rest).low < kRivalRange * seconds)
            return true;
    }
    return false;
}

// Whether the CPU's estimate must firm up before it can tell if a GPU is wanted.
bool Schedule::guessing(const Offer& offer) const {
    return offer.target < kFirstGpu && !offer.estimate.trusted() && lanes[offer.target].pieces < 2 &&
           placer.gpuPossible();
}

// In seconds: how long the target may go before the choice is looked at again.
double Schedule::longestPiece(const Offer& offer, double now, bool teamwork) const {
    const double seconds = offer.seconds();
    if (guessing(offer))
        return kShortSlice;
    double longest = helpMayCome(seconds) ? std::clamp(seconds / 128, kShortSlice, kLongSlice) : kForever;
    const Lane& own = lanes[offer.target];
    // A cluster shows its speed only on large pieces, and may then be a thousand times what it seemed.
    const auto isCluster = [&](const Offer& one) { return placer.targets[one.target].kind == Kind::Mpi; };
    if (offers.size() > 1 && std::ranges::any_of(offers, isCluster))
        longest = std::min(longest, pieceBesideCluster(now - began));
    // Whatever slowed the leader down may slow its successor too.
    if (leader && *leader != offer.target && offer.target < kFirstGpu && !own.steady && own.pieces < 2)
        longest = std::min(longest, std::max(seconds / 64, kShortSlice));
    // One thread wins a long call only while the other cores are taken, which may pass.
    if (offer.target == kCpuOne && offers.size() > 1 && offers[1].target == kCpuAll)
        longest = std::min(longest, std::max(kLongSlice, own.seconds));
    for (const Offer& other : offers) {
        if (placer.sameHardware(other.target, offer.target))
            continue;
        const Lane& lane = lanes[other.target];
        const bool rival = other.estimate.known() && other.seconds() < kRivalRange * seconds;
        // Another target is about to show its speed.
        if (lane.running &&
            (lane.trial || (other.target >= kFirstGpu && !lane.steady && lane.pieces <= 2 && !teamwork)))
            longest = std::min(longest, std::clamp(std::abs(lane.due - now), kShortSlice / 4, kLongSlice));
        // A trial that is too dear now may become affordable.
        if (other.target >= kFirstGpu && !other.estimate.trusted() && other.estimate.low < seconds)
            longest = std::min(longest, std::clamp(seconds / 2, kLongSlice, 2 * kWatchedGpuPiece));
        if (rival || lane.deservesRetrial)
            longest = std::min(longest, std::max(seconds / 4, offer.target >= kFirstGpu ? kWatchedGpuPiece
                                                                                        : kWatchedCpuPiece));
        // Short first pieces show whether a card has throttled.
        if (offer.target >= kFirstGpu && !own.steady && own.pieces < 2 && seconds > kLongestUncheckedCall) {
            const double latency = placer.targets[offer.target].memory.rates.latency(whole.op);
            longest = std::min(longest,
                               std::max({seconds / 64, kShortSlice, std::min(16 * latency, seconds / 16)}));
        }
    }
    return longest;
}

// For a GPU that holds B, redoing the finished part of a thin strip is cheaper than being sent part of B.
// The bits are the same, but nobody else may be writing them.
bool Schedule::worthWidening(const Region& strip) const {
    constexpr uint64_t kThinStrip = 256;
    return strip.rows <= kThinStrip && strip.columns < whole.columns && strip.columns >= whole.columns / 2 &&
           !backlog.sharesRowsWith(strip) &&
           std::none_of(
               lanes.begin(), lanes.end(),
               [&](const Lane& lane) {
                   return lane.running && !lane.rehearsal && lane.region.sharesRowsWith(strip);
               });
}

Assignment Schedule::assign(const Offer& offer, double fraction, double now, bool measuring) {
    Target& target = placer.targets[offer.target];
    Lane& lane = lanes[offer.target];
    const double items = fraction * backlog.items();
    lane.rehearsal = measuring && whole.rows > 1 && whole.columns > 1 &&
                     items < kLargestRehearsal * whole.items() && fraction < 0.25;
    const Region previous = lane.region;
    const bool keepsB =
        offer.target >= kFirstGpu && !measuring && whole.columns > 1 && whole.rows >= kManyRows;
    lane.region = lane.rehearsal ? Backlog(whole).take(items) : backlog.take(items, keepsB);
    if (keepsB && previous.columns == whole.columns && worthWidening(lane.region))
        lane.region = {lane.region.row, lane.region.rows, 0, whole.columns};
    // A GPU's piece of a product includes sending B, unless the one before has left it there.
    const bool sameColumns = previous.column == lane.region.column && previous.columns == lane.region.columns;
    const bool tile = lane.region.rows < whole.rows && lane.region.columns < whole.columns;
    lane.sendsB = keepsB && !sameColumns && whole.columns >= kManyRows;
    lane.setUp = lane.sendsB || (measuring && tile);
    const Work piece = lane.region.of(whole);
    const bool unscaled = piece == whole && lane.secondsPerItem == 0;
    lane.expected = unscaled ? offer.estimate : target.memory.rates.estimate(piece);
    lane.due = now + (lane.steady ? lane.secondsPerItem * piece.items()
                                  : std::max(0.0, lane.expected.seconds) * lane.pace);
    lane.running = true;
    lane.trial = false;
    target.busy = offer.target >= kFirstGpu;
    if (lane.pieces + lane.trials == 0)
        target.suspect.reset(static_cast<size_t>(whole.op));
    ++running;
    usedTargets[offer.target] = usedTargets[offer.target] || !lane.rehearsal;
    return {offer.target, lane.region, lane.rehearsal};
}

// Finds the moment at which a team would end together, and gives a free member its part, or half of that
// while there is time to correct the shares.
std::optional<Assignment> Schedule::share(const Offer& best, double now, bool& sharing) {
    struct Member {
        const Offer* offer;
        double latency; // of a piece
        double delay;   // until it gets anything done
        double speed;   // share of the backlog in a second
    };
    const auto memberFor = [&](const Offer& offer) {
        const Lane& lane = lanes[offer.target];
        const double latency =
            std::min(placer.targets[offer.target].memory.rates.latency(whole.op), offer.seconds() / 2);
        const double wait = lane.running ? std::abs(lane.due - now) : 0;
        return Member{&offer, latency, wait + latency, 1 / (offer.seconds() - latency)};
    };
    std::vector<Member> team{memberFor(best)};
    const Offer* cpu = bestCpuOffer(offers, rest);
    std::vector<const Offer*> others;
    for (const Offer& offer : offers) {
        if (&offer != &best && offer.estimate.known() && (offer.target >= kFirstGpu || &offer == cpu))
            others.push_back(&offer);
    }
    std::sort(others.begin(), others.end(),
              [](const Offer* a, const Offer* b) { return a->seconds() < b->seconds(); });

    double speed = team[0].speed;
    double end = team[0].delay + 1 / speed;
    for (const Offer* offer : others) {
        const Member member = memberFor(*offer);
        const double together = (end * speed + member.delay * member.speed) / (speed + member.speed);
        const bool clashes = std::any_of(team.begin(), team.end(), [&](const Member& other) {
            return placer.sameHardware(other.offer->target, offer->target);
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
        prediction = end;
    for (const Member& member : team) {
        double seconds = end - member.delay;
        if (!hardwareFree(member.offer->target) || seconds <= 0)
            continue;
        if (seconds > 2 * kShortSlice + 16 * member.latency)
            seconds /= 2;
        seconds = std::min(seconds, longestPiece(*member.offer, now, true));
        if (lanes[member.offer->target].pieces++ == 0 && lateTargets[member.offer->target])
            prediction = now - began + end;
        explain(lateTargets[member.offer->target] && usedTargets.any() ? Reason::Joined : Reason::Shared);
        return assign(*member.offer, seconds * member.speed, now);
    }
    return std::nullopt;
}

} // namespace pyre
