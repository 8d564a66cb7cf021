// usage: std(xs)
// help: The standard deviation, dividing by n - 1. Given rows, an array with each column's.
// topic: Sums and moments
// arguments: 1
// results: number, array

forge std(xs) {
    yield _by_column(xs, deviation);
}

// Sums lose a spread that is tiny beside the mean, and squares leave the range of doubles long before the
// numbers do. Such samples are shifted and scaled first, as in conditioning.h. Others keep their bits.
forge deviation(xs) {
    local spread = _spread(xs);
    local divisor = len(xs) - 1;
    given divisor == 0 { yield 0; }
    local is_level = is_nearly_constant(xs);
    given not is_level and spread >= 2 ** -900 and spread < 1 / 0 { yield sqrt(spread / divisor); }

    local origin = is_level ? xs[0] : 0;
    local largest = max(max(xs) - origin, origin - min(xs));
    given largest == 0 { yield 0; }
    given not (largest < 1 / 0) { yield sqrt(spread / divisor); } // a sample is infinite or NaN
    local unit = power_of_two_below(largest);
    yield sqrt(_spread(xs, origin, unit) / divisor) * unit;
}

// Whether the samples agree in so many leading bits that the rounding of their sums would show.
forge is_nearly_constant(xs) {
    local first = xs[0];
    local tolerance = abs(first) * 2 ** -36;
    each x in xs {
        given not (abs(x - first) <= tolerance) { yield no; }
    }
    yield yes;
}

// The largest that is not above x. Dividing by it rounds nothing.
forge power_of_two_below(x) {
    local power = 1;
    during power * 2 <= x { power *= 2; }
    during power > x { power /= 2; }
    yield power;
}
