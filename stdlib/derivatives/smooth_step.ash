// usage: smooth_step(x, width)
// help: 0 below `-width / 2` and 1 above `width / 2`, with a smooth rise between: a step that can be differentiated.
// topic: Derivatives
// arguments: 2
// results: number, array

forge smooth_step(x, width) {
    given type(x) != "array" { _expect(x, "number", "x"); }
    _expect(width, "number", "width");
    given not (width > 0) { raise "width is " + exact(width) + ", not a number above 0"; }
    local share = min(max(x / width + 0.5, 0), 1);
    yield share * share * (3 - 2 * share);
}
