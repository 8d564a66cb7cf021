// usage: correlation(xs, ys), or correlation(rows)
// help: Pearson's correlation of two arrays, or the matrix of those between the columns of rows.
// topic: Sums and moments
// arguments: 1 to 2
// results: number, array

forge correlation(xs, ys) {
    yield ys == none ? of_columns(xs) : of_pair(xs, ys);
}

forge of_pair(xs, ys) {
    local joint = covariance(xs, ys);
    local first = covariance(xs);
    local second = covariance(ys);
    given is_moderate(first) and is_moderate(second) { yield within_one(joint / sqrt(first * second)); }
    local spreads = [std(xs), std(ys)];
    given spreads[0] == 0 { raise "xs is " + exact(xs[0]) + " throughout, so it has no correlation"; }
    given spreads[1] == 0 { raise "ys is " + exact(ys[0]) + " throughout, so it has no correlation"; }
    yield within_one(covariance(xs / spreads[0], ys / spreads[1]));
}

forge of_columns(rows) {
    local matrix = covariance(rows);
    given type(matrix) == "number" { raise "with one argument, it must be an array of rows"; }
    local variances = diagonal_of(matrix);
    given not is_moderate(min(variances)) or not is_moderate(max(variances)) {
        local spreads = std(rows);
        each j in range(len(spreads)) {
            given spreads[j] == 0 {
                raise "column " + str(j) + " is " + exact(rows[0][j]) + " throughout, so it has no correlation";
            }
        }
        matrix = covariance(rows / spreads);
        variances = diagonal_of(matrix);
    }
    yield map(range(len(matrix)), forge(i) { yield within_one(matrix[i] / sqrt(variances * variances[i])); });
}

forge diagonal_of(matrix) {
    yield map(range(len(matrix)), forge(i) { yield matrix[i][i]; });
}

// The product of two such variances is in range.
forge is_moderate(variance) {
    yield variance > 1e-150 and variance < 1e150;
}

forge within_one(r) {
    yield max(min(r, 1), -1);
}
