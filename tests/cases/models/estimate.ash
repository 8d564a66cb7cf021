// Each part of an outcome is summarised by itself, and the result has its shape.
say estimate(5, 1, forge(i) { yield i; });
say estimate(1, 1, forge() { yield [2, [yes, no], {}, {"a": []}]; }).mean;

// The keys of later samples may come in another order.
forge lines(i) { yield i % 2 == 0 ? {"a": i, "b": [1, -i]} : {"b": [1, -i], "a": i}; }
local found = estimate(101, 1, lines, {"quantiles": [0.9, 0.25], "tail_of": ["b", 1], "histogram": [-50, 0, 1, 100]});
say keys(found);
each level in found.quantiles { say level; }
say found.histogram;

// Samples that tie at the quantile share its weight, so the shares add up.
forge tied(i) {
    local a = i % 2;
    yield [a, 1 - a + floor(i / 8), 1 + floor(i / 8)];
}
say estimate(10, 1, tied, {"quantiles": 0.5, "tail_of": 2}).quantiles[0].tail_mean;

// Beyond the samples, an interval has no end.
say estimate(10, 1, forge(i) { yield i; }, {"quantiles": [0.99]}).quantiles;

// It agrees with monte_carlo_risk.
local risk = monte_carlo_risk(3000, 1, 5, random_normal);
local same = estimate(3000, 5, random_normal);
say exact([risk.mean, risk.mean_error, risk.std]) == exact([same.mean, same.mean_error, same.std]);

// Each sample runs once, in order.
estimate(3, 1, forge(i) { say i; yield i; }, {"quantiles": [0.5]});

// Outer data, nested arrays of computed length, and a branch for the host.
local weights = [[1, 2], [3, 4], [5, 6]];
forge scaled(i) {
    given i == 700 { say "sample 700"; }
    yield {"same": weights, "scaled": map(range(20), forge(k) { yield [k * i, weights[k % 3][1]]; })};
}
local nested = estimate(1001, 1, scaled);
say [nested.mean.same, nested.mean.scaled[19], nested.max.scaled[4]];
