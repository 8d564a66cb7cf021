say gradient(forge(p) { yield p.x ** 2 * p.ys[1]; }, {"x": 3, "ys": [5, 7], "unit": "m"});
say map([-2, -1, -0.5, 0, 1, 2], forge(x) { yield smooth_step(x, 2); });
say smooth_step([-1, 0.25], 1);
say sensitivities(100, 1, 2, forge(x) { yield x * x; });
say sensitivities(100, 1, [2], forge(x) { x[0] *= 3; yield x[0]; }, {"method": "bump"}).gradient;
