#include "stdlib/compute/square.h"

#include "vm/text.h"

#include <algorithm>
#include <cmath>

namespace ash {

// Relative to the diagonal. It allows for rounding, and for a matrix that was written out with nine digits.
constexpr double kMostAsymmetry = 1e-8;

bool readSquare(const BuiltinCall& call, Value value, Operand& a) {
    if (!readShape(call, value, a))
        return false;
    if (a.flat || a.rows != a.columns)
        call.fail("a is " + a.shape() + "; it must be a square array of rows");
    return !a.flat && a.rows == a.columns;
}

// In bands of rows, so that the columns which mirror them are read a cache line at a time.
bool isSymmetric(const BuiltinCall& call, const Operand& a, const std::vector<double*>& rows, double slack) {
    constexpr size_t kBand = 32;
    std::vector<double> scales(a.rows);
    for (size_t i = 0; i < a.rows; ++i)
        scales[i] = std::sqrt(std::abs(rows[i][i]) * kMostAsymmetry);
    for (size_t first = 0; first < a.rows; first += kBand) {
        const size_t end = std::min(first + kBand, a.rows);
        for (size_t j = 0; j < end; ++j) {
            for (size_t i = std::max(first, j + 1); i < end; ++i) {
                if (std::abs(rows[i][j] - rows[j][i]) <= scales[i] * scales[j] + slack) [[likely]]
                    continue;
                const auto element = [&](size_t row, size_t column) {
                    return a.rowName(row) + "[" + std::to_string(column) + "] is " +
                           exactly(rows[row][column]);
                };
                call.fail("a is not symmetric; in row " + std::to_string(i) + ", " + element(i, j) + " but " +
                          element(j, i));
                return false;
            }
        }
    }
    return true;
}

std::vector<double*> rowsOf(const Operand& operand) {
    std::vector<double*> rows(operand.rows);
    for (size_t i = 0; i < operand.rows; ++i)
        rows[i] = operand.row(i);
    return rows;
}

} // namespace ash
