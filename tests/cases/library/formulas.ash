// Long arrays are computed in blocks, a whole formula at a time. Each element has the bits of the same formula on numbers.
forge formula(x, y) {
    yield max(exp(-x * y) - x ** 2 / (1 + abs(y)), log1p(x * x), -5) * (x < y) + sin(x) % 0.3 - normal_cdf(y);
}

forge longest(x, y) {
    yield x + y * (x + y * (x + y * (x + y * (x + y * (x + y * (x + y * (x + y * (x + y * (x + y * (x + 1))))))))))
        - x * 2 - y * 3 - x * 4 - y * 5 - x * 6 - y * 7 - x * 8 - y * 9 - x * 10 - y * 11;
}

forge draws(n) {
    yield map(range(n), forge(i) { yield random_normal(); });
}

each f in [formula, longest] {
    each n in [0, 5, 24, 47, 48, 49, 255, 257, 1000] {
        local xs = draws(n);
        local ys = draws(n);
        assert_equal(f(xs, ys), map(range(n), forge(i) { yield f(xs[i], ys[i]); }));
        assert_equal(f(0.5, ys), map(ys, forge(y) { yield f(0.5, y); }));
    }
    each shape in [[30, 1], [100, 3], [7, 47], [3, 50], [2, 300]] {
        local rows = map(range(shape[0]), forge(i) { yield draws(shape[1]); });
        local flat = draws(shape[1]);
        assert_equal(f(rows, flat), map(rows, forge(row) {
            yield map(range(len(row)), forge(j) { yield f(row[j], flat[j]); });
        }));
    }
}

// Rows of different lengths, and booleans among numbers, go one by one.
local ragged = [range(40), range(3), range(50)];
say map(ragged * 2 + 1, sum);
say sum(concat(range(100), [yes]) * 2 + 1);

// What an operand was when it was read counts, whatever a later one does to it.
local changing = range(100);
forge spoil() {
    changing[0] = 1000;
    yield 0;
}
say (changing * 2 + spoil())[0];

// A number may turn into an array at any time, and back.
local mixed = parse_json("[1, 2, [3, 4], 5]");
local last = none;
each i in range(200) {
    local x = mixed[i < 190 ? i % 2 : i % 4];
    attempt { last = [x * 2 + 1, -x, sqrt(x * x), exp(x * 0), max(x, 4), x < 4]; } handle (e) { say e; }
    given i >= 198 { say last; }
}
