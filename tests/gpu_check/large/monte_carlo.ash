// At full size the samples' numbers pass 2^32.
local risk = monte_carlo_risk(num(argv()[1]), 0.25, 42);
