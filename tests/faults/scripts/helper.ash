forge twice(x) { yield 2 * x; }
