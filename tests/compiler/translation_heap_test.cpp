// Local data that needs a sample's heap.
#include "agreement.h"

using test::checkAgreement;
using test::Verdict;
using test::verdictsOf;

namespace {

// The most that the last sample of the script's one check has reserved.
uint64_t roomOf(const std::string& script) {
    const Verdict verdict = verdictsOf(script).at(0);
    INFO(verdict.fault);
    REQUIRE((verdict.fault.empty() && verdict.finished > 0));
    return verdict.room;
}

} // namespace

TEST_CASE("a change to a local array or map shows through all its names") {
    checkAgreement(R"(
check_map(4, forge(i) { local a = [1]; local b = [2]; local c = i % 2 ? a : b; c[0] = 5; yield [a[0], b[0], a == c, b == c]; });
check_map(4, forge(i) { local a = {"x": 1}; local b = {"y": 2}; local c = i % 2 ? a : b; c.z = i; yield [a, b, c]; });
check_map(6, forge(i) {
    local bids = zeros(40); local asks = zeros(30 + i);
    each k in range(30) { local side = (k * i) % 3 ? bids : asks; side[k] += k; given k == i { push(side, -1); } }
    yield [bids, asks];
});
check_map(6, forge(i) {
    local now = range(20); local best = now;
    each k in range(9) { now = map(now, forge(x) { yield x + k; }); given k == i { best = now; } now[k] = -1; }
    yield [now, best, now == best];
});
forge longer(a, b) { yield len(a) > len(b) ? a : b; }
check_map(5, forge(i) { local a = range(i); local b = range(2); push(longer(a, b), 9); yield [a, b]; });)");
}

