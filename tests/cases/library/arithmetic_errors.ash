forge show(f) {
    attempt { say f(); } handle (e) { say e; }
}

local long = range(100);
local spoilt = concat(long, ["a"]);
local loop = [1];
push(loop, loop);
show(forge() { yield [1, 2, 3] + [1, 2]; });
show(forge() { yield zeros(2, 3) * [1, 2]; });
show(forge() { yield zeros(40, 3) - zeros(3, 40); });
show(forge() { yield zeros(2, 2) + [zeros(2, 2), zeros(2, 2)]; });
show(forge() { yield [[1, 2], [3]] + [1, 2]; });
show(forge() { yield [[1, 2], 3] + [1, 2]; });
show(forge() { yield (long * 2 + 1) * range(99); });
show(forge() { yield "total: " + long; });
show(forge() { yield long * 2 + none; });
show(forge() { yield [[1, 2], [3, none]] / 2; });
show(forge() { yield exp(spoilt * 2) + 1; });
show(forge() { yield exp(long > 3); });
show(forge() { yield long & 1; });
show(forge() { yield long << 1; });
show(forge() { yield loop * 2; });
show(forge() { given long > 3 { yield 1; } });
show(forge() { yield where(yes, long * 2, 0); });
show(forge() { yield where(long, 1, 0); });
show(forge() { yield sum([yes, 1]); });
show(forge() { yield t_quantile(long / 90, 4); });
show(forge() { yield gamma_cdf(1, -2); });
show(forge() { yield binomial_cdf(1, 2.5, 0.5); });
show(forge() { yield beta_cdf(0.5, 1, "2"); });
show(forge() { yield round(1.5, 0.5); });
