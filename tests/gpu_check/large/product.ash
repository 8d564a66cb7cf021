local n = num(argv()[1]);

forge random_matrix() {
    yield map(range(n), forge(row) { yield map(range(n), forge(place) { yield random() - 0.5; }); });
}

local a = random_matrix();
local b = random_matrix();
local c = matrix_mul(a, b);
