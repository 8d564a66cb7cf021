// One day's value at risk and expected shortfall of 50 correlated assets with fat-tailed returns.
// The argument is the number of scenarios.
local scenarios = len(argv()) > 1 ? num(argv()[1]) : 200000;
local assets = 50;
local freedom = 5;

local holdings = map(range(assets), forge(i) { yield 10000 + 400 * i; });
local volatility = map(range(assets), forge(i) { yield 0.01 + 0.0002 * i; });
local covariances = map(range(assets), forge(i) {
    yield map(range(assets), forge(j) {
        yield volatility[i] * volatility[j] * (0.3 + 0.7 * 0.8 ** abs(i - j));
    });
});
local factor = cholesky(covariances);

forge loss() {
    local shocks = [];
    each i in range(assets) {
        push(shocks, random_t(freedom) * sqrt((freedom - 2) / freedom));
    }
    // No asset can lose more than all of its value.
    local returns = map(matrix_mul(factor, shocks), forge(r) { yield max(r, -1); });
    yield -dot(holdings, returns);
}

local losses = simulate(scenarios, 42, loss);
say "value at risk, 99%: " + str(quantile(losses, 0.99));
say "expected shortfall, 99%: " + str(expected_shortfall(losses, 0.99));
say "standard deviation: " + str(std(losses));
say "by the covariances: " + str(sqrt(dot(holdings, matrix_mul(covariances, holdings))));
