// A GARCH(1,1) model of daily returns in percent, fitted by maximum likelihood.
// The prices in index.csv are made up, with mu 0.03, omega 0.02, alpha 0.08 and beta 0.9.
local options = parse_options({"file": replace(argv()[0], "garch.ash", "index.csv"), "column": "Close"});
local returns = 100 * diff(log(column(read_csv(options.file), options.column)));

forge misfit(p) {
    local squares = (returns - p.mu) ** 2;
    local variance = mean(squares);
    local variances = [];
    each square in squares {
        push(variances, variance);
        variance = p.omega + p.alpha * square + p.beta * variance;
    }
    yield sum(log(2 * pi * variances) + squares / variances) / 2;
}

local start = {"mu": mean(returns), "omega": 0.1 * covariance(returns), "alpha": 0.1, "beta": 0.8};
local best = minimize(misfit, start, {"low": {"omega": 1e-9, "alpha": 0, "beta": 0}, "high": {"alpha": 1, "beta": 1}});
say table([best.x]);
say format("log-likelihood {:.3f}, after {} calls", -best.value, best.calls);
