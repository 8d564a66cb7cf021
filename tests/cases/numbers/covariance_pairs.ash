// Each element of the matrix has the bits of its two columns alone, whatever the table's shape.
local odd = [0, -0, 1e308, -1e308, 1 / 0, 0 / 0, 5e-324];
local differences = 0;
local compared = 0;
each rows in [1, 2, 3, 31, 32, 33, 257, 600] {
    each columns in rows < 100 ? [3, 4, 8, 17] : [9] {
        local table = map(range(rows), forge(i) {
            yield map(range(columns), forge(j) {
                yield j == 2 ? -0 : j == 3 and random() < 1 / rows ? odd[random_int(7)] : random_normal() * 10 ** j;
            });
        });
        local matrix = covariance(table);
        local series = transpose(table);
        each i in range(columns) {
            each j in range(columns) {
                differences += exact(matrix[i][j]) != exact(covariance(series[i], series[j]));
                compared++;
            }
        }
    }
}
say [compared, differences];
