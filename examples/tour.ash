// A tour of Ash and Pyre: a little of the language, then three heavy calls.
// Afterwards, `ashvm --pyre-info` shows what Pyre has learned from them.

forge tabulate(count, f) {
    local items = [];
    during len(items) < count { push(items, f(len(items))); }
    yield items;
}

forge total(numbers) {
    yield reduce(numbers, forge(sum, x) { yield sum + x; }, 0);
}

forge report_placement() {
    local call = pyre_last();
    say "  " + str(floor(call.seconds * 10000) / 10) + " ms on " + call.target + ": " + call.reason;
}

say "Values, maps and errors";
local stock = {"coal": 3, "peat": 0};
each name in stock {
    given stock[name] == 0 { next; }
    say "  " + name + ": " + str(stock[name]);
}
attempt { say stock.wood; } handle (error) { say "  wood: " + error; }

// Each row holds the chances of moving from one state to every other. Squaring doubles the steps.
say "Matrices: a random walk over 1024 states";
local states = 1024;
local walk = tabulate(states, forge(from) {
    local weights = tabulate(states, forge(to) { yield 1 / (1 + abs(from - to)); });
    local sum = total(weights);
    yield map(weights, forge(weight) { yield weight / sum; });
});
each steps in [2, 4, 8, 16] {
    walk = matrix_mul(walk, walk);
    say "  chance of being back after " + str(steps) + " steps: " + exact(walk[0][0]);
}
say "  rows sum to 1: " + str(abs(total(walk[0]) - 1) < 1e-12);
report_placement();

say "Iteration: a million starting points";
local points = chaos_iterate(tabulate(1000000, forge(i) { yield i - 500000; }), 1000);
say "  the last one settles at " + exact(points[len(points) - 1]);
report_placement();

say "Risk: how often the product of two uniform numbers exceeds 0.75";
local risk = monte_carlo_risk(2 ** 29, 0.75, 42);
say "  " + str(risk.risky) + " of " + str(risk.iterations) + " samples";
say "  probability " + str(risk.probability) + " +/- " + str(risk.std_error);
report_placement();
