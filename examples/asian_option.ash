// A call on the average of 252 daily prices. It has no exact formula, but Curran's approximation comes close.
// An argument sets the number of samples.
local samples = len(argv()) > 1 ? num(argv()[1]) : 20000;

local spot = 100;
local strike = 100;
local rate = 0.03;
local vol = 0.2;
local days = 252;
local dt = 1 / days;
local drift = (rate - vol ** 2 / 2) * dt;

forge discounted_payoff() {
    local price = spot;
    local total = 0;
    each day in range(days) {
        price *= exp(drift + vol * sqrt(dt) * random_normal());
        total += price;
    }
    yield exp(-rate) * max(total / days - strike, 0);
}

// It conditions on the geometric average, whose logarithm is normal.
forge curran() {
    local middle = log(spot) + drift * (days + 1) / 2;
    local spread = vol * sqrt(dt * (days + 1) * (2 * days + 1) / (6 * days));
    local tilt = forge(day) { yield vol ** 2 * dt * (day - day * (day - 1) / (2 * days)) / spread; };
    local forward = forge(day) { yield spot * exp(rate * day * dt); };
    local dates = range(1, days + 1);
    local at_strike = (log(strike) - middle) / spread;
    local level = 2 * strike - mean(map(dates, forge(day) {
        yield forward(day) * exp(tilt(day) * at_strike - tilt(day) ** 2 / 2);
    }));
    local d = (middle - log(level)) / spread;
    local gain = mean(map(dates, forge(day) { yield forward(day) * normal_cdf(d + tilt(day)); }));
    yield exp(-rate) * (gain - strike * normal_cdf(d));
}

local result = monte_carlo_risk(samples, 0, 42, discounted_payoff);
say "price: " + str(result.mean) + " +/- " + str(result.mean_error);
say "Curran's approximation: " + str(curran());
given not (abs(result.mean - curran()) < 4 * result.mean_error + 0.001) { raise "the prices disagree"; }
