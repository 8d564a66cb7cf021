#include "runtime/cluster/dealer.h"

#include <algorithm>
#include <limits>

namespace pyre {

namespace {

// Of a rank's share of the whole. Finer pieces would cost more messages than they gain in balance.
constexpr double kFinestShare = 1.0 / 64;

constexpr double kShortestSeconds = 1e-3;

// This bounds what a rank that stalls can cost.
constexpr double kLongestSeconds = 2;

// A speed from small pieces is mostly latency, so pieces grow by this much at most.
constexpr uint64_t kGrowth = 8;

// A piece is overdue after twice what the average rank would take, and this much.
constexpr double kGraceSeconds = 0.01;
constexpr double kPatienceWithoutSpeeds = 0.25;

// A sample that never ends must not take over every rank.
constexpr size_t kMostHolders = 3;

constexpr double kNever = std::numeric_limits<double>::max();

} // namespace

Dealer::Dealer(std::vector<RankSpeed>& speeds, const DealTerms& terms)
    : speeds(speeds), terms(terms), backlog(Region{terms.first, terms.count}), holdings(speeds.size()),
      workers(speeds.size()) {
    for (const RankSpeed& speed : speeds) {
        measured += speed.known() ? 1 : 0;
        totalSpeed += speed.itemsPerSecond();
    }
}

void Dealer::setSpeed(size_t worker, const RankSpeed& speed) {
    measured = measured + (speed.known() ? 1 : 0) - (speeds[worker].known() ? 1 : 0);
    totalSpeed += speed.itemsPerSecond() - speeds[worker].itemsPerSecond();
    speeds[worker] = speed;
}

const Region* Dealer::openRange() const {
    return backlog.empty() || backlog.front().row > lastWanted ? nullptr : &backlog.front();
}

uint64_t Dealer::sizeFor(size_t worker, const Region& range) const {
    if (workers == 1)
        return std::min(range.rows, terms.most);
    const RankSpeed& own = speeds[worker];
    const double whole = static_cast<double>(terms.count);
    const double even = 1 / static_cast<double>(workers);
    const double share =
        own.known() ? even * own.itemsPerSecond() * static_cast<double>(measured) / totalSpeed : even;
    double items = share * std::max(backlog.items() / 2, kFinestShare * whole);
    if (own.known())
        items = std::clamp(items, kShortestSeconds * own.itemsPerSecond(),
                           kLongestSeconds * own.itemsPerSecond());
    items = std::min(items, std::max(even * whole / 4, kGrowth * static_cast<double>(own.largestPiece)));

    const uint64_t count =
        std::min(std::max(static_cast<uint64_t>(std::min(items, 0x1p62)), terms.least), terms.most);
    return count + count / 4 >= range.rows ? range.rows : roundedRows(range.row, count);
}

std::optional<uint64_t> Dealer::overdue(double now) {
    if (now < lookAt)
        return std::nullopt;
    double soonest = now + kGraceSeconds; // speeds change meanwhile
    for (const auto& [first, piece] : running) {
        const double expected = static_cast<double>(piece.count) * static_cast<double>(measured) / totalSpeed;
        const double due =
            piece.began + (measured > 0 ? 2 * expected + kGraceSeconds : kPatienceWithoutSpeeds);
        if (piece.holders.size() >= kMostHolders)
            continue;
        if (due <= now)
            return first;
        soonest = std::min(soonest, due);
    }
    lookAt = soonest;
    return std::nullopt;
}

double Dealer::nextLook() const {
    return idle.empty() || running.empty() ? kNever : lookAt;
}

std::optional<Deal> Dealer::next(double now) {
    if (idle.empty())
        return std::nullopt;
    const size_t worker = idle.front();
    std::optional<uint64_t> first;
    if (const Region* range = openRange()) {
        const Region taken = backlog.takeRows(*range, sizeFor(worker, *range));
        running[taken.row] = {taken.rows};
        first = taken.row;
    } else {
        first = overdue(now);
    }
    if (!first)
        return std::nullopt;
    Running& piece = running[*first];
    piece.began = now;
    piece.holders.push_back(worker);
    holdings[worker] = {*first, now};
    idle.pop_front();
    return Deal{worker, *first, piece.count};
}

std::map<uint64_t, Dealer::Running>::iterator Dealer::pieceOf(size_t worker) {
    const auto piece = running.find(holdings[worker].first);
    return piece != running.end() && std::ranges::count(piece->second.holders, worker) > 0 ? piece
                                                                                           : running.end();
}

void Dealer::arrive(size_t worker) {
    if (!holdings[worker].dismissed)
        idle.push_back(worker);
}

std::optional<Deal> Dealer::finished(size_t worker, double now) {
    arrive(worker);
    const auto piece = pieceOf(worker);
    if (piece == running.end())
        return std::nullopt;
    const Deal deal{worker, piece->first, piece->second.count};
    for (const size_t holder : piece->second.holders) {
        const RankSpeed before = speeds[holder];
        const double seconds = std::max(now - holdings[holder].began, 1e-9);
        const auto items = static_cast<double>(deal.count);
        if (holder == worker) {
            setSpeed(holder, {before.items / 2 + items, before.seconds / 2 + seconds,
                              std::max(before.largestPiece, deal.count)});
            continue;
        }
        surplus.push_back(holder);
        // It was overtaken, and may be slower still.
        if (holdings[holder].began < holdings[worker].began)
            setSpeed(holder, {items, 2 * seconds, 0});
    }
    running.erase(piece);
    return deal;
}

void Dealer::dismiss(size_t worker) {
    if (std::exchange(holdings[worker].dismissed, true))
        return;
    --workers;
    setSpeed(worker, {});
    std::erase(idle, worker);
    const auto piece = pieceOf(worker);
    if (piece == running.end())
        return;
    std::erase(piece->second.holders, worker);
    if (piece->second.holders.empty()) {
        backlog.giveBack({piece->first, piece->second.count});
        running.erase(piece);
    }
}

void Dealer::stopAfter(uint64_t item) {
    lastWanted = std::min(lastWanted, item);
    for (auto piece = running.upper_bound(item); piece != running.end(); piece = running.erase(piece))
        surplus.insert(surplus.end(), piece->second.holders.begin(), piece->second.holders.end());
}

} // namespace pyre
