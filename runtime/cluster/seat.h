// How the ranks on one host divide its cores and cards. Each rank works this out from what all have told.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace pyre {

struct RankFacts {
    std::string host;
    std::vector<bool> affinity{}; // by processor
    unsigned cores = 1;           // that it could use alone; fewer than its processors under a quota
    std::string group{};          // equal for ranks under one quota
    std::string visibleCards{};   // CUDA_VISIBLE_DEVICES, digested; empty if it is unset
    std::string machine{};        // equal for ranks that should be equally fast

    std::string toText() const;
    static RankFacts fromText(std::string_view line);
};

struct Seat {
    unsigned threads = 0; // zero outside a job

    // Of the cards that this rank sees, counted from zero, it has those that leave this remainder.
    size_t cardTurn = 0;
    size_t cardSharers = 1;

    // The launcher has dealt the cards out through CUDA. Vulkan still shows them all.
    bool onlyCudaCards = false;

    bool hasCard(size_t number) const { return number % cardSharers == cardTurn; }
};

Seat seatOf(size_t rank, std::span<const RankFacts> ranks);

} // namespace pyre
