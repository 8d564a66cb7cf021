// Ordinary loops over a grid: the heat equation.
local n = 512;
local u = map(range(n), forge(i) { yield map(range(n), forge(j) { yield sin(pi * i / (n - 1)) * sin(pi * j / (n - 1)); }); });
local v = zeros(n, n);
each step in range(500) {
    each i in range(1, n - 1) {
        each j in range(1, n - 1) {
            v[i][j] = u[i][j] + 0.2 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - 4 * u[i][j]);
        }
    }
    local old = u;
    u = v;
    v = old;
}
say exact(u[256][256]);
