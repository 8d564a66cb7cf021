#include "model_generator.h"

#include <random>
#include <span>

namespace fuzz {

namespace {

using Patterns = std::span<const std::string_view>;

// In a pattern, $ and a letter stand for an expression: N a number, B a boolean, V any scalar, S a string,
// A an array of numbers that is not empty, L an outer map, F a function of a number, K a constant, R a draw.
// G is rows of numbers, none of them empty, and Q a symmetric matrix. In lower case they stand for a
// variable, $m for one that holds a local map, $d for one whose keys vary, and $p for a list of local maps;
// $= repeats the last variable.
// clang-format off
constexpr std::string_view kConstants[] = {"0", "1", "2", "3", "0.5", "(-1)", "7", "0.1", "(-0)", "100", "2.5", "(-3.25)"};
constexpr std::string_view kNumberLeaves[] = {"$n", "$n", "$n", "$n", "$K", "$K", "rate", "$m.x", "$m.y", "$R", "market.spot"};
constexpr std::string_view kNumbers[] = {
    "($N + $N)", "($N + $N)", "($N - $N)", "($N * $N)", "($N / (1 + abs($N)))", "(-$n)", "($N % 3)", "($N % (1 + abs($N)))",
    "($N ** 2)", "($B ? $N : $N)", "($B + $N)", "floor($N)", "ceil($N)", "sqrt(abs($N))", "fma($N, $N, $N)",
    "min($N, $N)", "max($N, $N, $N)", "round($N)", "(whole($N) & whole($N))", "(whole($N) ^ 0x5)", "(whole($N) << at($N, 64))", "(whole($N) >> 1)", "(~whole($n))",
    "$a[at($N, len($=))]", "$a[at($N, len($=))]", "$a[0]", "$a[len($=) - 1]", "len($A)", "sum($A)", "mean($A)", "std($A)", "min($A)", "max($A)",
    "dot($a, $=)", "dot(weights, [$N, $N, $N])", "reduce($A, forge(t, e) { yield t * 0.5 + e; }, $N)",
    "len(filter($A, forge(e) { yield e > $n; }))", "$L.amount", "spread[$L.rating]", "spread[$S]", "$L.flows[0]",
    "table[at($N, 3)][at($N, 3)]", "$m[$B ? \"x\" : \"y\"]", "apply($F, $N)", "$F($N)", "collatz($N)", "pair($N)[1]",
    "numeric($V)", "curves[at($N, 4)]($N)", "len(filter(flags, forge(e) { yield e; }))", "picked[at($N, len(picked))].amount", "depth($N)", "len($L)", "sum(values(spread))", "[$N, $N, $N][at($N, 3)]"};
constexpr std::string_view kHeapNumbers[] = {
    "$g[at($N, len($=))][0]", "sum($g[at($N, len($=))])", "len($G)", "$G[0][0]", "sum(column($G, 0))", "$p[at($N, len($=))].x", "sum(column($p, \"y\"))",
    "lookup($d, $S)", "len($d)", "sum(values($d))", "len(keys($d))", "spread[sort(keys(spread))[at($N, 3)]]", "($g[0] == $a ? 1 : 2)", "($a == $a ? 1 : 2)", "($p[0] == $m ? 1 : 2)", "links(list)"};
constexpr std::string_view kLibraryNumbers[] = {
    "quantile(finite($A), at($N, 11) / 10)", "quantile($A, [0.25, 1])[0]", "expected_shortfall(finite($A), at($N, 5) / 4)", "covariance(finite($A))",
    "covariance(finite($a), range(len($=)))", "cholesky($Q)[1][at($N, 2)]", "solve($Q, finite(pair($N)))[1]", "matrix_mul($Q, $Q)[1][0]",
    "covariance(map(finite($A), pair))[0][1]", "mean(map(finite($A), pair))[1]", "std(map($A, pair))[0]", "transpose(map($A, pair))[1][0]"};
constexpr std::string_view kCostlyNumbers[] = {
    "exp(min($N, 5))", "log(abs($N))", "sin($N)", "cos($N)", "tanh($N)", "atan2($N, $N)", "erf($N)", "hypot($N, $N)",
    "normal_cdf($N)", "(abs($N) ** $K)", "($N / $N)", "sqrt($N)", "weights[$N]", "$L.note", "($V + 1)",
    "exp($N)", "tan($N)", "asin($N)", "log2($N)", "normal_quantile($N)", "pow($N, $N)", "($N % $N)", "($N | $N)", "($N >> $N)"};
constexpr std::string_view kEdgeConstants[] = {
    "(0 / 0)", "1e999", "(-1e999)", "1e308", "5e-324", "2147483648", "9007199254740992", "(-9007199254740991)",
    "4503599627370495.5", "9223372036854775808", "(-9223372036854775808)", "0.49999999999999994"};
constexpr std::string_view kDraws[] = {"random()", "random()", "random()", "random()", "random_int(6)", "random_normal()", "random_poisson(3)", "random_t(4)",
    "random()", "random()", "random_int(1 + at($n, 9))", "random_gamma(0.5 + at($n, 3))", "random_binomial(at($n, 40), 0.3)"};
constexpr std::string_view kBooleanLeaves[] = {"$b", "($n < $n)", "($n > $K)", "($n % 2 == 0)", "flag"};
constexpr std::string_view kBooleans[] = {
    "($N < $N)", "($N <= $N)", "($N > $K)", "($N == $N)", "($N != $K)", "($B and $B)", "($B or $B)", "(not $B)", "(not $N)",
    "($V == $V)", "($v == none)", "($S == \"B\")", "($S < $S)", "is_nan($N)", "has($L, \"note\")", "has(spread, $S)", "(type($V) == \"number\")",
    "($L == $L)", "flags[at($N, len(flags))]", "yes", "no"};
constexpr std::string_view kScalarLeaves[] = {"$v", "$n", "$b", "none", "\"A\""};
constexpr std::string_view kScalars[] = {"$N", "$B", "$S", "($B ? $V : $V)", "mixed[at($N, 5)]"};
constexpr std::string_view kStringLeaves[] = {"\"A\"", "\"B\"", "$l.rating"};
constexpr std::string_view kStrings[] = {"$L.rating", "($B ? $S : $S)", "keys(spread)[at($N, 3)]"};
constexpr std::string_view kArrayLeaves[] = {"$a", "$a", "weights", "$l.flows"};
constexpr std::string_view kNewArrays[] = {
    "[$N]", "[$N, $N]", "[$N, $N, $N, $K, $K, $n]", "zeros(3)", "zeros(20)", "zeros(1 + at($N, 6))", "range(1, 2 + at($N, 20))",
    "range(5, 0, -1.5)", "map($A, $F)", "slice($a, 0, len($=))", "slice($a, at($N, len($=)), len($=))", "pair($N)",
    "matrix_mul(table, [$N, $N, $N])", "matrix_mul(slice(range(40), 0, 3), table)", "matrix_mul([[$N, $K], [1, $N]], pair($N))",
    "linspace($K, at($N, 9), 1 + at($N, 20))", "sort(finite($A))", "column($G, 0)", "$g[at($N, len($=))]"};
constexpr std::string_view kRows[] = {
    "zeros(1 + at($N, 4), 1 + at($N, 3))", "zeros(2, 20)", "zeros(6, 2)", "identity(1 + at($N, 3))", "[$E, $E]", "[$a, $a]", "map($A, pair)", "transpose(table)",
    "map(range(1 + at($N, 5)), forge(e) { yield range(e + 1); })", "slice($g, at($N, len($=)), len($=))", "($B ? $g : $g)", "filter($g, len)"};
constexpr std::string_view kSymmetric[] = {"[[2 + at($N, 3), 1], [1, 4]]", "[[1, -2], [-2, 5 + at($N, 9)]]", "slice([[3, 1], [1, 1], [0]], 0, 2 + at($N, 1))"};
constexpr std::string_view kArrays[] = {"$A", "($B ? $A : $A)", "table[at($N, 3)]"};
constexpr std::string_view kLoanLeaves[] = {"$l", "loans[0]"};
constexpr std::string_view kLoans[] = {"loans[at($N, len(loans))]", "($B ? $L : $L)"};
constexpr std::string_view kFunctions[] = {"forge(e) { yield e * $n - $K; }", "scaled", "abs", "scaler($n)", "market.payoff", "half"};
constexpr std::string_view kStatements[] = {
    "$n = $N;", "$n = $N;", "$n += $N;", "$n *= $K;", "$b = $B;", "$v = $V;", "$l = $L;", "$m.x += $N;", "$m.y = $N;",
    "$m[$B ? \"x\" : \"y\"] -= $N;", "$m = {\"x\": $N, \"y\": $N};", "$a[at($N, len($=))] = $N;", "$a[0] += $N;", "push($a, $N);",
    "given len($a) > 1 { $n = pop(#); }", "$a = $E;", "$a = $E;", "bump($a, $m);", "m2.path[at($N, 2)] += $N;", "$n -= m2.path[1];",
    "push(flags, $B);", "flags[at($N, len(flags))] = $B;", "push(picked, $L);", "local unused = $R;"};
constexpr std::string_view kHeapStatements[] = {
    "$g = $G;", "$g = $G;", "push($g, $a);", "push($g, $E);", "$g[at($N, len($=))][0] += $N;", "push($g[at($N, len($=))], $N);", "$g[at($N, len($=))] = $E;",
    "given len($g) > 1 { $a = pop(#); }", "$a = $g[at($N, len($=))];", "$a = $B ? $a : $a;", "given yes { local kept = a0; a0 = a1; a1 = kept; }", "given $B { local kept = g0; g0 = g1; g1 = kept; }",
    "$m = $B ? $m : $m;", "push($p, $m);", "push($p, {\"x\": $N, \"y\": $K});", "$m = $p[at($N, len($=))];", "$p[at($N, len($=))].y += $N;", "$p[0].more = $V;",
    "$d[$S] = $N;", "$d[$L.rating] = lookup(#, \"A\") + $N;", "delete($d, $S);", "each key in $d { #[key] += $K; }", "$d = $B ? $d : {};", "$d = {\"C\": $N, \"A\": 1};",
    "insert($a, at($N, len($=) + 1), $N);", "given len($a) > 1 { delete(#, at($N, len(#))); }", "given len($g) > 1 { delete(#, 0); }", "insert($g, 0, $E);",
    "sort($a, forge(x, y) { yield y - x + $R / 9; });", "sort($p, forge(x, y) { yield x.x - y.x; });", "list = {\"at\": $N, \"rest\": list};",
    "given list != none { list = list.rest; }", "push(notes, $V);", "push(notes, [$N, $S]);",
    "each round in range(60) { push($g, range(1 + round % 7)); delete(#, at(round, len(#))); }"};
constexpr std::string_view kRareStatements[] = {
    "$a = $A;", "local kept = a0; a0 = a1; a1 = kept;", "m0 = m1;", "given $N > 40 { raise \"large: \" + str($n); }", "assert($N != 3);"};
// clang-format on

constexpr std::string_view kOuter = R"(local rate = 0.25;
local flag = yes;
local weights = [0.5, -1.25, 3];
local table = [[1, 2, 3], [0.5, -0, 4], [9, 8, 7.5]];
local mixed = [1, none, "A", yes, -0];
local spread = {"A": 0.01, "B": 0.05, "C": 2};
local loans = [{"amount": 10, "rating": "A", "flows": [1, 2], "note": 4}, {"rating": "C", "amount": 2.5, "flows": weights},
               {"amount": -7, "rating": "B", "flows": [6], "note": "late", "more": [{}]}];
local market = {"spot": 4, "payoff": scaler(0.75), "unread": [str]};
local scaled = scaler(3);
local curves = [scaled, abs, half, scaler(-1)];
local tree = {"at": 1, "low": {"at": 0, "low": none, "high": none}, "high": {"at": 5, "low": none, "high": none}};
forge scaler(k) { yield forge(e) { yield e * k; }; }
forge whole(e) { yield abs(e) < 2 ** 63 ? floor(e) : 7; }
forge half(e) { yield e / 2; }
forge apply(g, e) { yield g(e) + 1; }
forge at(e, n) { yield abs(e) < 1e9 ? floor(abs(e)) % n : 0; }
forge pair(e) { given e > 1 { yield [e, 1]; } yield [0, e]; }
forge numeric(e) { yield type(e) == "number" ? e : -1; }
forge lookup(d, key) { yield has(d, key) ? d[key] : 0; }
forge finite(a) { yield map(a, forge(e) { yield abs(e) < 1e100 and abs(e) > 1e-100 ? e : 0; }); }
forge links(list) { local total = 0; during list != none { total += list.at; list = list.rest; } yield total; }
forge bump(a, m) { a[0] += 1; m.x = len(a); }
forge depth(e) { local node = tree; local n = 0; during node != none { node = e < node.at ? node.low : node.high; n += e; } yield n; }
forge collatz(e) { e = at(e, 12) + 1; each n in range(30) { given e == 1 { yield n; } e = e % 2 ? 3 * e + 1 : e / 2; } yield 0; })";

class ModelGenerator {
public:
    explicit ModelGenerator(uint64_t seed) : random(seed), usesHeap(chance(50)) {}

