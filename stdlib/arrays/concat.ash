// usage: concat(a, b)
// help: A new array of the elements or rows of `a`, and then those of `b`.
// topic: Whole arrays
// arguments: 2
// results: array

forge concat(a, b) {
    local quick = _concat(a, b);
    given quick != none { yield quick; }
    _expect(a, "array", "a");
    _expect(b, "array", "b");
    local both = slice(a, 0, len(a));
    each x in b { push(both, x); }
    yield both;
}
