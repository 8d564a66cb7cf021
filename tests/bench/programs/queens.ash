// Recursion over small arrays.
local scale = num(argv()[1]);

local n = 10;

forge filled(count) {
    local flags = [];
    during len(flags) < count { push(flags, no); }
    yield flags;
}

local columns = filled(n);
local rising = filled(2 * n);
local falling = filled(2 * n);

forge place(row) {
    given row == n { yield 1; }
    local found = 0;
    local column = 0;
    during column < n {
        given not columns[column] and not rising[row + column] and not falling[row - column + n] {
            columns[column] = yes;
            rising[row + column] = yes;
            falling[row - column + n] = yes;
            found += place(row + 1);
            columns[column] = no;
            rising[row + column] = no;
            falling[row - column + n] = no;
        }
        column++;
    }
    yield found;
}

local total = 0;
local round = 0;
during round < 30 * scale {
    total += place(0);
    round++;
}
say total;