    Script run() {
        script.push_back({0, std::string(kOuter)});
        function(
            "model(i)", "i", true,
            usesHeap
                ? R"({"n": [n0, n1, n2], "a": [a0, a1], "g": [g0, g1], "d": [d0, d1], "p": p0, "m": m0, "l": [l0, list, notes]})"
                : R"({"n": [n0, n1, n2], "b": [b0, flags], "v": [v0, v1], "a": slice(a0, 0, len(a0)), "m": {"x": m0.x, "y": m1.y}, "sum": sum(a1)})");
        function("loss()", "random() * 9", true, "($B ? $N : $B)");
        function("step(state)", "state[0] + state[2]", false, "[$N % 50, n0 % 7, state[1] + 1]");
        function("f(loan)", "loan.amount", false, "$V");
        return std::move(script);
    }

private:
    size_t below(size_t limit) { return random() % limit; }
    bool chance(size_t percent) { return below(100) < percent; }
    std::string oneOf(Patterns patterns, int depth) {
        return expand(patterns[below(patterns.size())], depth);
    }

    // The last two make use of rows.
    Patterns newArrays() const {
        return Patterns(kNewArrays).first(std::size(kNewArrays) - (usesHeap ? 0 : 2));
    }

    std::string variable(char kind) {
        if (kind == 'n' && !counters.empty() && !assigning && chance(30))
            return counters[below(counters.size())];
        return kind + std::to_string(below(kind == 'n' ? 3 : 2));
    }

