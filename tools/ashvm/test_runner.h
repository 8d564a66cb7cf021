#pragma once

#include "tools/ashvm/options.h"
#include "vm/vm.h"

namespace ash {

// `ashvm --test`: runs each *_test.ash under the operands in a process of its own. Gives the exit status.
int runTests(Vm& vm, const Options& options);

} // namespace ash
