// Math functions: option prices are turned back into volatilities by bisection.
local scale = num(argv()[1]);

// The logistic curve stands in for the normal distribution, which Lua lacks.
forge cumulative(x) { yield 1 / (1 + exp(-1.702 * x)); }

forge price(strike, years, volatility) {
    local spread = volatility * sqrt(years);
    local d = (log(100 / strike) + 0.03 * years) / spread + spread / 2;
    yield 100 * cumulative(d) - strike * exp(-0.03 * years) * cumulative(d - spread);
}

forge implied(quote, strike, years) {
    local low = 0.01;
    local high = 2;
    during high - low > 0.000001 {
        local middle = (low + high) / 2;
        given price(strike, years, middle) < quote { low = middle; } otherwise { high = middle; }
    }
    yield low;
}

local total = 0;
each i in range(40000 * scale) {
    local strike = 90 + i % 21;
    local years = 0.5 + (i % 8) / 4;
    local volatility = 0.3 + 0.1 * sin(i / 100) + 0.05 * (strike / 100) ** 1.5;
    total += implied(price(strike, years, volatility), strike, years);
}
say floor(total);
