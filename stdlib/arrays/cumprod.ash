// usage: cumprod(xs)
// help: The running products of the elements or rows, from the first on.
// topic: Whole arrays
// arguments: 1
// results: array

forge cumprod(xs) {
    local quick = _cumprod(xs);
    given quick != none { yield quick; }
    local totals = _as_numbers(xs);
    each i in range(1, len(totals)) { totals[i] = totals[i - 1] * totals[i]; }
    yield totals;
}
