local inf = 1 / 0;
local xs = [4, 1, 3, 2];
say [quantile(xs, 0), quantile(xs, 1), quantile(xs, [0.5, 0.25, 0.5]), quantile(xs, []), quantile([7], 0.3), xs];
say [quantile([-inf, 0, inf], [0, 0.25, 0.5, 0.75, 1]), quantile([-1e308, 1e308], 0.5)];

say map([0, 0.5, 0.625, 0.75, 0.9, 1], forge(level) { yield expected_shortfall(xs, level); });
// Ten losses of which two are not 0: the worst quarter is 2.5 of them.
say [expected_shortfall([0, 0, 0, 10, 0, 0, 5, 0, 0, 0], 0.75), expected_shortfall([0.1, 0.1, 0.1], 0.3) == 0.1];
say [expected_shortfall(range(1, 101), 0.95), expected_shortfall([-inf, 1, 3, inf], 0.5), expected_shortfall([-inf, 1], 0.5)];

say histogram([0, 1, 2, 3, 4], 2);
say histogram([-1, 0, 0.5, 1, 2, inf], 2, 0, 1);
say histogram([-inf, 0, 1, 1, 5, inf], [-inf, 1, 1, inf]);
say [histogram([3, 3], 1), histogram([], 2)];

each bad in [
    forge() { quantile([], 0.5); }, forge() { quantile([1, 0 / 0], 0.5); }, forge() { quantile([1, "a"], 0.5); },
    forge() { quantile(xs, 95); }, forge() { quantile(xs, [0, 0 / 0]); }, forge() { quantile(xs, "a"); },
    forge() { expected_shortfall([1, 2, 0 / 0], 0.5); }, forge() { expected_shortfall(xs, -0.1); },
    forge() { histogram([0 / 0], 2); }, forge() { histogram([1, inf], 2); }, forge() { histogram(xs, 0); },
    forge() { histogram(xs, 1e15); }, forge() { histogram(xs, 2, 1); }, forge() { histogram(xs, 2, 1, 0); },
    forge() { histogram(xs, 2, 0, inf); }, forge() { histogram(xs, [1]); }, forge() { histogram(xs, [1, 3, 2]); },
] {
    attempt { bad(); } handle (e) { say e; }
}
