// Each sample reads and yields a wide row: a ring of coupled logistic maps, in which a wrong bit grows.
local sites = 252;

forge advance(ring) {
    each site in range(sites) {
        local x = 0.9 * ring[site] + 0.1 * ring[(site + 1) % sites];
        ring[site] = 3.9 * x * (1 - x);
    }
    yield ring;
}

local starts = map(range(num(argv()[1])), forge(i) { yield map(range(sites), forge(site) { yield random(); }); });
local ends = chaos_iterate(starts, 8, advance);
