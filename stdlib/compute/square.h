// Checks of an argument that is a square matrix. Each has raised if it answers false.
#pragma once

#include "stdlib/compute/operand.h"

#include <vector>

namespace ash {

bool readSquare(const BuiltinCall& call, Value value, Operand& a);

std::vector<double*> rowsOf(const Operand& operand);

// Its elements are finite. The triangles may differ by a little of their diagonal, and by `slack`.
bool isSymmetric(const BuiltinCall& call, const Operand& a, const std::vector<double*>& rows,
                 double slack = 0);

} // namespace ash
