// Work that is large enough for several cores. It checks each result, and prints a digest of its bits.
forge draws(n) { yield map(range(n), forge(i) { yield random_normal(); }); }
forge matrix(rows, columns) { yield map(range(rows), forge(i) { yield draws(columns); }); }
forge largest(rows) { yield max(map(abs(rows), max)); }
forge digest(xs) { say exact(sum(sin(xs * 2 ** 60))); }

local xs = draws(200001);
digest(max(exp(xs * 0.2) - 1, 0) * (xs < 2) + tanh(xs) ** 3);
digest(gamma_quantile(normal_cdf(slice(xs, 0, 3000)), 2.5));

local rows = matrix(20011, 7);
local ys = matrix_mul(rows, range(7)) + draws(20011);
local coefficients = least_squares(rows, ys);
assert(max(abs(matrix_mul(ys - matrix_mul(rows, coefficients), rows))) < 1e-9);
digest(coefficients);
local covariances = covariance(rows);
assert_equal(covariances[2][5], covariance(column(rows, 2), column(rows, 5)));
digest(sum(covariances));

local wide = matrix(150, 70);
local graded = matrix(20, 20) * 10 ** -range(0, 200, 10);
each a in [covariance(wide), matrix_mul(wide, transpose(wide)), identity(50) + 1, matrix_mul(transpose(graded), graded)] {
    local parts = eigen(a);
    assert(min(diff(parts.values)) >= 0);
    local columns = transpose(parts.vectors);
    assert(largest(matrix_mul(parts.vectors, columns) - identity(len(a))) < 1e-13);
    assert(largest(matrix_mul(columns * parts.values, parts.vectors) - a) < 1e-13 * max(parts.values));
    digest(concat(parts.values, sum(parts.vectors)));
}
