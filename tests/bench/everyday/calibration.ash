// An optimiser's pattern: a thousand calls of about 2 ms as ordinary calls, each with new parameters.
local strikes = linspace(60, 140, 40);
forge price(vol, strike) {
    local total = 0;
    each k in range(1, 800) { total += exp(-vol * vol * k * k / 2e4) * cos(k / 100 * log(100 / strike)) / (k * k / 1e4 + 0.25); }
    yield 100 - sqrt(100 * strike) / pi * total / 100;
}
say exact(sum(map(linspace(0.1, 0.4, 1000), forge(vol) {
    yield sum(parallel_map(strikes, forge(strike) { yield price(vol, strike) ** 2; }));
})));
