// An American put by Longstaff and Schwartz's regression. With 50 dates to exercise on, its value is 4.478.
local put = parse_options({"paths": 100000, "spot": 36, "strike": 40, "vol": 0.2, "rate": 0.06, "years": 1, "dates": 50});
local dt = put.years / put.dates;
local discount = exp(-put.rate * dt);

local prices = transpose(simulate(put.paths, 42, forge() {
    local shocks = map(range(put.dates), forge(k) { yield random_normal(); });
    yield put.spot * exp(cumsum((put.rate - put.vol ** 2 / 2) * dt + put.vol * sqrt(dt) * shocks));
}));

// Backwards through the dates, exercise where that pays more than the regression expects of waiting.
local cash = max(put.strike - pop(prices), 0) * discount;
each price in reverse(prices) {
    local pays = price < put.strike;
    local x = select(price, pays) / put.strike;
    local c = least_squares(transpose([x ** 0, x, x ** 2, x ** 2 * x]), select(cash, pays));
    local y = price / put.strike;
    local waiting = c[0] + y * (c[1] + y * (c[2] + y * c[3]));
    cash = where(pays & (put.strike - price > waiting), put.strike - price, cash) * discount;
}
say format("price {:.3f}, give or take {:.3f}", mean(cash), std(cash) / sqrt(put.paths));
