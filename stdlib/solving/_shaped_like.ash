// usage: _shaped_like(start, x)
// help: The numbers of a flat array, as a new value like `start`.
// topic: Fitting and solving
// arguments: 2
// results: number, array, map

forge _shaped_like(start, x) {
    given type(start) == "number" { yield x[0]; }
    given type(start) == "array" { yield slice(x, 0, len(x)); }
    local shaped = {};
    each key in start { shaped[key] = x[len(shaped)]; }
    yield shaped;
}
