// The first principal component of a Brownian motion, by power iteration.
//
// Multiplying a vector by the covariance matrix again and again turns it toward the direction of the largest
// variance. For this matrix the answer is also known in closed form.
local steps = 500;
local times = range(1, steps + 1);
local covariances = map(times, forge(s) {
    yield map(times, forge(t) { yield (s < t ? s : t) / steps; });
});

forge normalised(vector) {
    local length = sqrt(dot(vector, vector));
    yield map(vector, forge(x) { yield x / length; });
}

local direction = normalised(map(times, forge(t) { yield 1; }));
local variance = 0;
local rounds = 0;
during rounds < 100 {
    local image = matrix_mul(covariances, direction);
    variance = dot(direction, image);
    local residual = map(range(steps), forge(i) { yield image[i] - variance * direction[i]; });
    direction = normalised(image);
    rounds++;
    given sqrt(dot(residual, residual)) < 1e-12 * variance { stop; }
}

local total = sum(map(range(steps), forge(i) { yield covariances[i][i]; }));
say "largest variance: " + str(variance) + " after " + str(rounds) + " rounds";
say "share of the total: " + str(variance / total);
