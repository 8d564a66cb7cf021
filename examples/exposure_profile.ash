// What a counterparty may come to owe on a currency swap that is paid down over ten years: the mean and the
// 97.5% quantile at the end of each month. The rate is lognormal, so the quantiles are also known exactly.
local options = parse_options({"paths": 65536, "level": 0.975, "vol": 0.12, "sampling": "sobol", "chart": "profile.svg"});
local times = range(1, 121) / 12;
local notionals = 100 * (1 - (times - 1 / 12) / 10);

forge exposure_at(path) {
    yield notionals * max(exp(options.vol * path - options.vol ** 2 / 2 * times) - 1, 0);
}

local result = estimate(options.paths, 42, forge() { yield exposure_at(brownian_path(times)); }, {
    "quantiles": [options.level], "sampling": options.sampling,
});
local potential = result.quantiles[0];
local known = exposure_at(normal_quantile(options.level) * sqrt(times));

say table(map([0, 11, 35, 59, 119], forge(k) {
    yield {
        "month": k + 1, "mean": format("{:.3f}", result.mean[k]), "quantile": format("{:.3f}", potential.value[k]),
        "from": format("{:.3f}", potential.low[k]), "to": format("{:.3f}", potential.high[k]), "exactly": format("{:.3f}", known[k]),
    };
}));
say format("the peak is {:.2f}, in month {}", max(potential.value), argmax(potential.value) + 1);
plot_line(options.chart, times, {"expected": result.mean, "potential": potential.value}, {
    "title": "Exposure", "x_label": "years", "y_label": "millions",
});
