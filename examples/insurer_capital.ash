// An insurer's capital at 99.5%, and each line's share of it. The lines' claims, in millions, have gamma and beta
// distributions, and a t-copula makes their bad years come together.
local options = parse_options({"years": 200000, "level": 0.995, "freedom": 5, "sampling": "random", "chart": ""});
local factor = cholesky([[1, 0.3, 0.4], [0.3, 1, 0.25], [0.4, 0.25, 1]]);

// What a reinsurer pays of a claim.
forge layer(claim, retention, limit) { yield min(max(claim - retention, 0), limit); }

forge year() {
    local normals = matrix_mul(factor, [random_normal(), random_normal(), random_normal()]);
    local stretch = sqrt(options.freedom / (2 * random_gamma(options.freedom / 2)));
    local ranks = map(normals, forge(z) { yield t_cdf(z * stretch, options.freedom); });

    local motor = 2 * gamma_quantile(ranks[0], 40);
    local storms = 15 * gamma_quantile(ranks[1], 3);
    local property = storms - layer(storms, 80, 50);
    local liability = 0.7 * 200 * beta_quantile(ranks[2], 2, 10); // a quota share takes 30%
    yield {"motor": motor, "property": property, "liability": liability, "total": motor + property + liability};
}

local wanted = {"quantiles": [options.level], "tail_of": "total", "sampling": options.sampling};
given options.chart != "" { wanted.histogram = linspace(0, 320, 161); }
local result = estimate(options.years, 42, year, wanted);
local tail = result.quantiles[0];

// The capital is what a bad year costs beyond the mean. Each line bears it as it adds to such years.
local capital = tail.value.total - result.mean.total;
say table(map(keys(result.mean), forge(line) {
    local share = (tail.tail_mean[line] - result.mean[line]) / (tail.shortfall.total - result.mean.total);
    yield {
        "line": line, "mean": format("{:.2f}", result.mean[line]),
        "capital alone": format("{:.2f}", tail.value[line] - result.mean[line]),
        "its share": format("{:.2f}", share * capital),
    };
}));
say format("capital {:.2f}, with 95% from {:.2f} to {:.2f}", capital, tail.low.total - result.mean.total, tail.high.total - result.mean.total);
given options.chart != "" {
    plot_histogram(options.chart, result.histogram, {"x_label": "millions", "marks": {"value at risk": tail.value.total}});
}
