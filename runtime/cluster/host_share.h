// How the ranks on one host divide its cores and cards. Each rank works this out from what all have told.
#pragma once

#include "runtime/backend/processors.h"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace pyre {

struct RankFacts {
    std::string host;
    Processors processors{}; // that it is bound to
    Processors unbound{};    // that it would have but for the launcher's default binding; else none
    unsigned quota = 0;      // of its cgroup, in cores; zero for none
    std::string group{};     // equal for ranks under one quota
    std::string machine{};   // equal for ranks that should be equally fast on as many threads

    std::string toText() const;
    static RankFacts fromText(std::string_view line);
};

struct HostShare {
    unsigned threads = 0; // zero outside a job
    Processors processors{};
    std::vector<std::string> cardsOfOthers{};
};

HostShare hostShareOf(size_t rank, std::span<const RankFacts> ranks);

// `cards` has the names of those that each rank could use. One name is one card of a host.
std::vector<std::string> cardsOfOthers(size_t rank, std::span<const RankFacts> ranks,
                                       std::span<const std::vector<std::string>> cards);

std::vector<size_t> ranksOnHostOf(size_t rank, std::span<const RankFacts> ranks);

} // namespace pyre
