// What each counterparty of some made-up interest rate swaps may come to owe, by quarter, in Ho and Lee's model.
local options = parse_options({
    "file": replace(argv()[0], "swap_exposure.ash", "swaps.csv"), "today": "2027-01-29", "rate": 0.03, "vol": 0.008,
    "paths": 20000, "level": 0.975, "chart": "exposure.svg",
});
local swaps = read_csv(options.file);
local signs = {"pay": 1, "receive": -1};
local years = max(year_fraction(options.today, column(swaps, "Maturity"), "30/360"));
local dates = add_months(options.today, 3 * range(ceil(4 * years) + 1));
local times = year_fraction(options.today, dates, "act/365");
local accruals = diff(concat([0], year_fraction(options.today, dates, "30/360")));

// Netted, on each date: the notional that still floats, and the fixed coupons and notionals that stand against it.
forge book_of(trades) {
    local book = {"floating": 0, "fixed": 0};
    each trade in trades {
        local notional = signs[lower(trade.Side)] * trade.Notional;
        local runs = dates < trade.Maturity;
        local ran = concat([no], slice(runs, 0, len(runs) - 1));
        book.floating += notional * runs;
        book.fixed += notional * ran * (trade["Fixed rate"] * accruals + ~runs);
    }
    yield book;
}

// On date k, if the short rate has moved by `shift`.
forge value_of(book, k, shift) {
    local waits = slice(times, k + 1, len(times)) - times[k];
    local bonds = exp(-waits * (options.rate + shift + options.vol ** 2 * times[k] * (times[k] + waits) / 2));
    yield book.floating[k] - dot(slice(book.fixed, k + 1, len(times)), bonds);
}

local groups = group_by(swaps, "Counterparty");
local exposures = {};
local total = 0;
each name in groups {
    local book = book_of(groups[name]);
    // One seed, so that all counterparties see the same rates.
    exposures[name] = simulate(options.paths, 42, forge() {
        local shifts = cumsum(map(diff(concat([0], times)), forge(dt) { yield options.vol * sqrt(dt) * random_normal(); }));
        yield map(range(len(dates)), forge(k) { yield max(value_of(book, k, shifts[k]), 0); });
    });
    total += exposures[name];
}

say table(map(keys(groups), forge(name) {
    local potential = quantile(exposures[name], options.level);
    yield {
        "counterparty": name, "swaps": len(groups[name]), "mean exposure": format("{:,.0f}", mean(mean(exposures[name]))),
        "peak": format("{:,.0f}", max(potential)), "on": dates[argmax(potential)],
    };
}));
plot_line(options.chart, dates, {"expected": mean(total) / 1e6}, {
    "band": quantile(total / 1e6, [1 - options.level, options.level]), "title": "Exposure to all counterparties", "y_label": "millions",
});