TEST_CASE("arrays that change places in a loop are not copied") {
    for (const char* exchange : {"local old = a; a = b; b = old;", "given k % 3 == i { a = b; }",
                                 "total += (k % 2 == i ? a : b)[k];", "total += (k % 2 == i ? a : outer)[k];",
                                 "given k == i { a = zeros(n); }"}) {
        const auto stepsFor = [&](const std::string& n) {
            const Verdict verdict = verdictsOf("local n = " + n + "; local outer = zeros(n);" + R"(
check_map(1, forge(i) { local a = zeros(n); local b = zeros(n); local total = 0; each k in range(n) { )" +
                                               exchange + " } yield total + sum(a) + sum(b); });")[0];
            REQUIRE(verdict.finished == 1);
            return verdict.steps;
        };
        INFO(exchange);
        CHECK(stepsFor("800") < 5 * stepsFor("200"));
    }
}

TEST_CASE("a kernel has rows of rows") {
    checkAgreement(R"(
check_map(5, forge(n) {
    local u = map(range(n + 3), forge(i) { yield map(range(n + 4), forge(j) { yield i * j % 5; }); });
    local v = zeros(n + 3, n + 4);
    each step in range(n) {
        each i in range(1, n + 2) { each j in range(1, n + 3) { v[i][j] = u[i - 1][j] + u[i][j + 1] / 3; } }
        local old = u; u = v; v = old;
    }
    yield u;
});
check_model(5, forge() {
    local buckets = map(range(7), forge(k) { yield []; });
    each k in range(60) { push(buckets[random_int(7)], k); }
    yield {"buckets": buckets, "sizes": map(buckets, len), "last": pop(buckets[0])};
});
check_model(4, forge(i) {
    local events = [];
    each t in range(5 * i) { push(events, [t, random() < 0.5 ? "up" : "down", {"size": random(), "late": t > 7}]); }
    each e in events { given e[1] == "up" { e[2].size *= 2; } }
    yield filter(events, forge(e) { yield e[2].late; });
});
check_map(4, forge(n) { yield map(range(n), forge(i) { yield map(range(i), forge(j) { yield range(j); }); }); });
check_map(4, forge(n) { local xs = range(20); xs[n] = none; push(xs, 0 / 0); push(xs, n ? "a" : [n]); yield xs; });
check_map(3, forge(n) { given n { yield n > 1 ? [n] : {"n": n}; } });)");
    checkAgreement("check_map(4, forge(i) { local g = zeros(20, i); yield g[i][2]; });", 3);
    checkAgreement(
        "check_map(3, forge(i) { local g = zeros(20, 0); given i { push(g[1], 1); } yield pop(g[i]); });", 2);
}

TEST_CASE("a local array or map may start as outer data") {
    checkAgreement(R"(
local start = [1, 2]; local table = [range(30), range(40)]; local terms = {"a": 1, "b": [2]};
check_model(4, forge() {
    local b = start; local draws = [];
    each k in range(30) { given random() < 0.3 { b = map(b, forge(x) { yield x + random(); }); } push(draws, b); }
    yield draws;
});
check_map(4, forge(i) {
    local own = range(25); local total = 0;
    each k in range(20) { local row = k % 3 < i ? table[k % 2] : own; total += row[k] + sum(row) + len(row); }
    yield total;
});
check_map(4, forge(i) { local m = i % 2 ? terms : {"b": 0, "c": i}; yield [keys(m), has(m, "c"), len(m), m.b, m]; });
local sizes = {"x": 3, "y": 1, "z": 2};
check_map(1, forge(i) { yield sort(values(sizes))[1]; });
check_map(1, forge(i) { yield [keys(sizes) == keys(sizes), keys(sizes), keys(sizes)]; });
check_map(2, forge(i) { yield [table[i], terms, sqrt]; });)");
}

TEST_CASE("a local map takes keys from data, in their order") {
    checkAgreement(R"(
local names = map(range(90), forge(i) { yield "n" + str(i * i % 41); });
check_map(9, forge(i) {
    local net = {};
    each k in range(10 * i) { net[names[k]] = (has(net, names[k]) ? net[names[k]] : 0) + k; }
    each k in range(i) { delete(net, names[3 * k]); }
    net[names[0]] = 1;
    local total = 0;
    each key in net { total = total * 0.5 + net[key]; net.extra = 2; }
    yield [len(net), keys(net), values(net), total, net];
});
check_map(4, forge(i) {
    local groups = {};
    each k in range(20 * i) {
        given not has(groups, names[k]) { groups[names[k]] = {"count": 0, "seen": []}; }
        groups[names[k]].count++;
        push(groups[names[k]].seen, k);
    }
    yield groups;
});
check_model(6, forge(i) {
    local open = {};
    each k in range(90 * i) {
        local name = names[random_int(90)];
        given has(open, name) { delete(open, name); } otherwise { open[name] = [k, len(open)]; }
    }
    yield i % 2 ? open : {"sorted": sort(keys(open))};
});
check_map(90, forge(i) { yield [names[i] < names[7], names[i] >= "n20", sort(["n3", names[i], ""])]; });
check_map(3, forge(i) { local r = {"a": 1, "b": 2}; given i { r.k = 1; } given i > 1 { delete(r, "a"); } yield r; });)");
    checkAgreement(
        R"(local names = ["a", "b"]; check_map(2, forge(i) { local m = {}; m[names[i]] = 1; yield m.a; });)",
        1);
}

TEST_CASE("a result keeps what its parts share") {
    checkAgreement(R"(
check_map(3, forge(i) { local a = [i]; yield [a, a, [i]]; });
check_map(3, forge(i) { local a = [i]; push(a, a); yield a; });
check_map(3, forge(i) { local m = {"i": i}; m.self = m; yield m; });
check_map(3, forge(i) { local list = none; each k in range(200 * i) { list = {"at": k, "rest": list}; } yield list; });)");
}

TEST_CASE("data that the code nests too deeply is refused") {
    std::string script = "forge f0(x) { yield [x]; }";
    for (int level = 1; level <= 10; ++level) {
        const std::string below = "f" + std::to_string(level - 1);
        script.append("forge f" + std::to_string(level) + "(x) { yield ")
            .append(below + "(")
            .append(below + "(x)); }");
    }
    const Verdict verdict = verdictsOf(script + "check_map(1, f10);").at(0);
    CHECK_THAT(verdict.obstacles.at(0), Catch::Contains("too deeply nested"));
}

TEST_CASE("garbage does not make a sample's memory grow with its rounds") {
    for (const char* round : {
             "total += sum(zeros(9, 30)[k % 9]);",
             "kept = map(kept, forge(row) { yield map(row, forge(x) { yield x / 2 + k; }); });",
             "kept[k % 20] = range(k % 50 + 1);",
             "push(kept, [k, 1]); delete(kept, 0);",
             "push(kept[0], k); delete(kept[0], 0);",
             "push(kept, []); pop(kept);",
             "during yes { kept[1] = range(k % 9 + 30); given k >= 0 { stop; } }",
             "local m = {}; each name in names { m[name] = [k]; } kept[2] = m[names[k % 3]];",
             "index[names[k % 3]] = range(k % 40); delete(index, names[(k + 1) % 3]);",
             "book = {\"rows\": [book.rows[1], range(30)], \"ring\": none}; book.ring = book;",
         }) {
        const auto roomFor = [&](const std::string& rounds) {
            return roomOf("local rounds = " + rounds + R"(; local names = ["a", "b", "c"];
check_map(1, forge(i) {
    local total = 0; local index = {}; local kept = zeros(20 + i, 3); local book = {"rows": [[1], [2]], "ring": none};
    each k in range(rounds) { )" +
                          round + " } yield [total, index, kept, book.rows]; });");
        };
        INFO(round);
        CHECK(roomFor("1600") < 2 * roomFor("400"));
    }
}

TEST_CASE("insert, delete and sort with a comparator in a kernel") {
    checkAgreement(R"(
check_model(6, forge(i) {
    local xs = [1, 2, 3]; insert(xs, 1, 7); delete(xs, 2);
    each k in range(8 * i) { insert(xs, random_int(len(xs) + 1), k); given k % 3 == 0 { delete(xs, random_int(len(xs))); } }
    local queue = [];
    each k in range(9 * i) { push(queue, {"at": k}); given random() < 0.4 { delete(queue, 0); } }
    yield [xs, queue];
});
check_model(12, forge(i) {
    local bids = map(range(3 * i), forge(k) { yield {"price": random_int(5), "k": k}; });
    yield [sort(bids, forge(x, y) { yield y.price - x.price; }), sort(range(i), forge(x, y) { yield random() - 0.5; })];
});)");
    checkAgreement("check_map([-1, 0, 0.5, 2, 3], forge(i) { yield insert([1, 2], i, 0); });", 3);
    checkAgreement("check_map([-1, 0, 0.5, 1, 2], forge(i) { yield delete([1, 2], i); });", 3);
    checkAgreement("check_map(3, forge(n) { yield sort(range(n), forge(x, y) { yield x < y; }); });", 1);
}
