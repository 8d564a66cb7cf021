// Each function is written twice: the second has a switch, which never goes the other way.
forge valley(x) { yield sum(100 * (slice(x, 1, 12) - slice(x, 0, 11) ** 2) ** 2 + (1 - slice(x, 0, 11)) ** 2); }
local smooth = minimize(valley, zeros(12));
local switched = minimize(forge(x) { yield x[0] > 1e9 ? 0 : valley(x); }, zeros(12));
assert_equal([smooth.x, switched.x], [zeros(12) + 1, zeros(12) + 1], 1e-6);
assert(smooth.calls * 3 < switched.calls, str([smooth.calls, switched.calls]));

local times = linspace(0, 4, 40);
local seen = 2.5 * exp(-1.3 * times) + 0.5 + 0.01 * sin(9 * times);
forge misses(p) { yield p.size * exp(-p.decay * times) + p.floor - seen; }
local start = {"size": 1, "decay": 1, "floor": 0};
local fitted = fit(misses, start);
local by_differences = fit(forge(p) { yield p.size > 1e9 ? times : misses(p); }, start);
assert_equal([fitted.x, fitted.errors], [by_differences.x, by_differences.errors], 1e-6);
assert(fitted.calls * 2 < by_differences.calls, str([fitted.calls, by_differences.calls]));

// Where the derivative is not finite, differences take over.
assert_equal(minimize(forge(x) { yield x - 2 * sqrt(x); }, 0, {"low": 0}).x, 1, 1e-6);
say exact([smooth, fitted]);
