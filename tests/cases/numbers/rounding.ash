// What rounding alone would spoil.
forge filled(n, x) { yield map(range(n), forge(i) { yield x; }); }
local flat = filled(252, 0.0004);
local ramp = range(252);
say exact([std(flat), covariance(flat), covariance(flat, ramp), std(filled(7, 1e308)), mean([1e308, 1e308])]);
say exact(std([1e15, 1e15 + 0.125, 1e15 + 0.375, 1e15 + 0.125, 1e15]) == std([0, 0.125, 0.375, 0.125, 0]));
say [std([1e-170, 2e-170, 3e-170]), std([1e160, 2e160, 3e160]), std([[1e-170, 1], [3e-170, 1]])];
each columns in [[flat, ramp], [ramp, flat, filled(252, 0), ramp, filled(252, -0.7)]] {
    local matrix = covariance(transpose(columns));
    each i in range(len(columns)) { assert_equal(matrix[i], map(columns, forge(c) { yield covariance(columns[i], c); })); }
    say exact(matrix[0]);
}

local low = filled(7, -1 / 0);
each x in [1, 2, 3] { push(low, x); }
say exact([expected_shortfall(low, 0.7), expected_shortfall(low, 0.65), expected_shortfall([1e308, 1e308, 1e308, 0], 0.1) / 1e308 < 1]);
say exact(quantile(map(range(101), forge(i) { yield i <= 7 ? i : 1 / 0; }), 0.07));

say [range(1, 1.3, 0.1), len(range(0.1 * 3 / 0.1)), len(range(0, -2.1, -0.7)), range(1e-20), len(range(1, 1.3001, 0.1))];
say len(range(2 ** 52, 2 ** 52 + 4097, 4096));
forge rounds(start, end, step) { local count = 0; each x in range(start, end, step) { count++; } yield count; }
say map([1.3, 1.35, 2.2], forge(end) { yield rounds(1, end, 0.1); });

local hundredths = map(range(100), forge(i) { yield i / 100; });
say exact(histogram(hundredths, 10, 0, 1));
say histogram(hundredths, linspace(0, 1, 11)).counts;
say histogram(map(range(70), forge(i) { yield i / 70; }), 7, 0, 1).counts;
say histogram(map(range(-30, 30), forge(i) { yield i / 100; }), 6, -0.3, 0.3).counts;

attempt { sort([2, 0 / 0, 1]); } handle (e) { say e; }
