forge work() {
    local pairs = [];
    each i in range(300) { push(pairs, {"name": "k" + str(i), "next": forge() { yield [i + 1]; }}); }
    yield pairs[299].next();
}
