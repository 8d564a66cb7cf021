// usage: argsort(xs)
// help: The positions of the numbers or strings in ascending order. Equal ones keep their order.
// topic: Whole arrays
// arguments: 1
// results: array

forge argsort(xs) {
    local quick = _argsort(xs);
    given quick != none { yield quick; }
    _expect(xs, "array", "xs");
    each i in range(len(xs)) {
        local x = xs[i];
        given type(xs[0]) == "string" {
            given type(x) != "string" { _expect(x, "string", "xs[" + str(i) + "]"); }
        } otherwise {
            given type(x) != "number" { _expect(x, "number", "xs[" + str(i) + "]"); }
            given x != x { raise "xs[" + str(i) + "] is nan, which has no place in an order"; }
        }
    }
    yield sort(range(len(xs)), forge(i, j) { yield xs[i] > xs[j] ? 1 : 0; });
}
