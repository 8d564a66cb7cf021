// Each function is written twice: the second has a switch, which never goes the other way.
forge valley(x) { yield sum(100 * (slice(x, 1, 12) - slice(x, 0, 11) ** 2) ** 2 + (1 - slice(x, 0, 11)) ** 2); }
local smooth = minimize(valley, zeros(12));
local switched = minimize(forge(x) { yield x[0] > 1e9 ? 0 : valley(x); }, zeros(12));
assert_equal([smooth.x, switched.x], [zeros(12) + 1, zeros(12) + 1], 1e-6);
assert(smooth.calls * 3 < switched.calls, str([smooth.calls, switched.calls]));

local times = linspace(0, 4, 60);
forge curve(p) {
    local level = p[0] * exp(-p[1] * times);
    each k in range(2, 8) { level += p[k] * sin(k * times); }
    yield level;
}
local seen = curve([2.5, 1.3, 0.1, -0.2, 0.3, 0, 0.05, 0.2]) + 0.01 * cos(23 * times);
local start = [1, 1, 0, 0, 0, 0, 0, 0];
local fitted = fit(forge(p) { yield curve(p) - seen; }, start);
local by_differences = fit(forge(p) { yield p[0] > 1e9 ? times : curve(p) - seen; }, start);
assert(max(abs(fitted.x - by_differences.x)) < 1e-8 and max(abs(fitted.errors / by_differences.errors - 1)) < 1e-6);
assert(fitted.calls * 4 < by_differences.calls, str([fitted.calls, by_differences.calls]));

// Where the derivative is not finite, differences take over.
assert_equal(minimize(forge(x) { yield sum(x - 2 * sqrt(x)); }, zeros(7), {"low": 0}).x, zeros(7) + 1, 1e-6);
say exact([smooth, fitted]);
