// One sample in 64 does nearly all of the work.
say exact(sum(parallel_map(100000, forge(i) {
    local x = i;
    each k in range(i % 64 == 63 ? 300000 : 1) { x = (x * 5 + 1) & 1023; }
    yield x;
})));
