// devices_test.cpp runs this on each kind of GPU, with PYRE_KERNELS=require.
local strikes = linspace(80, 130, 24);
local tenors = [0.5, 1, 2, 5, 10];
local rates = [0.02, 0.025, 0.027, 0.03, 0.031];
local cubic = {"method": "cubic"};

forge call_price(strike, vol) {
    local d = log(100 / strike) / vol + vol / 2;
    yield 100 * normal_cdf(d) - strike * normal_cdf(d - vol);
}

local vols = parallel_map(strikes, forge(strike) {
    local quote = call_price(strike, 0.25);
    yield find_root(forge(vol) { yield call_price(strike, vol) - quote; }, 0.01, 3);
});
assert_equal(vols, zeros(24) + 0.25, 1e-14);
say exact(sum(vols - 0.25));

local areas = parallel_map(4, forge(n) { yield integrate(forge(x) { yield x ** n * exp(-x); }, 0, inf); });
assert_equal(areas, [1, 1, 2, 6], 1e-10);
say exact(areas);

say exact(mean(simulate(40, 1, forge() {
    local curve = max(rates + 0.01 * random_beta(2, 3) - log1p(tenors) / 100, 0.02);
    yield [interpolate(tenors, curve, 3, cubic), mean(curve > 0.021), log_gamma(random())];
})));