    std::string expression(char kind, int depth) {
        const bool leaf = depth <= 0 || chance(25);
        switch (kind) {
        case 'K': return oneOf(chance(3) ? Patterns(kEdgeConstants) : kConstants, 0);
        case 'R': return draws ? oneOf(kDraws, 0) : oneOf(kConstants, 0);
        case 'G': return oneOf(kRows, depth - 1);
        case 'Q': return oneOf(kSymmetric, 0);
        case 'N':
            if (!leaf && chance(usesHeap ? 15 : 1))
                return oneOf(chance(80) && usesHeap ? Patterns(kHeapNumbers) : kLibraryNumbers, depth - 1);
            return oneOf(leaf        ? Patterns(kNumberLeaves)
                         : chance(4) ? Patterns(kCostlyNumbers)
                                     : kNumbers,
                         depth - 1);
        case 'B': return oneOf(leaf ? Patterns(kBooleanLeaves) : kBooleans, depth - 1);
        case 'V': return oneOf(leaf ? Patterns(kScalarLeaves) : kScalars, depth - 1);
        case 'S': return oneOf(leaf ? Patterns(kStringLeaves) : kStrings, depth - 1);
        case 'L': return oneOf(leaf ? Patterns(kLoanLeaves) : kLoans, depth - 1);
        case 'E': return oneOf(newArrays(), depth - 1);
        case 'A': return oneOf(leaf ? Patterns(kArrayLeaves) : chance(75) ? newArrays() : kArrays, depth - 1);
        default: return "(" + oneOf(kFunctions, 0) + ")";
        }
    }

