say [sum([]), sum([2]), mean([1, 2, 6]), std([5]), std([1, 3]), dot([], []), dot([1, 2], [3, 4])];
local rows = [[1, 10], [2, 30], [6, 20]];
say [sum(rows), mean(rows), std(rows), covariance(rows)];
say [covariance([1, 2, 6], [10, 30, 20]), covariance([1, 2, 6]), covariance([3], [4]), covariance([[1, 2]])];
say [sum([1, 0 / 0]), mean([1 / 0, 1]), dot([0], [1 / 0])];

// From left to right this sum would be 1, and with the products rounded this dot product would be 0.
say exact([sum([1e16, 1, -1e16, 1]), dot([-1, 1 + 2 ** -30], [1, 1 - 2 ** -30]) * 2 ** 60, sum([-0]), dot([-0], [1])]);

// The tree, as the manual defines it.
forge node(xs, first, span) {
    given span == 1 { yield {"n": 1, "s": xs[first], "m": 0}; }
    local l = node(xs, first, span / 2);
    given first + span / 2 >= len(xs) { yield l; }
    local r = node(xs, first + span / 2, span / 2);
    local d = r.s / r.n - l.s / l.n;
    yield {"n": l.n + r.n, "s": l.s + r.s, "m": (l.m + r.m) + (d * d) * ((l.n * r.n) / (l.n + r.n))};
}
each n in [2, 3, 31, 32, 33, 95, 96, 129, 300] {
    local xs = map(range(n), forge(i) { yield 1000 + random(); });
    local tree = node(xs, 0, 512);
    local table = map(xs, forge(x) { yield [0, 0, 0, 0, 0, 0, 0, 0, x]; });
    say sum(xs) == tree.s and mean(xs) == tree.s / n and std(xs) == sqrt(tree.m / (n - 1)) and
        std(table)[8] == std(xs) and covariance(table)[8][8] == tree.m / (n - 1) and
        dot(xs, xs) == matrix_mul([xs], xs)[0];
}

each bad in [
    forge() { sum(1); }, forge() { sum([1, "2"]); }, forge() { sum([1, yes]); }, forge() { sum([1], [2]); },
    forge() { mean([]); }, forge() { std([none]); }, forge() { std([[1, 2], [3, {}]]); },
    forge() { mean([[1, 2], [3]]); }, forge() { covariance([], []); }, forge() { covariance([1, 2], [1]); },
    forge() { covariance([1], ["a"]); }, forge() { dot([1, 2], [1]); }, forge() { dot([[1]], [1]); },
    forge() { dot([0 / 0, 1], [1, no]); },
] {
    attempt { bad(); } handle (e) { say e; }
}
