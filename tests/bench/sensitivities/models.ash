// Usage: models.ash NAME SAMPLES ROUNDS. Prints the seconds of the first call of `sensitivities`, the median seconds of
// later ones and of a valuation, and then the mean and the sum of the first input's derivatives, each with its error.
// Each payoff has a kink that is written as a branch, so the search for jumps runs in full.

forge asian(market, steps) {
    local dt = market.years / steps;
    local spot = market.spot;
    local total = 0;
    each step in range(steps) {
        spot *= exp((market.rate - market.vol ** 2 / 2) * dt + market.vol * sqrt(dt) * random_normal());
        total += spot;
    }
    given total / steps > market.strike { yield exp(-market.rate * market.years) * (total / steps - market.strike); }
    yield 0;
}

// That of examples/autocallable.ash.
forge autocallable(market) {
    local n = len(market.spots);
    local factor = cholesky(map(range(n), forge(i) {
        yield map(range(n), forge(j) { yield i == j ? 1 : market.correlation; });
    }));
    local drifts = (market.rate - market.vols ** 2 / 2) * 0.25;
    local swings = market.vols * 0.5;
    local levels = log(market.spots / 100);
    local shocks = zeros(n);
    local alive = 1;
    local paid = 0;
    local worst = 0;
    each date in range(1, 13) {
        local lowest = inf;
        each i in range(n) {
            shocks[i] = random_normal();
            local row = factor[i];
            local shock = 0;
            each j in range(i + 1) { shock += row[j] * shocks[j]; }
            levels[i] += drifts[i] + swings[i] * shock;
            lowest = min(lowest, levels[i]);
        }
        worst = exp(lowest);
        local called = alive * smooth_step(worst - 0.9, 0.04);
        paid += called * (1 + 0.03 * date) * exp(-market.rate * date * 0.25);
        alive -= called;
    }
    local loss = worst < 1 ? (1 - worst) * smooth_step(0.6 - worst, 0.04) : 0;
    yield 100 * (paid + alive * (1 - loss) * exp(-market.rate * 3));
}

// A call on the mean of 250 shares over 12 months, with one common factor.
forge basket(market) {
    local n = len(market.spots);
    local spots = slice(market.spots, 0, n);
    local total = 0;
    each month in range(12) {
        local common = 0.6 * random_normal();
        each i in range(n) {
            local vol = market.vols[i];
            spots[i] *= exp((0.03 - vol * vol / 2) / 12 + vol * sqrt(1 / 12) * (common + 0.8 * random_normal()));
            total += spots[i];
        }
    }
    local gain = total / (12 * n) - 100;
    yield gain > 0 ? exp(-0.03) * gain : 0;
}

local one_share = {"spot": 100, "strike": 100, "rate": 0.03, "vol": 0.2, "years": 1};
local cases = {
    "asian": [one_share, forge(market) { yield asian(market, 64); }],
    "long_path": [one_share, forge(market) { yield asian(market, 100000); }],
    "autocallable": [{"spots": linspace(98, 108, 20), "vols": linspace(0.15, 0.3, 20), "rate": 0.03, "correlation": 0.7},
                     autocallable],
    "basket": [{"spots": linspace(90, 110, 250), "vols": linspace(0.15, 0.35, 250)}, basket],
};
local inputs = cases[argv()[1]][0];
local model = cases[argv()[1]][1];
local samples = num(argv()[2]);

forge seconds_of(work) {
    local start = clock();
    work();
    yield clock() - start;
}

forge valued() { yield model(inputs); }

local began = clock();
local greeks = sensitivities(samples, 42, inputs, model);
local first = clock() - began;
assert(estimate(samples, 42, valued).mean == greeks.mean, "the two means differ");
local later = [];
local valuations = [];
each round in range(num(argv()[3])) {
    push(later, seconds_of(forge() { sensitivities(samples, 42, inputs, model); }));
    push(valuations, seconds_of(forge() { estimate(samples, 42, valued); }));
}
local key = keys(inputs)[0];
local total = forge(xs) { yield type(xs) == "array" ? sum(xs) : xs; };
say join(map([first, median(later), median(valuations), greeks.mean, greeks.mean_error, total(greeks.gradient[key]),
              total(greeks.gradient_error[key])], exact), " ");
