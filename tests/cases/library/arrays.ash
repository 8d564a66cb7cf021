forge show(f) {
    attempt { say f(); } handle (e) { say e; }
}

local xs = [3, 1, 4, 1, 5];
local rows = [[1, 10], [3, 5], [2, 30]];
say [select(xs, xs > 2), select(xs, [4, 0, 0]), select(rows, [no, yes, no]), select(xs, []), select([], [])];
say [concat(xs, [9]), concat(rows, [[0, 0]]), concat([], []), reverse(xs), reverse(["a", "b"]), reverse([])];
say [diff(xs), diff(rows), diff([1]), diff([])];
say [cumsum(xs), cumprod(xs), cumsum(rows), cumsum(xs > 2), cumprod([])];
say [argsort(xs), argsort(["b", "a", "b"]), argsort([0, -0, -inf]), argsort([])];
say [argmin(xs), argmax(xs), argmin(rows), argmax(rows), argmax([1, nan, 2, nan])];
say [median(xs), median([1, 2]), median(rows), quantile(rows, [0, 1]), expected_shortfall(rows, 0.5)];
say [correlation(xs, xs), correlation(xs, -xs), correlation([1, 2, 3], [1, 3, 2])];
say [correlation(rows), correlation(rows * 1e-170), correlation(xs * 1e200, xs * 1e-200)];
say xs;

local many = map(range(3000), forge(i) { yield round(random_t(2), 1); });
local order = argsort(many);
assert_equal(order, sort(range(3000), forge(i, j) { yield many[i] - many[j]; }));

local trades = [{"desk": "b", "size": 1}, {"desk": "a", "size": 2}, {"desk": "b", "size": 3}];
say group_by(trades, "desk");
say [group_by(xs, forge(x) { yield x % 2; }), group_by(rows, 0), group_by([], "desk")];

show(forge() { yield select(xs, [yes, no]); });
show(forge() { yield select(xs, [0, 5]); });
show(forge() { yield select(xs, [0.5]); });
show(forge() { yield select([1, 2], [yes, 1]); });
show(forge() { yield concat(xs, 1); });
show(forge() { yield reverse("abc"); });
show(forge() { yield cumsum([1, none]); });
show(forge() { yield diff([[1, 2], [3]]); });
show(forge() { yield argsort([1, nan]); });
show(forge() { yield argmin([]); });
show(forge() { yield argmax([1, "a"]); });
show(forge() { yield median([[1, 2], [3, nan]]); });
show(forge() { yield correlation(xs, [1, 2]); });
show(forge() { yield correlation([[1, 2], [3, 2]]); });
show(forge() { yield correlation(xs); });
show(forge() { yield group_by(trades, "book"); });
show(forge() { yield group_by(trades, forge(trade) { yield [1]; }); });
