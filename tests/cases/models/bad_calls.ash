forge tell(call) { attempt { say call(); } handle (e) { say e; } }
forge same(x) { yield x; }
tell(forge() { yield parallel_map("ab", same); });
tell(forge() { yield parallel_map(1.5, same); });
tell(forge() { yield parallel_map([1], 2); });
tell(forge() { yield parallel_map(2 ** 40, same); });
tell(forge() { yield parallel_map(2, forge(a, b) {}); });
tell(forge() { yield simulate(2, same); });
tell(forge() { yield simulate(2, -1, same); });
tell(forge() { yield monte_carlo_risk(0, 1, 1, same); });
tell(forge() { yield monte_carlo_risk(1, 1, 1, same, 1); });
tell(forge() { yield chaos_iterate([1, [2]], 1, same); });
tell(forge() { yield chaos_iterate([[1], 2], 1, same); });
tell(forge() { yield chaos_iterate([[1], [2, 3]], 1, same); });
tell(forge() { yield chaos_iterate([[1], [none]], 1, same); });
tell(forge() { yield simulate(2, 1, forge() { yield simulate(1, 1, random); }); });
tell(forge() { yield simulate(2, 1, forge() { random_seed(1); }); });
