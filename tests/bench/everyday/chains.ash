// 64 Metropolis chains of 5,000 draws for a logistic regression.
local data = map(range(500), forge(i) {
    local x = 1.5 * sin(i * i);
    local y = 1.5 * cos(7 * i);
    yield [x, y, i * 0.618 % 1 < 1 / (1 + exp(y - x - 0.5)) ? 1 : 0];
});
forge log_density(b) {
    local total = -dot(b, b) / 50;
    each d in data { local e = b[0] + b[1] * d[0] + b[2] * d[1]; total += d[2] * e - log(1 + exp(e)); }
    yield total;
}
forge chain() {
    local b = zeros(3);
    local level = log_density(b);
    local draws = [];
    each step in range(5000) {
        local proposal = map(b, forge(x) { yield x + 0.15 * random_normal(); });
        local proposed = log_density(proposal);
        given log(random()) < proposed - level { b = proposal; level = proposed; }
        push(draws, b);
    }
    yield draws;
}
say exact(mean(map(simulate(64, 1, chain), forge(draws) { yield mean(slice(draws, 1000, 5000)); })));
