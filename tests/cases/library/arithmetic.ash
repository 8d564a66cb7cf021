local xs = [1, 2, 4];
local rows = [[1, 2, 3], [5, 6, 7]];
say [xs + 1, 1 - xs, xs * xs, 8 / xs, xs % 3, xs ** 2, 2 ** xs, -xs];
say rows - mean(rows);
say [xs * rows, rows / rows];
say [[[1, 2], [3, 4]], [[5, 6], [7, 8]]] + [10, 20];
say [1, [2, 3], []] * 2;
say [sqrt(xs), abs(-xs), floor(xs / 3), log2(xs), round(xs / 3), round(xs / 3, 2), fma(xs, 2, xs)];
say [max(3 - xs, 0), min(xs, 3, [0, 5, 5]), max(xs), is_nan([nan, inf])];
say [xs > 1, xs <= 2, 2 >= xs, xs < [2, 2, 2], ["2027-01-31", "2027-03-01"] < "2027-02"];
say [sum(xs > 1), mean(xs > 1), sum(rows > 2), (xs > 1) * xs];
say [(xs > 1) & (xs < 4), (xs < 2) | (xs > 3), (xs > 1) ^ yes, ~(xs > 1)];
say [where(xs > 1, xs, 0), where(xs > 1, "big", none), where(rows > 2, xs, -1)];
say [[] + 1, [] * [], xs == xs, xs == xs + 0];
say t_cdf([0, 1], [1, 1]);

local alias = xs;
alias += xs;
say [xs, alias];
local total = 0;
each row in rows { total += row; }
say total;
say map(rows, exp)[0][0] == exp(1);
