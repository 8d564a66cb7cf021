// A cheap model of four numbers, so that reducing them weighs as much as it can. Arguments: "estimate" or
// "risk", and the samples. Prints the seconds, the mean total, and for "estimate" what its tail gives.
forge year() {
    local market = random_normal();
    local motor = 50 * exp(0.1 * market + 0.1 * random_normal());
    local property = 30 * exp(0.2 * market + 0.3 * random_normal());
    local liability = 20 * exp(0.3 * market + 0.4 * random_normal());
    yield {"motor": motor, "property": property, "liability": liability, "total": motor + property + liability};
}

local samples = num(argv()[2]);
local start = clock();
given argv()[1] == "risk" {
    local risk = monte_carlo_risk(samples, 190, 42, forge() { yield year().total; });
    say exact([clock() - start, risk.mean]);
} otherwise {
    local found = estimate(samples, 42, year, {"quantiles": [0.99, 0.995], "tail_of": "total"});
    local seconds = clock() - start;
    local tail = found.quantiles[1];
    local shares = tail.tail_mean.motor + tail.tail_mean.property + tail.tail_mean.liability;
    say exact([seconds, found.mean.total, tail.value.total, tail.shortfall.total, shares]);
}
