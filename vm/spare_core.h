#pragma once

namespace ash {

// While a model's ordinary calls run, the time by base::clockSeconds() until which its kernel may be being
// compiled. That gains far more than the JIT could, so on two cores the JIT leaves it the spare one.
inline thread_local double kernelCompilesUntil = 0;

} // namespace ash
