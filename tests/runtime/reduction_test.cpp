// pyre_reduce_kernel as a C caller sees it, with the callback doing all the work.
#include "pyre.h"

#include <catch2/catch.hpp>

#include <bit>
#include <functional>
#include <vector>

namespace {

using Numbers = std::vector<double>;

// Sample i has the row [i, 10 * i].
struct Caller {
    pyre_status run() {
        pyre_kernel_call call{};
        call.size = sizeof call;
        call.count = 100;
        call.run_on_host = [](void*, uint64_t first, uint64_t count, double* rows) {
            for (uint64_t i = 0; i < 2 * count; ++i) {
                const uint64_t sample = first + i / 2;
                rows[i] = static_cast<double>(sample) * (i % 2 == 0 ? 1 : 10);
            }
            return count;
        };
        reduction.end_stage = [](void* self, const pyre_summary* summary, pyre_stage* next) {
            return static_cast<Caller*>(self)->endStage(*summary, *next);
        };
        return pyre_reduce_kernel(&call, &reduction, nullptr);
    }

    pyre_bracket bracket{0, 3, 5, UINT32_MAX, 1};
    Numbers edges{0, 5, 50};
    pyre_reduction reduction{sizeof reduction,         2,       2,   6.5, nullptr, edges.data(), 3,
                             {8, &bracket, 1, 100, 0}, nullptr, this};
    std::function<int(const pyre_summary&, pyre_stage&)> endStage = [](const pyre_summary&, pyre_stage&) {
        return 0;
    };
};

} // namespace

TEST_CASE("a reduction's summaries are laid out as pyre.h says, and its caller decides when it ends") {
    Caller caller;
    std::vector<uint64_t> ends;
    caller.endStage = [&](const pyre_summary& summary, pyre_stage& next) {
        ends.push_back(summary.samples);
        const Numbers groupSums(summary.group_sums, summary.group_sums + 4);
        if (summary.samples == 11) {
            CHECK(groupSums == Numbers{30, 25, 300, 250});
            CHECK(
                (summary.tallies[0].risky == 4 && summary.tallies[1].max == 100 && summary.kept_words == 0));
            CHECK(std::vector(summary.counts, summary.counts + 4) == std::vector<uint64_t>{5, 6, 1, 5});
            return 0;
        }
        CHECK(groupSums == Numbers{12, 16, 120, 160});
        CHECK(Numbers(summary.bracket_sums, summary.bracket_sums + 24) ==
              Numbers{0, 1, 1, 0, 0, 1, 1, 1, 6, 7, 1, 4, 0, 3, 0, 30, 0, 5, 0, 50, 6, 7, 60, 70});
        CHECK(std::vector(summary.kept, summary.kept + summary.kept_words) ==
              std::vector<uint64_t>{0, std::bit_cast<uint64_t>(4.0), std::bit_cast<uint64_t>(40.0)});
        next.end = 11;
        return 0;
    };
    CHECK(caller.run() == PYRE_OK);
    CHECK(ends == std::vector<uint64_t>{8, 11});

    caller.endStage = [](const pyre_summary&, pyre_stage&) { return 1; };
    CHECK(caller.run() == PYRE_SAMPLE_RAISED);
}

TEST_CASE("a reduction that makes no sense is refused") {
    using Change = std::pair<void (*)(Caller&), const char*>;
    const auto [change, message] = GENERATE(values<Change>({
        {[](Caller& c) { c.reduction.size = 8; }, "reduction->size"},
        {[](Caller& c) { c.reduction.columns = 0; }, "columns is 0"},
        {[](Caller& c) { c.reduction.groups = 3; }, "groups is 3"},
        {[](Caller& c) { c.reduction.edge_count = 1; }, "edge_count is 1"},
        {[](Caller& c) { c.edges[1] = 60; }, "do not ascend"},
        {[](Caller& c) { c.reduction.first_stage.end = 101; }, "end is 101"},
        {[](Caller& c) { c.bracket.column = 2; }, "bracket 0"},
        {[](Caller& c) { c.bracket.low = 6; }, "bracket 0"},
        {[](Caller& c) {
             c.endStage = [](const pyre_summary&, pyre_stage& next) { return next.end = 7, 0; };
         },
         "end is 7"},
    }));
    Caller caller;
    change(caller);
    CHECK(caller.run() == PYRE_INVALID_ARGUMENT);
    CHECK_THAT(pyre_error_message(), Catch::Contains(message));
}
