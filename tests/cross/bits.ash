// Every kind of arithmetic that we define, with all its bits.
local functions = [exp, log, log2, log10, sin, cos, tan, asin, acos, atan, tanh, erf, normal_cdf, normal_quantile, round];
local points = simulate(300, 1, forge(i) { yield random_normal() * 10 ** (i % 30 - 10); });
each f in functions { say exact(parallel_map(points, f)); }
say exact(parallel_map(points, forge(x) { yield [x % 0.7, abs(x) ** 0.3, atan2(x, 3), hypot(x, 2), x | 5, min(x, 0)]; }));
say exact(simulate(300, 2, forge(i) {
    yield [random_int(1000), random_gamma(0.1 + i / 9), random_t(3), random_poisson(i * i), random_binomial(i * 50, 0.2)];
}));
say exact(monte_carlo_risk(10007, 1, 3, random_normal));
say exact(chaos_iterate([0.1, 0.2, 0.3], 1000, forge(x) { yield 3.99 * x * (1 - x); }));

local rows = simulate(90, 4, forge() { yield map(range(37), forge(k) { yield random_normal(); }); });
local covariances = covariance(rows);
say exact([cholesky(covariances), solve(covariances, rows[0]), matrix_mul(rows, covariances), std(rows)]);
say exact([quantile(points, 0.37), expected_shortfall(points, 0.9), histogram(points, 7), sort(points)]);
say to_json(parse_json(to_json(points)));
