// Two long arrays change places at every step.
say exact(monte_carlo_risk(4000, 1, 1, forge() {
    local a = zeros(4000);
    local b = zeros(4000);
    each k in range(4000) { a[k] = random(); local old = a; a = b; b = old; }
    yield sum(a);
}).mean);
