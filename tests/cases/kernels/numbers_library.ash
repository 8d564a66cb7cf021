// The numbers library inside a model: a bootstrap of a regression, and the errors of ordinary calls.
local rows = map(linspace(0, 3, 30), forge(x) { yield [1, x, 2 * x + sin(9 * x)]; });
say exact(simulate(2, 1, forge() {
    local again = map(rows, forge(row) { yield rows[random_int(len(rows))]; });
    local x = map(again, forge(row) { yield slice(row, 0, 2); });
    local y = column(again, 2);
    local square = matrix_mul(transpose(x), x);
    yield {"fit": solve(square, matrix_mul(y, x)), "factor": cholesky(square), "spread": covariance(again)[2],
           "tails": quantile(y, [0.05, 0.95]), "worst": expected_shortfall(y, 0.9), "least": sort(y)[0]};
}));
say parallel_map(3, forge(i) {
    local queue = linspace(0, 4, 5);
    insert(queue, i, -1);
    delete(queue, 4 - i);
    yield sort(queue, forge(a, b) { yield b - a; });
});

// Only the host can tell that this one is still regular.
say parallel_map([1, 2 ** -40], forge(gap) { yield solve([[1, 1], [1, 1 + gap]], [0, gap]); });
each wrong in [forge(i) { yield solve([[1, 2], [2, i]], [1, 1]); }, forge(i) { yield cholesky([[4, i], [i, 1]]); },
               forge(i) { yield quantile([1, i / i], 0.5); }, forge(i) { yield sort([1, 1 / (i - 3) * 0]); }] {
    attempt { parallel_map(6, wrong); } handle (e) { say e; }
}
