// Between them, the three kernels use every math function and distribution of the release.
local weights = [0.5, 0.25, 0.125];
forge draws(i) {
    local xs = [random(), random_normal(), random_int(6), random_gamma(2.5), random_t(5)];
    push(xs, random_poisson(40) + random_binomial(100, 0.3));
    random_stream(1);
    local u = random();
    local path = [];
    each k in range(20) { push(path, u * k); }
    yield dot(slice(xs, 0, 3), weights) + sum(xs) + max(path) + min(u, 0.5) + (i & 5 | 2) + (i << 3 >> 1) + ~i +
        exp(u) + log(u) + log2(u) + log10(u) + sin(u) + cos(u) + tan(u) + asin(u) + acos(u) + atan(u) + atan2(u, 2) +
        tanh(u) + hypot(u, 2) + erf(u) + normal_cdf(u) + normal_quantile(u) + round(9 * u) + u ** 1.5 + 7 * u % 2 +
        fma(u, u, 1) + sqrt(abs(-u)) + floor(5 * u) + ceil(5 * u) + path[i % 20];
}
forge loss() { yield exp(0.2 * random_normal()) - weights[0]; }
say exact(sum(simulate(64, 42, draws)));
say exact(monte_carlo_risk(10000, 0.7, 42, loss));
say exact(chaos_iterate([0.1, 0.2, 0.3], 50, forge(x) { yield 3.7 * x * (1 - x); }));
say matrix_mul([[1, 2], [3, 4]], [1, 1]);
