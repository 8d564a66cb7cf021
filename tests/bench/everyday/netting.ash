// A local map whose keys come from the data.
local names = ["north", "south", "east"];
local trades = map(range(60), forge(i) { yield {"party": names[i % 3], "size": i % 7 - 3, "years": 1 + i % 10}; });
say exact(monte_carlo_risk(400000, 10, 1, forge() {
    local rate = 0.01 * random_normal();
    local net = {};
    each trade in trades {
        net[trade.party] = (has(net, trade.party) ? net[trade.party] : 0) + trade.size * exp(-rate * trade.years);
    }
    yield sum(map(values(net), forge(value) { yield max(value, 0); }));
}).mean);
