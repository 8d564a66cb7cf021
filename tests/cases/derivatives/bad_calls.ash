forge tell(call) { attempt { say call(); } handle (e) { say e; } }
forge same(x) { yield x; }
local calls = 0;
forge counted(x) { calls++; yield x; }
local endless = [1];
push(endless, endless);
tell(forge() { yield sensitivities(0, 1, 1, same); });
tell(forge() { yield sensitivities(9, 1, 1, 2); });
tell(forge() { yield sensitivities(9, 1, 1, forge() { yield 1; }); });
tell(forge() { yield sensitivities(9, 1, "a", same); });
tell(forge() { yield sensitivities(9, 1, endless, same); });
tell(forge() { yield sensitivities(9, 1, zeros(65001), sum); });
tell(forge() { yield sensitivities(9, 1, 1, same, {"method": "bumps"}); });
tell(forge() { yield sensitivities(9, 1, 1, same, {"step": 0.1}); });
tell(forge() { yield sensitivities(9, 1, [1, 2], same); });
tell(forge() { yield sensitivities(9, 1, -1, sqrt); });
tell(forge() { yield sensitivities(9, 1, {"v": 0}, forge(p) { yield sqrt(p.v); }); });
tell(forge() { yield sensitivities(9, 1, 0, forge(p) { yield random_binomial(3, p); }, {"method": "bump"}); });
tell(forge() { yield sensitivities(9, 1, 1, counted); });
tell(forge() { yield sensitivities(9, 1, 1, forge(x) { given random() < 0.3 { say "rare"; } yield x; }); });
tell(forge() { yield sensitivities(9, 1, 1, forge(x) { given random() < 0.3 { raise "my own"; } yield x; }); });
tell(forge() { yield sensitivities(9, 1, {"i": 1, "x": 2}, forge(p) { yield [3, p.x][p.i]; }); });
tell(forge() { yield simulate(1, 1, forge() { yield sensitivities(9, 1, 1, same); }); });
tell(forge() { yield gradient(forge(x) { yield x * random(); }, 1); });
tell(forge() { yield gradient(forge(x) { yield x[2]; }, [1]); });
tell(forge() { yield gradient(floor, 1); });
tell(forge() { yield smooth_step(1, 0); });
tell(forge() { yield smooth_step("a", 1); });
