local sizes = [100, 5];

forge work() {
    yield parallel_map(2, forge(i) { yield sizes[i] * 2; });
}
