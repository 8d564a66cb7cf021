// Resampling, with the numbers library inside the model.
local returns = map(range(1000), forge(i) { yield 0.0005 + 0.02 * sin(i * i) ** 3; });
say exact(quantile(column(simulate(50000, 1, forge() {
    local again = map(returns, forge(x) { yield returns[random_int(len(returns))]; });
    yield [mean(again) / std(again), quantile(again, 0.05)];
}), 0), [0.025, 0.975]));
