#pragma once

namespace pyre {

// x to the power y, with the special cases of C's pow and the same bits on every machine. It is within
// one unit in the last place, and exact wherever the true result is a normal double. power(x, 2) is x * x.
double power(double x, double y);

} // namespace pyre
