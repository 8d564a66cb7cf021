// usage: argmin(xs)
// help: The first position of the smallest number, or of a NaN. Given rows, an array with each column's.
// topic: Whole arrays
// arguments: 1
// results: number, array

forge argmin(xs) {
    yield _by_column(xs, position);
}

forge position(xs) {
    local quick = _argmin(xs);
    yield quick != none ? quick : _first_least(xs, 1);
}
