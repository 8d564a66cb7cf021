#include "smooth_models.h"

#include <random>
#include <span>
#include <string_view>

namespace test {

namespace {

using Patterns = std::span<const std::string_view>;

// $N is a number, $n a variable that holds one, $a one that holds an array, $B a test that no input moves,
// and $S some statements. Every number stays small, so that differences keep their digits.
// clang-format off
constexpr std::string_view kLeaves[] = {
    "$n", "$n", "$n", "p.x", "p.y", "p.curve[1]", "p.curve[random_int(3)]", "p.table[random_int(2)].size", "m.u", "0.7",
    "random()", "random_normal()", "$a[0]", "$a[random_int(2)]", "grid[random_int(2)][1]", "shared[random_int(3)]", "outer[1]"};
constexpr std::string_view kNumbers[] = {
    "($N + $N)", "($N - $N)", "($N * $N)", "($N / (2 + sin($N)))", "($B ? $N : $N)", "min($N, $N)", "max($N, $N)", "abs($N)",
    "exp(tanh($N))", "log(1 + $N ** 2)", "sqrt(max($N, 0) + 0.1)", "atan($N)", "normal_cdf($N)", "hypot($N, 1)", "erf($N)",
    "(2 + cos($N)) ** tanh($N)", "smooth_step($N, 3)", "call($N, $N)", "sum($a)", "mean($a * $N)", "dot(a0, map(a0, sin))",
    "max($a)", "sort(concat($a, [$N]))[1]", "reduce($a, forge(t, e) { yield t / 2 + e; }, $N)", "sum(values(m))",
    "solve([[3, tanh($N)], [1, 4]], [$N, 1])[0]", "cholesky([[2, tanh(p.x)], [tanh(p.x), 2 + p.y ** 2]])[1][1]",
    "interpolate([-1, 0, 0.5, 1], [$N, 1, $N, 2], tanh($N))", "root_for(tanh($N))", "quantile($a, 0.3)"};
constexpr std::string_view kTests[] = {"random() < 0.5", "random_int(3) == 0", "outer[0] > 1", "len($a) > 3"};
constexpr std::string_view kSimple[] = {
    "$n = tanh($N);", "$n += tanh($N);", "$n *= cos($N);", "$a[random_int(2)] = tanh($N);", "push($a, tanh($N));",
    "m.u = tanh($N);", "m[$B ? \"u\" : \"v\"] += tanh($N);", "grid[random_int(2)][1] += tanh($N);", "$a = [tanh($N), $n, 0.5];",
    "grid[1] = $a;", "given $B { local kept = a0; a0 = a1; a1 = kept; }", "given n0 < n1 { n0 = n1; }"};
constexpr std::string_view kCompound[] = {
    "given $B { $S } otherwise { $S }", "each _ in range(3) { $S }", "each _ in range(random_int(4)) { $S }",
    "each _ in range(18) { given $B { next; } $S given random() < 0.2 { stop; } }", "given random() < 0.2 { yield $N; }"};
// clang-format on

class Generator {
public:
    explicit Generator(uint64_t seed) : random(seed) {}

    std::string expand(std::string_view pattern, int depth) {
        std::string text;
        for (size_t i = 0; i < pattern.size(); ++i)
            text += pattern[i] == '$' ? part(pattern[++i], depth) : std::string(1, pattern[i]);
        return text;
    }

private:
    std::string oneOf(Patterns patterns, int depth) {
        return expand(patterns[random() % patterns.size()], depth);
    }

    std::string part(char kind, int depth) {
        switch (kind) {
        case 'n':
        case 'a': return kind + std::to_string(random() % 2);
        case 'B': return oneOf(kTests, 0);
        case 'N': return depth > 0 && random() % 4 != 0 ? oneOf(kNumbers, depth - 1) : oneOf(kLeaves, 0);
        default: break;
        }
        std::string text;
        for (uint64_t left = 1 + random() % 2; left > 0; --left)
            text += (depth > 0 && random() % 2 == 0 ? oneOf(kCompound, depth - 1) : oneOf(kSimple, 1)) + "\n";
        return text;
    }

    std::mt19937_64 random;
};

} // namespace

std::string smoothModel(uint64_t seed) {
    return Generator(seed).expand(R"(
local inputs = {"x": 0.8, "y": -0.45, "curve": [0.3, 1.1, -0.6], "table": [{"size": 0.2}, {"size": 1.7, "name": "b"}]};
local outer = [2, 0.25];
forge call(s, k) { given s > k { yield s - k; } yield 0; }
forge root_for(y) { yield find_root(forge(x) { yield x ** 3 + x - y; }, -2, 2); }
forge model(p) {
    local shared = [];
    each point in p.curve { push(shared, exp(-point * p.x)); }
    local n0 = p.x;
    local n1 = 0.3;
    local a0 = [p.y, 0.1];
    local a1 = map(p.curve, sin);
    local m = {"u": p.y, "v": 1};
    local grid = [[p.x, p.y], [0.2, p.curve[2]]];
    $S $S
    yield $N + n0 * n1 + sum(a0) + sum(a1) * m.u + m.v + grid[1][1];
}
)",
                                  2);
}

} // namespace test
