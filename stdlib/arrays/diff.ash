// usage: diff(xs)
// help: Each element or row less the one before it, so there is one fewer.
// topic: Whole arrays
// arguments: 1
// results: array

forge diff(xs) {
    local quick = _diff(xs);
    given quick != none { yield quick; }
    local ys = _as_numbers(xs);
    yield map(range(len(ys) - 1), forge(i) { yield ys[i + 1] - ys[i]; });
}
