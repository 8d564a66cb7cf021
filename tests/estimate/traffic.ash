// Four numbers for each sample, and cheap enough for a simulated device. The arguments are the samples, and
// perhaps the sampling.
forge lines() {
    local u = random();
    local v = random();
    yield [u / v, u + v, u * v, u / v + u + v + u * v];
}
local sampling = len(argv()) > 2 ? argv()[2] : "random";
say exact(estimate(num(argv()[1]), 1, lines, {"quantiles": [0.99, 0.995], "tail_of": 3, "sampling": sampling}));
