// The tail loss of 200 equal loans, whose defaults all depend on one state of the economy.
// Given that state the defaults are binomial, so an integral over it has the exact answer.
// An argument sets the number of samples.
local samples = len(argv()) > 1 ? num(argv()[1]) : 50000;

local loans = 200;
local loss_per_default = 0.6;
local barrier = normal_quantile(0.02);
local correlation = 0.15;
local capital = 10;

forge portfolio_loss() {
    local economy = random_normal();
    local loss = 0;
    each loan in range(loans) {
        local assets = sqrt(correlation) * economy + sqrt(1 - correlation) * random_normal();
        given assets < barrier { loss += loss_per_default; }
    }
    yield loss;
}

forge exact_tail() {
    local tail = {"probability": 0, "loss": 0};
    local step = 0.05;
    each economy in range(-6, 6, step) {
        local p = normal_cdf((barrier - sqrt(correlation) * economy) / sqrt(1 - correlation));
        local chance = step * exp(-economy ** 2 / 2) / sqrt(2 * pi) * (1 - p) ** loans;
        each defaults in range(1, loans + 1) {
            chance *= (loans - defaults + 1) / defaults * p / (1 - p);
            given defaults * loss_per_default > capital {
                tail.probability += chance;
                tail.loss += chance * defaults * loss_per_default;
            }
        }
    }
    yield {"probability": tail.probability, "mean": tail.loss / tail.probability};
}

local result = monte_carlo_risk(samples, capital, 42, portfolio_loss);
local known = exact_tail();
say "mean loss where it exceeds the capital: " + str(result.tail_mean) + ", exactly " + str(known.mean);
say "chance of that: " + str(result.probability) + ", exactly " + str(known.probability);
given not (abs(result.probability - known.probability) < 4 * result.std_error) { raise "the chances disagree"; }
given not (abs(result.tail_mean / known.mean - 1) < 2 / sqrt(result.risky)) { raise "the losses disagree"; }
