local inf = 1 / 0;
local nan = 0 / 0;

say exact([pi, exp(1), log(2), log2(1024), log10(0.001), pow(2, 0.5), fma(0.1, 10, -1)]);
say [sin(pi / 6), cos(pi / 3), tan(pi / 4), asin(0.5), acos(0.5), atan(2), atan2(1, -1), sin(1e22)];
say [tanh(1), hypot(3e200, 4e200) / 1e200, erf(1), normal_cdf(-1), normal_quantile(0.001)];
say exact([ceil(-0.5), ceil(1.01), round(0.5), round(-1.5), round(0.49999999999999994), round(-0.2)]);
say exact([exp(-inf), exp(710), log(0), log(-1), sin(inf), sin(-0), asin(2), normal_quantile(1), hypot(nan, inf)]);

say exact([min(3), min(3, 1, 2), max(3, 1, 2), min([5, -inf]), max([5, 6]), min(0, -0), max(-0, 0)]);
say exact([min(1, nan, 0), max([nan, 1]), is_nan(nan), is_nan(inf)]);
say map([1, 100], log10);

// The same calls, once they are hot and with an argument that changes its type.
forge wave(x) { yield max(sin(x), 0) + exp(-x) * atan2(x, 2); }
local total = 0;
each i in range(2000) { total += wave(i / 100); }
say total;
each x in [1, "two", yes] {
  attempt { say wave(x); } handle (e) { say e; }
}

each misuse in [
  forge () { exp(); }, forge () { log(1, 2); }, forge () { atan2(1); }, forge () { pow(2, none); },
  forge () { fma(1, 2); }, forge () { is_nan("nan"); }, forge () { min(); }, forge () { max(1, "2"); },
  forge () { min([]); }, forge () { max([1, "2"]); }
] {
  attempt { misuse(); } handle (e) { say e; }
}

forge circle(pi) { yield 2 * pi; }
say circle(3);
