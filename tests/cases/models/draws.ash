// Each distribution takes one place in the stream, and a stream can be replayed.
say simulate(2, 5, forge() {
    random(); random(); random(); random(); random();
    local sixth = random();
    random_stream(0);
    random_int(9); random_gamma(0.3); random_t(4); random_poisson(80); random_binomial(1000, 0.4);
    local again = random();
    random_stream(1);
    yield [sixth == again, random() != again];
});

// A model leaves the outer stream alone; a function that is no model draws from it, in order.
random_seed(3);
local expected = [random(), random()];
random_seed(3);
simulate(5, 1, random);
say exact(parallel_map(2, forge(i) { yield random(); })) == exact(expected);
