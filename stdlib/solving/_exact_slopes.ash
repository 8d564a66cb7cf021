// usage: _exact_slopes(f, space, x, count)
// help: For each parameter the derivative of `f`, which yields a number or `count` of them. None where differences
//   must serve.
// topic: Fitting and solving
// arguments: 4
// results: array, none

// For a few parameters differences cost no more than a kernel's start, and let the search itself run inside a kernel.
forge _exact_slopes(f, space, x, count) {
    given len(x) <= 6 { yield none; }
    given space.takes_differences or space.calls >= space.most_calls { yield none; }
    local slopes = _slopes(f, _shaped_like(space.start, x), count);
    space.takes_differences = slopes == no;
    given type(slopes) != "array" { yield none; }
    space.calls++;
    yield map(range(len(x)), forge(i) { yield space.low[i] < space.high[i] ? slopes[i] : slopes[i] * 0; });
}
