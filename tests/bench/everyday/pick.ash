// One of two long arrays is chosen at every step.
say exact(monte_carlo_risk(2000, 1, 1, forge() {
    local bids = zeros(4000);
    local asks = zeros(4000);
    local total = 0;
    each k in range(4000) { bids[k] = random(); asks[k] = random(); }
    each k in range(4000) { local side = random() < 0.5 ? bids : asks; total += side[k]; }
    yield total;
}).mean);
