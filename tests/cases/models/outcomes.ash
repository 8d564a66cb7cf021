say exact(monte_carlo_risk(1, 5, 0, forge() { yield 2; }));
say exact(monte_carlo_risk(5, 0.5, 0, forge(i) { yield i % 2 == 0; }));
attempt { monte_carlo_risk(9000, 0, 0, forge(i) { yield i % 4000 == 3999 ? 0 / 0 : i; }); } handle (e) { say split(e, ") ")[1]; }
attempt { monte_carlo_risk(9, 0, 0, forge() { local loss = random(); }); } handle (e) { say split(e, ") ")[1]; }
each size in [0.0004, 1e-170, 1e160, 1e307] {
    local spread = monte_carlo_risk(99, size, 0, forge(i) { yield size * (1 + i % 3); });
    local same = monte_carlo_risk(252, 0, 0, forge() { yield size; });
    say [spread.std / size, spread.mean / size, spread.tail_mean / size, same.std, same.mean_error];
}
attempt { monte_carlo_risk(2, 0, 0, forge(i) { write("."); yield 1e-170 * i; }); } handle (e) { say e; }
local zeros_only = monte_carlo_risk(70, 1, 0, forge(i) { yield i == 33 ? -0 : 0; });
say exact([zeros_only.min, zeros_only.max]);

// A model's sum follows the same tree as `sum`.
local model = forge() { yield 1 / random(); };
say monte_carlo_risk(4099, 0, 3, model).mean == mean(simulate(4099, 3, model));
