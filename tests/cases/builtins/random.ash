say exact([random(), random(), random()]);
random_seed(7);
local u = random();
say exact(u);
random_seed(7);
say random_normal() == normal_quantile(u);

// Whatever a draw needs, the next one is the second.
random_seed(7);
random();
local second = random();
each draw in [
  random_normal, forge () { yield random_int(6); }, forge () { yield random_gamma(0.5); },
  forge () { yield random_t(4); }, forge () { yield random_poisson(3); }, forge () { yield random_poisson(500); },
  forge () { yield random_binomial(20, 0.9); }, forge () { yield random_binomial(1000000, 0.25); }
] {
  random_seed(7);
  say [draw(), random() == second];
}
say [random_int(1), random_poisson(0), random_binomial(0, 0.5), random_binomial(9, 0), random_binomial(9, 1)];

random_seed(7);
each misuse in [
  forge () { random(1); }, forge () { random_normal(0, 1); }, forge () { random_seed(-1); },
  forge () { random_stream(1); }, forge () { random_stream(2 ** 20); }, forge () { random_int(0); },
  forge () { random_int(2.5); }, forge () { random_gamma(0); }, forge () { random_t(1 / 0); },
  forge () { random_t("4"); }, forge () { random_poisson(0 / 0); }, forge () { random_binomial(10); },
  forge () { random_binomial(-1, 0.5); }, forge () { random_binomial(10, yes); }
] {
  attempt { misuse(); } handle (e) { say e; }
}
say random() == u;
