// An Asian option under Heston's random volatility, with its delta. The argument is the number of paths.
local paths = len(argv()) > 1 ? num(argv()[1]) : 100000;

local market = {"spot": 100, "rate": 0.03, "variance": 0.04, "reversion": 2, "long_run": 0.04,
                "vol_of_vol": 0.3, "correlation": -0.7};
local contract = {"kind": "call", "strike": 100, "years": 1, "fixings": 64};

forge asian_payoff(path) {
    local gain = mean(path) - contract.strike;
    yield max(contract.kind == "call" ? gain : -gain, 0);
}

forge discounted(payoff, spot) {
    local dt = contract.years / contract.fixings;
    local variance = market.variance;
    local path = [];
    each fixing in range(contract.fixings) {
        local z = random_normal();
        local w = market.correlation * z + sqrt(1 - market.correlation ** 2) * random_normal();
        local v = max(variance, 0);
        spot *= exp((market.rate - v / 2) * dt + sqrt(v * dt) * z);
        variance += market.reversion * (market.long_run - v) * dt + market.vol_of_vol * sqrt(v * dt) * w;
        push(path, spot);
    }
    yield exp(-market.rate * contract.years) * payoff(path);
}

// Both valuations use the same draws, so that their difference has little noise.
forge price_and_delta(payoff) {
    local results = simulate(paths, 42, forge() {
        random_stream(0);
        local up = discounted(payoff, market.spot + 0.5);
        random_stream(0);
        local down = discounted(payoff, market.spot - 0.5);
        yield [(up + down) / 2, up - down];
    });
    yield mean(results);
}

local result = price_and_delta(asian_payoff);
say "price: " + str(result[0]);
say "delta: " + str(result[1]);
