// Branches that print, raise or recurse, and are never taken.
forge factorial(n) { yield n < 2 ? 1 : n * factorial(n - 1); }
say exact(monte_carlo_risk(200000, 1, 1, forge() {
    local price = 100;
    each day in range(252) { price *= exp(0.01 * random_normal()); }
    given price < 0 { say "a negative price"; }
    given price < -1 { raise format("a price of {}", price); }
    yield price < -2 ? factorial(3) : price;
}).mean);
