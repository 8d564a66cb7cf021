// Only the part of a message that is the same wherever the script lies.
forge tell(call) {
    attempt { call(); } handle (e) { say split(e, " (")[0] + ", line " + replace(split(e, ":")[2], ")", ":"); }
}
tell(forge() {
    chaos_iterate([1, 5], 3, forge(x) {
        yield x > 5 ? yes : x + 1;
    });
});
tell(forge() { chaos_iterate([[1, 2]], 3, forge(s) { push(s, 0); yield s; }); });
tell(forge() { chaos_iterate([[1, 2]], 3, forge(s) { yield [1, none]; }); });
tell(forge() { monte_carlo_risk(900, 0, 1, forge(i) { yield i < 700 ? i : "many"; }); });
