// usage: _first_least(xs, sign)
// help: The first position of the least `sign * x`, or of a NaN.
// topic: Whole arrays
// arguments: 2
// results: number

forge _first_least(xs, sign) {
    local best = 0;
    each i in range(len(xs)) {
        given type(xs[i]) != "number" { _expect(xs[i], "number", "xs[" + str(i) + "]"); }
        given not is_nan(xs[best]) and not (sign * xs[i] >= sign * xs[best]) { best = i; }
    }
    yield best;
}
