#include "runtime/cluster/host_share.h"

#include "runtime/support/text.h"

#include <algorithm>
#include <numeric>

namespace pyre {

namespace {

constexpr size_t kFieldCount = 6;
constexpr std::string_view kHexDigits = "0123456789abcdef";

std::string maskText(Processors left) {
    std::string digits;
    for (; left.any(); left >>= 4)
        digits += kHexDigits[(left & Processors(0xF)).to_ulong()];
    return digits;
}

Processors maskFrom(std::string_view digits) {
    Processors mask;
    for (size_t index = 0; index < digits.size(); ++index)
        mask |= Processors(kHexDigits.find(digits[index]) & 0xF) << 4 * index;
    return mask;
}

// The owner of each thing, given the ranks that could use it, of which there is at least one. Things with
// few takers go first, and each to the taker who has least so far.
std::vector<size_t> deal(const std::vector<std::vector<size_t>>& takers, size_t rankCount) {
    std::vector<size_t> order(takers.size()), owners(takers.size()), owned(rankCount);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](size_t thing) { return takers[thing].size(); });
    for (const size_t thing : order) {
        owners[thing] = std::ranges::min(takers[thing], {}, [&](size_t rank) { return owned[rank]; });
        ++owned[owners[thing]];
    }
    return owners;
}

// A default binding is undone where it leaves processors idle. One rank that knows better speaks for the job,
// since only those beside the launcher see its options.
bool undoesBinding(std::span<const size_t> neighbours, std::span<const RankFacts> ranks) {
    Processors bound, unbound;
    for (const size_t rank : neighbours) {
        bound |= ranks[rank].processors;
        unbound |= ranks[rank].unbound;
    }
    return unbound.count() > bound.count() &&
           std::ranges::all_of(ranks, [](const RankFacts& rank) { return rank.unbound.any(); });
}

} // namespace

std::string RankFacts::toText() const {
    return join({host, maskText(processors), maskText(unbound), std::to_string(quota), group, machine}, "\n");
}

RankFacts RankFacts::fromText(std::string_view line) {
    std::vector<std::string_view> fields = split(line, '\n');
    fields.resize(kFieldCount);
    return {std::string(fields[0]), maskFrom(fields[1]),
            maskFrom(fields[2]),    parseNumber<unsigned>(fields[3]).value_or(0),
            std::string(fields[4]), std::string(fields[5])};
}

std::vector<size_t> ranksOnHostOf(size_t rank, std::span<const RankFacts> ranks) {
    std::vector<size_t> neighbours;
    for (size_t other = 0; other < ranks.size(); ++other) {
        if (ranks[other].host == ranks[rank].host)
            neighbours.push_back(other);
    }
    return neighbours;
}

HostShare hostShareOf(size_t rank, std::span<const RankFacts> ranks) {
    const RankFacts& own = ranks[rank];
    const std::vector<size_t> neighbours = ranksOnHostOf(rank, ranks);
    const auto mask = undoesBinding(neighbours, ranks) ? &RankFacts::unbound : &RankFacts::processors;

    std::vector<std::vector<size_t>> takers(own.processors.size());
    size_t inGroup = 0, placeInGroup = 0;
    for (const size_t other : neighbours) {
        for (size_t processor = 0; processor < takers.size(); ++processor) {
            if ((ranks[other].*mask)[processor])
                takers[processor].push_back(other);
        }
        inGroup += ranks[other].group == own.group ? 1 : 0;
        placeInGroup += ranks[other].group == own.group && other < rank ? 1 : 0;
    }
    std::erase(takers, std::vector<size_t>());

    size_t threads = std::ranges::count(deal(takers, ranks.size()), rank);
    if (own.quota > 0)
        threads = std::min(threads, (own.quota + inGroup - 1 - placeInGroup) / inGroup);
    return {static_cast<unsigned>(std::max<size_t>(threads, 1)), own.*mask};
}

std::vector<std::string> cardsOfOthers(size_t rank, std::span<const RankFacts> ranks,
                                       std::span<const std::vector<std::string>> cards) {
    std::vector<std::string> names, others;
    std::vector<std::vector<size_t>> takers;
    for (const size_t neighbour : ranksOnHostOf(rank, ranks)) {
        for (const std::string& name : cards[neighbour]) {
            const size_t card = std::ranges::find(names, name) - names.begin();
            if (card == names.size()) {
                names.push_back(name);
                takers.emplace_back();
            }
            takers[card].push_back(neighbour);
        }
    }
    const std::vector<size_t> owners = deal(takers, ranks.size());
    for (size_t card = 0; card < names.size(); ++card) {
        if (owners[card] != rank)
            others.push_back(names[card]);
    }
    return others;
}

} // namespace pyre