    // # is the pattern's first variable.
    std::string expand(std::string_view pattern, int depth = 2) {
        std::string text;
        std::string first;
        std::string latest;
        for (size_t i = 0; i < pattern.size(); ++i) {
            const char kind = pattern[i] == '$' ? pattern[++i] : '\0';
            if (kind >= 'a') {
                assigning = pattern.substr(i + 1, 4).find("= ") != std::string_view::npos;
                latest = variable(kind);
                first = first.empty() ? latest : first;
            }
            text += kind == '=' || kind >= 'a' ? latest
                    : kind != '\0'             ? expression(kind, depth)
                    : pattern[i] == '#'        ? first
                                               : std::string(1, pattern[i]);
        }
        return text;
    }

    void line(std::string_view pattern, bool continues = false) {
        script.push_back({level, expand(pattern), continues});
    }

    void block(bool inLoop) {
        ++level;
        for (size_t count = level == 1 ? 2 + below(5) : 1 + below(3); count > 0; --count)
            statement(inLoop);
        --level;
    }

    void loop() {
        const std::string counter = "k" + std::to_string(counters.size());
        constexpr std::string_view kSequences[] = {"range(3)",
                                                   "range(at($N, 5))",
                                                   "range(18)",
                                                   "slice($A, 0, 1)",
                                                   "weights",
                                                   "[$N, $N]",
                                                   "range(1, at($N, 9), 2)",
                                                   "map(loans, forge(e) { yield e.amount; })"};
        if (chance(70)) {
            script.push_back({level, "each " + counter + " in " + oneOf(kSequences, 1) + " {"});
        } else {
            line("local " + counter + " = 0; during " + counter + " < 4 and ($B or " + counter + " < 2) { " +
                 counter + "++;");
        }
        counters.push_back(counter);
        block(true);
        counters.pop_back();
        line("}", true);
    }

