// Floats in top-level loops.
local scale = num(argv()[1]);

local width = 800;
local height = 300 * scale;
local steps = 0;
local row = 0;
during row < height {
    local column = 0;
    during column < width {
        local re = 3 * column / width - 2;
        local im = 2 * row / height - 1;
        local x = 0;
        local y = 0;
        local n = 0;
        during n < 200 and x * x + y * y <= 4 {
            local t = x * x - y * y + re;
            y = 2 * x * y + im;
            x = t;
            n++;
        }
        steps += n;
        column++;
    }
    row++;
}
say steps;
