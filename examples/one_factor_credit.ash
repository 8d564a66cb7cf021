// Losses on 1,000 loans whose borrowers all depend on one economy. The argument is the number of scenarios.
local scenarios = len(argv()) > 1 ? num(argv()[1]) : 20000;

local correlation = {"A": 0.24, "BBB": 0.2, "BB": 0.16, "B": 0.12};
local default_rate = {"A": 0.001, "BBB": 0.004, "BB": 0.015, "B": 0.06};
local ratings = keys(correlation);
local loans = map(range(1000), forge(i) {
    local rating = ratings[i % 4];
    yield {"name": "loan " + str(i), "rating": rating, "default_rate": default_rate[rating] * (0.5 + i % 11 / 10),
           "exposure": 100 + i * 37 % 900, "recovery": 0.3 + i % 3 / 10};
});

forge loss() {
    local economy = random_normal();
    local total = 0;
    each loan in loans {
        local rho = correlation[loan.rating];
        local assets = sqrt(rho) * economy + sqrt(1 - rho) * random_normal();
        given assets < normal_quantile(loan.default_rate) {
            total += loan.exposure * (1 - loan.recovery);
        }
    }
    yield total;
}

local risk = monte_carlo_risk(scenarios, 25000, 42, loss);
local expected = sum(map(loans, forge(loan) { yield loan.default_rate * loan.exposure * (1 - loan.recovery); }));
say "mean loss: " + str(risk.mean) + " +- " + str(risk.mean_error);
say "by the default rates: " + str(expected);
say "chance of losing over 25000: " + str(risk.probability);
