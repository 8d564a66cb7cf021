#include "runtime/cluster/seat.h"

#include "runtime/support/text.h"

#include <algorithm>

namespace pyre {

namespace {

constexpr size_t kFieldCount = 6;
constexpr std::string_view kHexDigits = "0123456789abcdef";

bool mayRunOn(const RankFacts& rank, size_t processor) {
    return processor < rank.affinity.size() && rank.affinity[processor];
}

} // namespace

std::string RankFacts::toText() const {
    std::string mask;
    for (size_t first = 0; first < affinity.size(); first += 4) {
        size_t digit = 0;
        for (size_t bit = 0; bit < 4; ++bit)
            digit |= mayRunOn(*this, first + bit) ? 1U << bit : 0;
        mask += kHexDigits[digit];
    }
    return join({host, mask, std::to_string(cores), group, visibleCards, machine}, "\n");
}

RankFacts RankFacts::fromText(std::string_view line) {
    std::vector<std::string_view> fields = split(line, '\n');
    fields.resize(kFieldCount);
    RankFacts facts{std::string(fields[0]),
                    {},
                    parseNumber<unsigned>(fields[2]).value_or(1),
                    std::string(fields[3]),
                    std::string(fields[4]),
                    std::string(fields[5])};
    for (const char digit : fields[1]) {
        for (size_t bit = 0; bit < 4; ++bit)
            facts.affinity.push_back((kHexDigits.find(digit) >> bit & 1) != 0);
    }
    return facts;
}

Seat seatOf(size_t rank, std::span<const RankFacts> ranks) {
    const RankFacts& own = ranks[rank];
    Seat seat{.cardSharers = 0};
    std::vector<size_t> neighbours;
    size_t processors = 0, inGroup = 0, placeInGroup = 0;
    for (size_t index = 0; index < ranks.size(); ++index) {
        const RankFacts& other = ranks[index];
        if (other.host != own.host)
            continue;
        neighbours.push_back(index);
        processors = std::max(processors, other.affinity.size());
        const bool sameCards = other.visibleCards == own.visibleCards;
        seat.cardSharers += sameCards ? 1 : 0;
        seat.cardTurn += sameCards && index < rank ? 1 : 0;
        seat.onlyCudaCards |= !sameCards && !own.visibleCards.empty();
        inGroup += other.group == own.group ? 1 : 0;
        placeInGroup += other.group == own.group && index < rank ? 1 : 0;
    }

    // Each processor goes to the rank with the fewest so far, of those that may run on it.
    std::vector<size_t> owned(ranks.size());
    for (size_t processor = 0; processor < processors; ++processor) {
        const size_t poorest = *std::ranges::min_element(neighbours, {}, [&](size_t index) {
            return mayRunOn(ranks[index], processor) ? owned[index] : SIZE_MAX;
        });
        owned[poorest] += mayRunOn(ranks[poorest], processor) ? 1 : 0;
    }
    size_t threads = owned[rank];
    if (own.cores < std::ranges::count(own.affinity, true))
        threads = std::min(threads, (own.cores + inGroup - 1 - placeInGroup) / inGroup);
    seat.threads = static_cast<unsigned>(std::max<size_t>(threads, 1));
    return seat;
}

} // namespace pyre
