// A European call by Monte Carlo, checked against the formula of Black and Scholes.
// An argument sets the number of samples.
local samples = len(argv()) > 1 ? num(argv()[1]) : 1000000;

local spot = 100;
local strike = 105;
local rate = 0.03;
local vol = 0.2;
local years = 1;

forge discounted_payoff() {
    local price = spot * exp((rate - vol ** 2 / 2) * years + vol * sqrt(years) * random_normal());
    yield exp(-rate * years) * max(price - strike, 0);
}

forge black_scholes() {
    local d1 = (log(spot / strike) + (rate + vol ** 2 / 2) * years) / (vol * sqrt(years));
    local d2 = d1 - vol * sqrt(years);
    yield spot * normal_cdf(d1) - strike * exp(-rate * years) * normal_cdf(d2);
}

local result = monte_carlo_risk(samples, 0, 42, discounted_payoff);
say "price: " + str(result.mean) + " +/- " + str(result.mean_error);
say "Black-Scholes: " + str(black_scholes());
say "chance of ending in the money: " + str(result.probability);
given not (abs(result.mean - black_scholes()) < 4 * result.mean_error) { raise "the prices disagree"; }
