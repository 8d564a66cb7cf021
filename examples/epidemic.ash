// A stochastic SIR epidemic over a grid of infection and recovery rates. The argument is the runs at each point.
local runs = len(argv()) > 1 ? num(argv()[1]) : 1000;
local population = 10000;
local infection_rates = linspace(0.3, 0.6, 4);
local recovery_rates = [0.1, 0.15, 0.2];

forge outbreak(sample) {
    local point = floor(sample / runs);
    local beta = infection_rates[point % len(infection_rates)];
    local gamma = recovery_rates[floor(point / len(infection_rates))];

    local state = {"susceptible": population - 20, "infected": 20, "recovered": 0};
    local peak = state.infected;
    local day = 0;
    during state.infected > 0 and day < 365 {
        local cases = random_binomial(state.susceptible, 1 - exp(-beta * state.infected / population));
        local recoveries = random_binomial(state.infected, gamma);
        state.susceptible -= cases;
        state.infected += cases - recoveries;
        state.recovered += recoveries;
        peak = max(peak, state.infected);
        day++;
    }
    yield {"reproduction": beta / gamma, "share": state.recovered / population, "peak": peak, "days": day};
}

// The share that falls ill in a large population solves z = 1 - exp(-R z).
forge final_size(reproduction) {
    local z = 1;
    each round in range(200) { z = 1 - exp(-reproduction * z); }
    yield z;
}

local points = len(infection_rates) * len(recovery_rates);
local outcomes = simulate(points * runs, 42, outbreak);
each point in range(points) {
    local here = slice(outcomes, point * runs, (point + 1) * runs);
    local reproduction = here[0].reproduction;
    say "R " + str(reproduction) + ": share " + str(mean(column(here, "share"))) + ", in theory " +
        str(final_size(reproduction)) + ", peak " + str(mean(column(here, "peak")));
}
