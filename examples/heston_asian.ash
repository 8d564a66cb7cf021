// An Asian option under Heston's random volatility, with all its sensitivities. The argument is the number of paths.
local paths = len(argv()) > 1 ? num(argv()[1]) : 100000;

local today = {"spot": 100, "rate": 0.03, "variance": 0.04, "reversion": 2, "long_run": 0.04,
               "vol_of_vol": 0.3, "correlation": -0.7};
local contract = {"kind": "call", "strike": 100, "years": 1, "fixings": 64};

forge asian_payoff(path) {
    local gain = mean(path) - contract.strike;
    yield max(contract.kind == "call" ? gain : -gain, 0);
}

forge discounted(payoff, market) {
    local dt = contract.years / contract.fixings;
    local spot = market.spot;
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

forge greeks_of(payoff) {
    yield sensitivities(paths, 42, today, forge(market) { yield discounted(payoff, market); });
}

local result = greeks_of(asian_payoff);
say "price: " + str(result.mean);
each key in today {
    say format("{:12} {:9.4f} +- {:.4f}", key, result.gradient[key], result.gradient_error[key]);
}
