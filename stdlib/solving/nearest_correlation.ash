// usage: nearest_correlation(a)
// help: The nearest matrix to a symmetric one that has ones on its diagonal and that `cholesky` accepts.
// topic: Fitting and solving
// arguments: 1
// results: array

// The answer is what is left of a + diag(shifts) without its negative eigenvalues, for the shifts that give it a
// diagonal of ones. They minimise a convex function whose gradient is that diagonal less 1, which is descended with
// Barzilai and Borwein's steps.
forge nearest_correlation(a) {
    local parts = eigen(a);
    local n = len(a);
    local shifted = a * 1;
    local shifts = map(range(n), forge(i) { yield a[i][i]; });
    given min(shifts) == 1 and max(shifts) == 1 and parts.values[0] >= 0 { yield shifted; }

    local stride = 1;
    local move = none;
    local last_excess = none;
    local least_miss = inf;
    each round in range(5000) {
        local factor = transpose(parts.vectors) * sqrt(max(parts.values, 0));
        local excess = map(factor, forge(row) { yield dot(row, row) - 1; });
        local miss = max(abs(excess));
        given miss <= min(1e-13 * max(max(abs(parts.values)), 10), 1e-6) { yield with_unit_diagonal(factor); }
        least_miss = min(least_miss, miss);
        given move != none {
            local curvature = dot(move, excess - last_excess);
            // A stride of 1 always descends.
            stride = miss > 100 * least_miss ? 1 : curvature > 0 ? min(dot(move, move) / curvature, 1e6) : 2 * stride;
        }
        move = -stride * excess;
        last_excess = excess;
        shifts += move;
        each i in range(n) { shifted[i][i] = shifts[i]; }
        parts = eigen(shifted);
    }
    raise "it does not converge: the diagonal still misses 1 by " + str(least_miss) + "; are the elements far beyond 1?";
}

// The correlations are shrunk a little, so that no eigenvalue is below 0 even after rounding.
forge with_unit_diagonal(factor) {
    local units = map(factor, forge(row) { yield row / sqrt(dot(row, row)); });
    local matrix = matrix_mul(units, transpose(units)) * (1 - len(units) * 2 ** -44);
    each i in range(len(units)) { matrix[i][i] = 1; }
    yield matrix;
}
