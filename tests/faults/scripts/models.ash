local loans = [{"chance": 0.02, "size": 100}, {"chance": 0.3, "size": 5}];

forge loss() {
    local total = 0;
    each loan in loans { given random() < loan.chance { total += loan.size; } }
    yield total;
}

forge work() {
    yield [monte_carlo_risk(3000, 42, 1, loss),
           simulate(3, 1, forge(i) { yield {"i": i, "path": [random(), random()]}; }),
           parallel_map([1, 2, 3], forge(x) { yield x * x; }),
           chaos_iterate([[0.1, 0.2]], 5, forge(s) { yield [s[1], s[0] + s[1]]; })];
}
