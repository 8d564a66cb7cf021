// Prints a line of JSON for each call: its name, its arguments and its result. check_with_numpy.py reads them.
forge show(name, function, args) {
    local result = len(args) == 1 ? function(args[0])
        : len(args) == 2 ? function(args[0], args[1])
        : len(args) == 3 ? function(args[0], args[1], args[2])
        : function(args[0], args[1], args[2], args[3]);
    say exact([name, args, result]);
}

forge vector(n) { yield map(range(n), forge(i) { yield 10 * random() - 3; }); }
forge matrix(n, m) { yield map(range(n), forge(i) { yield vector(m); }); }

each i in range(20) {
    show("linspace", linspace, [random() - 0.5, 7 * random(), i]);
    show("range", range, [random(), 9 * random(), random() + 0.05]);
}
show("zeros", zeros, [3, 2]);
show("identity", identity, [4]);

each n in [2, 3, 24, 25, 100, 1001] {
    each xs in [vector(n), map(vector(n), floor)] {
        show("sum", sum, [xs]);
        show("mean", mean, [xs]);
        show("std", std, [xs]);
        show("dot", dot, [xs, vector(n)]);
        show("covariance", covariance, [xs, vector(n)]);
        show("quantile", quantile, [xs, [0, 1, 0.5, 0.99, 0.05, random(), random()]]);
        each level in [0, 0.5, 0.975, random()] { show("expected_shortfall", expected_shortfall, [xs, level]); }
        show("histogram", histogram, [xs, 9]);
        show("histogram", histogram, [xs, 30, -1, 5]);
        show("histogram", histogram, [xs, [-2, 0, 0.1, 4]]);
    }
}

each n in [2, 9, 40] {
    local rows = matrix(3 * n, n);
    show("sum", sum, [rows]);
    show("mean", mean, [rows]);
    show("std", std, [rows]);
    show("covariance", covariance, [rows]);
    show("transpose", transpose, [rows]);
    show("column", column, [rows, 1]);
    show("cholesky", cholesky, [covariance(rows)]);
    show("solve", solve, [matrix(n, n), vector(n)]);
    show("solve", solve, [matrix(n, n), matrix(n, 3)]);
}

// Matrices of low rank, and ones whose pivots fade into rounding.
each samples in range(2, 30, 3) { show("semidefinite", cholesky, [covariance(matrix(samples, 30))]); }
each width in [0.05, 0.3, 2] {
    local points = linspace(0, 1, 60);
    show("semidefinite", cholesky, [map(points, forge(x) {
        yield map(points, forge(y) { yield (1 + ((x - y) / width) ** 2) ** -4; });
    })]);
}
