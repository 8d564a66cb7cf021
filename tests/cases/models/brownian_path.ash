// Its covariance is the lesser of two times.
local times = [0, 0.5, 0.5, 1, 2.5, 3, 7];
local paths = simulate(4000, 1, forge() { yield brownian_path(times); });
local found = covariance(paths);
say max(map(range(49), forge(k) {
    local s = times[k % 7];
    local t = times[floor(k / 7)];
    yield abs(found[k % 7][floor(k / 7)] - min(s, t)) / (1 + sqrt(s * t));
})) < 0.05;
say [paths[9][0], paths[9][1] == paths[9][2]];

// The first draw is the end, and the second the middle.
forge from_draws() {
    local path = brownian_path([1, 2, 3, 4]);
    random_stream(0);
    local end = 2 * random_normal();
    yield [path[3] - end, path[1] - (end / 2 + random_normal())];
}
say simulate(2, 1, from_draws);

say [brownian_path([]), len(brownian_path([2]))];
each bad in [3, [1, "2"], [2, 1], [-1], [1, 1 / 0], [0 / 0]] {
    attempt { brownian_path(bad); } handle (error) { say error; }
}
