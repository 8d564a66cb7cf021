// Thousands of small calls that read little of a large table.
local table = linspace(0, 1, 100000);
forge model() {
    local total = 0;
    each k in range(20) { total += table[random_int(len(table))] * exp(random_normal()); }
    yield total;
}
say exact(sum(map(range(5000), forge(seed) { yield monte_carlo_risk(200, 1, seed, model).mean; })));
