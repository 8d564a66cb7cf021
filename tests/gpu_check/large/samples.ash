// Samples of uneven length: each one's own result, and then their tree sum.
local samples = num(argv()[1]);

forge claims() {
    local total = 0;
    each claim in range(random_poisson(3)) { total += exp(random_normal()) * sqrt(random_gamma(2)); }
    yield total / (1 + random());
}

local totals = simulate(samples, 42, claims);
local risk = monte_carlo_risk(samples, 10, 42, claims);
