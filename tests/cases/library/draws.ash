forge show(f) {
    attempt { say f(); } handle (e) { say e; }
}

forge many(draw) {
    yield map(range(4000), forge(i) { yield draw(); });
}

assert_equal(mean(many(random_exponential)), 1, 0.06);
assert_equal(mean(many(forge() { yield random_beta(2, 6); })), 0.25, 0.01);
local picks = many(forge() { yield random_choice([0, 1, 0, 3, 0]); });
assert_equal(histogram(picks, range(6)).counts / 4000, [0, 0.25, 0, 0.75, 0], 0.03);
say [min(picks), max(picks)];

local deck = [0, 1, 2];
local orders = group_by(many(forge() { yield shuffled(deck); }), str);
assert_equal(map(values(orders), len) / 4000, zeros(6) + 1 / 6, 0.025);
say [deck, shuffled([])];

random_seed(1);
say exact([random_exponential(), random_beta(0.5, 2), random_choice([1, 2, 3]), shuffled(range(6))]);
show(forge() { yield random_beta(0, 1); });
show(forge() { yield random_choice([1, -1]); });
show(forge() { yield random_choice([0, 0]); });
show(forge() { yield random_choice([]); });