    void statement(bool inLoop) {
        const size_t choice = below(100);
        if (choice < 18 && level < 4) {
            line("given $B {");
            block(inLoop);
            if (chance(50)) {
                line(chance(70) ? "} otherwise {" : "} otherwise given $B {", true);
                block(inLoop);
            }
            line("}", true);
        } else if (choice < 36 && level < 4) {
            loop();
        } else if (choice < 48 && inLoop) {
            line(chance(50) ? "given $B { stop; }" : "given $B { next; }");
        } else if (choice >= 48 && choice < 51) {
            line("given $B and $B { yield " + result + "; }");
        } else if (choice == 51 && draws) {
            line("random_stream(at($N, 3));");
        } else if (usesHeap && chance(40)) {
            script.push_back({level, oneOf(kHeapStatements, 1)});
        } else {
            script.push_back({level, oneOf(chance(4) ? Patterns(kRareStatements) : kStatements, 2)});
        }
    }

    void function(const std::string& signature, const std::string& input, bool isModel,
                  const std::string& yielded) {
        draws = isModel;
        result = yielded;
        script.push_back(
            {0, "forge " + signature + " { local n0 = " + input + R"(; local n1 = 2; local n2 = n0 / 3;
    local b0 = n0 > 4; local b1 = no; local v0 = none; local v1 = n0; local l0 = loans[at(n0, 3)]; local l1 = loans[1];
    local a0 = [n0, 1]; local a1 = zeros(1 + at(n0, 4)); local m0 = {"x": n0, "y": 0}; local m1 = {"x": 1, "y": 2};
    local m2 = {"path": [0, n0]}; local flags = [b0, no]; local picked = [l0];
    local g0 = [[n0], [2, 3]]; local g1 = [a0]; local d0 = {}; local d1 = {"B": n0}; local p0 = [m0]; local p1 = [{"x": 3, "y": 4}];
    local list = none; local notes = [];)"});
        block(false);
        line("yield " + result + "; }", true);
    }

    std::mt19937_64 random;
    bool usesHeap; // half of the models keep to values that need none, so that those forms stay tested
    Script script;
    std::vector<std::string> counters;
    std::string result;
    int level = 0;
    bool draws = false;
    bool assigning = false;
};

} // namespace

Script generateModels(uint64_t seed) {
    return ModelGenerator(seed).run();
}

} // namespace fuzz
