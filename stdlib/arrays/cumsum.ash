// usage: cumsum(xs)
// help: The running sums of the elements or rows, from the first on.
// topic: Whole arrays
// arguments: 1
// results: array

forge cumsum(xs) {
    local quick = _cumsum(xs);
    given quick != none { yield quick; }
    local totals = _as_numbers(xs);
    each i in range(1, len(totals)) { totals[i] = totals[i - 1] + totals[i]; }
    yield totals;
}
