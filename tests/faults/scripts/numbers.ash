forge work() {
    random_seed(7);
    local xs = map(range(5000), forge(i) { yield random_normal(); });
    local a = map(range(96), forge(i) { yield slice(xs, i, i + 96); });
    local square = matrix_mul(a, transpose(a));
    each i in range(96) { square[i][i] += 100; }
    yield [mean(xs), std(xs), quantile(xs, 0.01), expected_shortfall(xs, 0.99), histogram(xs, 4), sort(xs)[9],
           cholesky(square)[95][95], solve(square, column(identity(96), 0))[0], dot(xs, xs),
           sum(chaos_iterate(xs, 50)), monte_carlo_risk(400000, 0.5, 1), len(zeros(30, 30))];
}
