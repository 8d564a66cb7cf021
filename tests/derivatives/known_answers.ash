// Each estimate lies within four of its own errors of the truth.
forge near(found, truth) {
    each key in truth {
        local gap = abs(found.gradient[key] - truth[key]);
        assert(gap <= 4 * found.gradient_error[key] + 1e-12, key + ": " + str(found) + " is not " + str(truth[key]));
    }
}

local today = {"spot": 100, "strike": 105, "rate": 0.03, "vol": 0.2, "years": 1.5, "name": "passed along"};
forge final_price(m) { yield m.spot * exp((m.rate - m.vol ** 2 / 2) * m.years + m.vol * sqrt(m.years) * random_normal()); }
forge call(m) {
    local s = final_price(m);
    given s > m.strike { yield exp(-m.rate * m.years) * (s - m.strike); }
    yield 0;
}

local swing = 0.2 * sqrt(1.5);
local d1 = (log(100 / 105) + 0.03 * 1.5) / swing + swing / 2;
local d2 = d1 - swing;
local discount = exp(-0.03 * 1.5);
local greeks = {
    "spot": normal_cdf(d1), "strike": -discount * normal_cdf(d2), "vol": 100 * normal_pdf(d1) * sqrt(1.5),
    "rate": 105 * 1.5 * discount * normal_cdf(d2),
    "years": 100 * normal_pdf(d1) * 0.2 / (2 * sqrt(1.5)) + 0.03 * 105 * discount * normal_cdf(d2),
};
local plain = sensitivities(200000, 1, today, call);
near(plain, greeks);
assert(plain.gradient_error.spot < 0.002 and plain.gradient.name == none);
near(sensitivities(50000, 1, today, call, {"method": "bump"}), greeks);

// The mean and the errors are those of `estimate`.
local valued = estimate(200000, 1, forge() {
    local s = final_price(today);
    yield s > 105 ? [discount * (s - 105), discount * s / 100] : [0, 0];
});
assert_equal([plain.samples, plain.mean, plain.mean_error], [200000, valued.mean[0], valued.mean_error[0]]);
assert_equal([plain.gradient.spot, plain.gradient_error.spot], [valued.mean[1], valued.mean_error[1]], 1e-12);

local sobol = sensitivities(32768, 1, today, call, {"sampling": "sobol"});
near(sobol, greeks);
assert(sobol.gradient_error.spot < plain.gradient_error.spot / 3);

// A digital, by both ways that its error offers.
local digital_delta = {"spot": normal_pdf(d2) / (100 * swing)};
near(sensitivities(200000, 2, today, forge(m) { yield smooth_step(final_price(m) - m.strike, 2); }), digital_delta);
local bumped = sensitivities(100000, 2, today, forge(m) { yield final_price(m) > m.strike; }, {"method": "bump"});
near(bumped, digital_delta);
assert(bumped.gradient_error.spot < 0.03 * bumped.gradient.spot);
near(sensitivities(100000, 2, {"p": 0.001}, forge(m) { yield random() < m.p; }, {"method": "bump"}), {"p": 1});

// Draws whose shape is an input.
near(sensitivities(3000, 3, {"k": 0.6, "a": 2, "b": 3, "df": 9}, forge(m) {
    yield random_gamma(m.k) ** 2 + random_beta(m.a, m.b) + random_t(m.df) ** 2;
}), {"k": 2.2, "a": 3 / 25, "b": -2 / 25, "df": -2 / 49});

// The variance of a weighted sum has the derivative w[i] * w[j] in each entry of the covariances. A large matrix takes
// the other way through the set-up.
each n in [3, 12] {
    local weights = linspace(1, 2, n);
    local covariances = map(range(n), forge(i) { yield map(range(n), forge(j) { yield i == j ? 1 : 0.3; }); });
    local found = sensitivities(20000, 4, {"covariances": covariances, "scale": 1}, forge(m) {
        local factor = cholesky(m.covariances);
        yield m.scale * dot(weights, matrix_mul(factor, map(weights, forge(w) { yield random_normal(); }))) ** 2;
    });
    local scores = (found.gradient.covariances - map(weights, forge(w) { yield w * weights; })) / found.gradient_error.covariances;
    assert(max(map(abs(scores), max)) < 5 and mean(mean(scores ** 2)) > 0.05, str(scores));
    assert_equal([found.gradient.scale, found.gradient_error.scale], [found.mean, found.mean_error], 1e-12);
}
say "done";
