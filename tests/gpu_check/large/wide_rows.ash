// Each sample yields a year of daily prices.
forge year() {
    local prices = zeros(252);
    local price = 100;
    each day in range(252) {
        price *= exp(0.0126 * random_normal());
        prices[day] = price;
    }
    yield prices;
}

local years = simulate(num(argv()[1]), 42, year);
