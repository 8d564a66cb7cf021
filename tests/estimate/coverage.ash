// How often each 95% interval holds the truth, over 1,000 seeds of models with known answers. The arguments are
// the samples and the level. Each line has the percentages for the mean, the quantile and the shortfall.
local samples = num(argv()[1]);
local level = num(argv()[2]);
local z = normal_quantile(level);
local lognormal = [exp(0.125), exp(0.5 * z), exp(0.125) * normal_cdf(0.5 - z) / (1 - level)];
local times = [0.2, 0.4, 0.6, 0.8];

// The sum of the path at these times has the variance 6.
forge of_path() { yield exp(0.5 * sum(brownian_path(times)) / sqrt(6)); }

// Gamma draws are by rejection, and the normal in another stream.
forge of_several() {
    local waiting = random_gamma(1);
    random_stream(3);
    yield exp(0.5 * (0.6 * normal_quantile(exp(-waiting)) + 0.8 * random_normal()));
}

local models = {
    "uniform": [forge() { yield random(); }, [0.5, level, (1 + level) / 2]],
    "exponential": [forge() { yield -log(random()); }, [1, -log(1 - level), 1 - log(1 - level)]],
    "path": [of_path, lognormal],
    "several": [of_several, lognormal]
};

each sampling in ["random", "sobol"] {
    each name in models {
        local truth = models[name][1];
        local hits = [0, 0, 0];
        each seed in range(1000) {
            local found = estimate(samples, seed, models[name][0], {"quantiles": [level], "sampling": sampling});
            local tail = found.quantiles[0];
            given abs(found.mean - truth[0]) <= 1.96 * found.mean_error { hits[0] += 1; }
            given tail.low <= truth[1] and truth[1] <= tail.high { hits[1] += 1; }
            given abs(tail.shortfall - truth[2]) <= 1.96 * tail.shortfall_error { hits[2] += 1; }
        }
        say format("{} {} {} {} {}", sampling, name, hits[0] / 10, hits[1] / 10, hits[2] / 10);
    }
}
