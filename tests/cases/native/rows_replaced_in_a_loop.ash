// A row that is fetched once for a whole loop must not outlive a store that replaces it.
forge smear(grid, target) {
    local j = 0;
    during j < 3 { target[2 - j] = grid[1][j] + 1; j++; }
}
local grid = [[1, 2, 3], [4, 5, 6], [7, 8, 9]];
smear(grid, grid[1]);
say grid;
attempt { smear(grid, grid); } handle (e) { say e; }
say grid;
local a = {"x": 1, "y": 2};
local b = a;
each key in ["x", "y", "x"] { b[key] = a.x + a.y; }
say a;
local items = [1, 2];
each item in items { given len(items) < 40 { push(items, item + items[0]); } }
say items[39];
