forge spread_of(xs) {
    yield std(xs);
}
say spread_of([1, 3, 5]);
say spread_of([1, "3"]);
