// usage: reverse(xs)
// help: A new array of the elements or rows, from the last to the first.
// topic: Whole arrays
// arguments: 1
// results: array

forge reverse(xs) {
    local quick = _reverse(xs);
    given quick != none { yield quick; }
    _expect(xs, "array", "xs");
    yield map(range(len(xs)), forge(i) { yield xs[len(xs) - 1 - i]; });
}
