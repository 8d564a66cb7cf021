// An Asian call on 64 dates. Prints, for independent draws step by step, for those with a bridge, and for Sobol
// points with a bridge: the median seconds of a call, the mean price, the mean stated error, and the prices' spread.
local times = map(range(1, 65), forge(k) { yield k / 64; });
local rate = 0.05;
local vol = 0.2;

forge stepwise() {
    local w = 0;
    local total = 0;
    each t in times {
        w += 0.125 * random_normal();
        total += exp((rate - vol * vol / 2) * t + vol * w);
    }
    yield exp(-rate) * max(100 * total / 64 - 100, 0);
}

forge bridged() {
    local path = brownian_path(times);
    local total = 0;
    each k in range(64) { total += exp((rate - vol * vol / 2) * times[k] + vol * path[k]); }
    yield exp(-rate) * max(100 * total / 64 - 100, 0);
}

local ways = map([[stepwise, "random"], [bridged, "random"], [bridged, "sobol"]], forge(way) {
    yield {"model": way[0], "options": {"sampling": way[1]}, "seconds": [], "prices": [], "errors": []};
});
each seed in range(40) {
    each way in ways {
        local start = clock();
        local found = estimate(2 ** 18, seed, way.model, way.options);
        push(way.seconds, clock() - start);
        push(way.prices, found.mean);
        push(way.errors, found.mean_error);
    }
}
each way in ways { say exact([quantile(way.seconds, 0.5), mean(way.prices), mean(way.errors), std(way.prices)]); }
