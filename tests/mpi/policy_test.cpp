// What needs no MPI: the dealer, the whole of rank 0's placement on a virtual clock, and the seats on a host.
#include "runtime/cluster/host_share.h"
#include "tests/bench/mpi/simulation.h"

#include <catch2/catch.hpp>

using namespace pyre;

namespace {

Processors span(size_t first, size_t count) {
    return ~Processors() >> (Processors().size() - count) << first;
}

RankFacts rankOn(const char* host, size_t firstCore, size_t cores, size_t coresUnbound = 0) {
    return RankFacts::fromText(
        RankFacts{host, span(firstCore, cores), span(0, coresUnbound), 0, "group", "machine"}.toText());
}

std::vector<unsigned> threadsOf(const std::vector<RankFacts>& ranks) {
    std::vector<unsigned> threads;
    threads.reserve(ranks.size());
    for (size_t rank = 0; rank < ranks.size(); ++rank)
        threads.push_back(hostShareOf(rank, ranks).threads);
    return threads;
}

using Threads = std::vector<unsigned>;

} // namespace

TEST_CASE("simulated: 1,024 ranks, a tenth of them at half speed, are 90% efficient on a 60 s job") {
    const bool isKernel = GENERATE(true, false);
    const size_t stalled = GENERATE(0, 77);
    simulated::Cluster cluster({.stalledRank = stalled}, 1);
    const uint64_t samples = cluster.unitsFor(60);
    const double seconds = isKernel ? cluster.callKernel(samples) : cluster.call(Work::monteCarlo(samples));
    CAPTURE(isKernel, stalled);
    CHECK(seconds > 59);
    CHECK(60 / seconds >= 0.9);
    CHECK(cluster.itemsAway + cluster.itemsAtHome == static_cast<double>(samples));
}

