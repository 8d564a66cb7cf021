say exact(monte_carlo_risk(1, 5, 0, forge() { yield 2; }));
say exact(monte_carlo_risk(5, 0.5, 0, forge(i) { yield i % 2 == 0; }));
say exact(monte_carlo_risk(3, 0, 0, forge(i) { yield i == 1 ? 0 / 0 : i; }));
local zeros_only = monte_carlo_risk(70, 1, 0, forge(i) { yield i == 33 ? -0 : 0; });
say exact([zeros_only.min, zeros_only.max]);

// A model's sum follows the same tree as `sum`.
local model = forge() { yield 1 / random(); };
say monte_carlo_risk(4099, 0, 3, model).mean == mean(simulate(4099, 3, model));
