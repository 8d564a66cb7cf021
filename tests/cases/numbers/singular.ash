forge refuses(a) {
    attempt { solve(a, map(a, forge(row) { yield 1; })); } handle (e) { yield contains(e, "a is singular"); }
    yield no;
}
forge matrix(n, f) { yield map(range(n), forge(i) { yield map(range(n), forge(j) { yield f(i, j); }); }); }
say refuses([[8, 6, 3], [2, 2, -8], [10, 8, -5]]);

// The covariances of n samples of n assets have rank n - 1, in whatever units.
each n in [3, 5, 12] {
    local missed = 0;
    each round in range(40) {
        local samples = matrix(n, forge(i, j) { yield (1 + random_normal()) * 10 ** (j * (round % 4)); });
        missed += not refuses(covariance(samples));
    }
    say missed;
}

// These are only badly scaled, or ill-conditioned with digits to spare.
say exact([solve([[1e-20, 0], [0, 1]], [1, 1]), solve([[1, 1e20], [1, 1]], [1e20, 2])]);
say solve([[1, 1e20, 1e20], [1, 1, 2], [1, 2, 1]], [2e20, 4, 4]);
say solve([[2e-30, 1], [1e-30, 3]], [3, 4]);
say refuses(matrix(6, forge(i, j) { yield i == j ? 1 : j == i + 1 ? 1e10 : 0; }));
say map([10, 13], forge(n) { yield refuses(matrix(n, forge(i, j) { yield 1 / (i + j + 1); })); });

// Partial pivoting doubles the last column at every step.
attempt {
    solve(matrix(70, forge(i, j) { yield i == j or j == 69 ? 1 : i > j ? -1 : 0; }), range(70));
} handle (e) { say starts_with(e, "solve: "); }
