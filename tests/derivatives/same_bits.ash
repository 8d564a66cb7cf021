// A shared set-up, a branch, loops of uneven length, and checkpoints.
forge model(m) {
    local factor = cholesky([[1, m.rho, 0], [m.rho, 1, m.rho], [0, m.rho, 1]]);
    local levels = m.starts * 1;
    each step in range(3) {
        levels += matrix_mul(factor, [random_normal(), random_normal(), random_normal()]) * m.vol;
        during random() < 0.3 { levels[random_int(3)] *= m.drop; }
    }
    given min(levels) < 1 { yield 1 - min(levels); }
    yield 0;
}
local today = {"starts": [1, 1.2, 0.9], "rho": 0.4, "vol": 0.1, "drop": 0.9};
say exact(sensitivities(300, 7, today, model));
say exact(sensitivities(300, 7, today, model, {"sampling": "sobol"}));
say exact(sensitivities(9, 7, [0.5, 0.01], forge(p) {
    local x = 0;
    random_stream(3);
    each step in range(12000 + random_int(9)) { x = x * p[0] + x * x * p[1] + random(); }
    yield x;
}));
