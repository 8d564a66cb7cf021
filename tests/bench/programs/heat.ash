// Arrays of arrays: heat spreading over a plate.
local scale = num(argv()[1]);

local size = 200;

forge plate() {
    local rows = [];
    during len(rows) < size {
        local row = [];
        during len(row) < size { push(row, len(rows) == 0 ? 100 : 0.5); }
        push(rows, row);
    }
    yield rows;
}

local now = plate();
local later = plate();
local step = 0;
during step < 250 * scale {
    local i = 1;
    during i < size - 1 {
        local j = 1;
        during j < size - 1 {
            later[i][j] = 0.25 * (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]);
            j++;
        }
        i++;
    }
    local swap = now;
    now = later;
    later = swap;
    step++;
}
say floor(now[10][100] * 1000000);