TEST_CASE("simulated: short calls stay at home") {
    simulated::Cluster cluster({.ranks = 8}, 1);
    cluster.call(Work::monteCarlo(cluster.unitsFor(5)));
    cluster.callKernel(cluster.unitsFor(5));
    REQUIRE(cluster.itemsAway > 0);
    double away = 0;
    for (int call = 0; call < 2000; ++call) {
        cluster.call(Work::monteCarlo(100'000));
        away += cluster.itemsAway;
        cluster.callKernel(100'000);
        away += cluster.itemsAway;
    }
    CHECK(away == 0);
}

TEST_CASE("simulated: a product leaves home only if the network is fast enough") {
    const Work product = Work::matmul(512, 128, 512);
    const auto meanSeconds = [&](double bytesPerSecond) {
        simulated::Cluster cluster({.ranks = 8, .bytesPerSecond = bytesPerSecond}, 1);
        double seconds = 0;
        for (int call = 0; call < 100; ++call)
            seconds += cluster.call(product) / 100;
        return seconds;
    };
    const double atHome = product.units() / 1e8;
    CHECK(meanSeconds(1e9) < atHome / 3);
    CHECK(meanSeconds(1e6) < 1.1 * atHome);
}

TEST_CASE("the dealer has each item answered once, whoever refuses or is late") {
    std::mt19937_64 random(5);
    for (int round = 0; round < 300; ++round) {
        std::vector<RankSpeed> speeds(1 + random() % 9);
        const DealTerms terms{random() % 1000, 1 + random() % 100'000, 1 + random() % 64,
                              64 + random() % 50'000};
        Dealer dealer(speeds, terms);
        for (size_t worker = 0; worker < speeds.size(); ++worker)
            dealer.arrive(worker);
        std::map<uint64_t, uint64_t> answered;
        std::vector<size_t> working;
        for (double now = 0; !dealer.done(); now += 1e-3 * static_cast<double>(1 + random() % 50)) {
            while (const std::optional<Deal> deal = dealer.next(now))
                working.push_back(deal->worker);
            std::swap(working.at(random() % working.size()), working.back());
            if (working.back() > 0 && random() % 16 == 0)
                dealer.dismiss(working.back());
            else if (const std::optional<Deal> deal = dealer.finished(working.back(), now + 1e-3))
                answered[deal->first] += deal->count;
            working.pop_back();
        }
        uint64_t next = terms.first;
        for (const auto& [first, count] : answered)
            next += first == next ? count : terms.count;
        REQUIRE(next == terms.first + terms.count);
    }
}

TEST_CASE("after a failed sample the dealer wants earlier pieces, and calls off later ones") {
    std::vector<RankSpeed> speeds(3);
    Dealer dealer(speeds, {0, 1'000'000});
    for (size_t worker = 0; worker < 3; ++worker) {
        dealer.arrive(worker);
        REQUIRE(dealer.next(0));
    }
    dealer.stopAfter(dealer.finished(1, 1).value_or(Deal{}).first);
    CHECK(dealer.takeSurplus() == std::vector<size_t>{2});
    CHECK_FALSE(dealer.finished(2, 1));
    CHECK_FALSE(dealer.next(1));
    CHECK_FALSE(dealer.done());
    CHECK(dealer.finished(0, 1).has_value());
    CHECK(dealer.done());
}

TEST_CASE("ranks on a host divide its cores") {
    CHECK(threadsOf({rankOn("a", 0, 8), rankOn("b", 0, 8)}) == Threads{8, 8});
    CHECK(threadsOf({rankOn("a", 0, 8), rankOn("a", 0, 8), rankOn("a", 0, 8)}) == Threads{3, 3, 2});
    CHECK(threadsOf({rankOn("a", 0, 2), rankOn("a", 0, 2), rankOn("a", 0, 2)}) == Threads{1, 1, 1});
    // Bound to cores, and to sockets.
    CHECK(threadsOf({rankOn("a", 0, 5), rankOn("a", 5, 3)}) == Threads{5, 3});
    CHECK(threadsOf({rankOn("a", 0, 6), rankOn("a", 6, 6), rankOn("a", 0, 6)}) == Threads{3, 6, 3});
    CHECK(threadsOf({rankOn("a", 0, 16), rankOn("a", 16, 16), rankOn("a", 32, 16), rankOn("a", 1008, 16)}) ==
          Threads(4, 16));
    CHECK(threadsOf({rankOn("a", 0, 8), rankOn("a", 0, 4)}) == Threads{4, 4});

    std::vector underQuota{rankOn("a", 0, 64), rankOn("a", 0, 64)};
    underQuota[0].quota = underQuota[1].quota = 5;
    CHECK(threadsOf(underQuota) == Threads{3, 2});
}

TEST_CASE("a default binding is undone where it leaves cores idle, and a chosen one never") {
    const std::vector alone{rankOn("a", 0, 1, 64), rankOn("b", 0, 1, 64)};
    CHECK(threadsOf(alone) == Threads{64, 64});
    CHECK(hostShareOf(1, alone).processors == span(0, 64));
    CHECK(threadsOf({rankOn("a", 0, 1, 64), rankOn("a", 1, 1, 64)}) == Threads{32, 32});
    const std::vector onSockets{rankOn("a", 0, 32, 64), rankOn("a", 32, 32, 64)};
    CHECK(hostShareOf(1, onSockets).processors == span(32, 32));
    CHECK(threadsOf({rankOn("a", 0, 1), rankOn("b", 0, 1, 64)}) == Threads{1, 1});
}

TEST_CASE("each card of a host goes to one of the ranks that see it") {
    using Names = std::vector<std::string>;
    const std::vector ranks{rankOn("a", 0, 8), rankOn("b", 0, 8), rankOn("a", 0, 8)};
    const auto kept = [&](std::vector<Names> seen) {
        const std::vector<Names> all = seen;
        for (size_t rank = 0; rank < seen.size(); ++rank) {
            for (const std::string& name : cardsOfOthers(rank, ranks, all))
                std::erase(seen[rank], name);
        }
        return seen;
    };
    using Cards = std::vector<Names>;
    CHECK(kept({{"x", "y", "z"}, {"x", "y"}, {"x", "y", "z"}}) == Cards{{"x", "z"}, {"x", "y"}, {"y"}});
    CHECK(kept({{"x"}, {}, {"y"}}) == Cards{{"x"}, {}, {"y"}});
    CHECK(kept({{"x", "y"}, {}, {"y", "x"}}) == Cards{{"x"}, {}, {"y"}});
    CHECK(kept({{"x", "y"}, {}, {"x"}}) == Cards{{"y"}, {}, {"x"}});
    CHECK(kept({{}, {}, {"x", "y"}}) == Cards{{}, {}, {"x", "y"}});
}
