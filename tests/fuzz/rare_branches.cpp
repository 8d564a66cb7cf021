#include "rare_branches.h"

#include "model_generator.h"

#include <random>
#include <span>

namespace fuzz {

namespace {

// clang-format off
constexpr std::string_view kConditions[] = {
    "at(n0 * 7, 5) == 0", "at(n0 * 31 + n1, 23) == 3", "at(n0 * 1000, 97) == 5", "n0 > 1e6", "at(n0, 3) != 1", "b0 and at(n2 * 11, 4) == 1"};
constexpr std::string_view kForHost[] = {
    "say exact(n0);", "write(exact([n1, a0, m0]));", "n1 += len(format(\"{}\", n2));", "v1 = upper(l0.rating) == \"A\";",
    "raise format(\"at {}\", n0);", "n2 = len(split(str(n0), \".\"));", "v0 = \"n\" + str(n1);", "n1 = num(\"2.5\") + n1;",
    "say n1; a0[0] += 1; m0.x = len(a0);", "say 1; local copy = slice(weights, 0, 3); copy[0] = n0; n1 = sum(copy);",
    "say 2; local box = {\"kept\": weights, \"own\": []}; push(box.own, n0); n2 = len(box.own);",
    "n1 += sum(parallel_map(3, half));", "n1 = countdown(20 + at(n0, 9));"};
constexpr std::string_view kAnywhere[] = {
    "n1 += mirrored(n0 - 4);", "n2 = countdown(at(n0, 4));", "n1 += fibonacci(at(n0, 7));", "b1 = is_even(at(n0 * 3, 6));",
    "attempt { n1 += weights[at(n0 * 5, 4)]; } handle (e) { n1 = -1; }",
    "attempt { given at(n0, 7) == 2 { raise n0; } n2 += 1; } handle (e) { say exact(e); }",
    "n2 += guarded(n0);", "n1 += prices[at(n0 * 997, len(prices))] + book[at(n0 * 61, len(book))].size;",
    "n2 += spread[book[at(n0 * 17, len(book))].grade];"};
constexpr std::string_view kHiddenChanges[] = {
    "say 3; weights[0] += 1;", "say 4; l0.amount += 1;", "say 5; bump(table[1], m0);", "say 6; local held = [a0, l1.flows]; held[1][0] += 1;",
    "attempt { raise weights; } handle (e) { e[1] += 1; }", "say 7; hooks[at(n0, 2)](n0);", "say 8; map(table, forge(row) { row[0] += 1; });",
    "say 9; set_rate(n1);", "say 10; sort(weights, forge(x, y) { yield y - x; });", "say 11; values(market_copy())[0][2] += 1;"};
// clang-format on

constexpr std::string_view kOuter = R"(local prices = linspace(1, 2, 20000);
local book = map(range(300), forge(k) { yield {"size": k % 7, "grade": ["A", "B", "C"][k % 3], "unread": [k]}; });
local hooks = [half, forge(e) { weights[2] += 1; }];
forge mirrored(e) { given e < 0 { yield 1 - mirrored(-e); } yield e / (1 + e); }
forge countdown(n) { yield n < 1 ? 0 : 0.5 + countdown(n - 1); }
forge fibonacci(n) { yield n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
forge is_even(n) { yield n == 0 or is_odd(n - 1); }
forge is_odd(n) { yield n != 0 and is_even(n - 1); }
forge guarded(e) { attempt { yield table[at(e, 3)][at(e * 9, 4)]; } handle (error) { yield len(error); } }
forge set_rate(e) { rate = at(e, 5); }
forge market_copy() { yield {"weights": weights}; }
forge change_data(round) {
    each k in range(0, len(prices), 3) { prices[k] += 1; }
    each entry in book { entry.size += 1; }
    given round % 4 == 0 { weights[1] += 0.5; table[2][0] -= 1; spread.B *= 2; loans[0].amount += 1; scaled = scaler(round); }
    given round % 4 == 1 { rate = 1 - rate; flag = not flag; push(loans[0].flows, round); loans[1].rating = "B"; push(prices, 5); }
    given round % 4 == 2 { curves[1] = half; market.payoff = abs; book[0] = {"first": 0, "size": 3, "grade": "A"}; mixed[0] = no; }
    given round % 4 == 3 { loans[2].amount = yes; prices[997] = yes; book[17].grade = "AB"; table[0] = weights; hooks[0] = hooks[1]; }
})";

} // namespace

Script generateModelsWithRareBranches(uint64_t seed) {
    std::mt19937_64 random(~seed);
    const auto oneOf = [&](std::span<const std::string_view> texts) {
        return std::string(texts[random() % texts.size()]);
    };
    const bool changesData = random() % 5 == 0;
    Script script;
    for (const Line& line : generateModels(seed)) {
        const bool isFirst = !script.empty() && script.back().depth == 0;
        if (line.depth > 0 && !line.continues && random() % (isFirst ? 2 : 6) == 0) {
            const uint64_t kind = random() % 5;
            const std::string rare =
                oneOf(changesData && kind > 2 ? std::span<const std::string_view>(kHiddenChanges) : kForHost);
            script.push_back({line.depth, kind < 2 ? oneOf(kAnywhere)
                                                   : "given " + oneOf(kConditions) + " { " + rare + " }"});
        }
        script.push_back(line);
        if (script.size() == 1)
            script.push_back({0, std::string(kOuter)});
    }
    return script;
}

} // namespace fuzz
