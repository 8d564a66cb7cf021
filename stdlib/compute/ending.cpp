#include "stdlib/compute/ending.h"

#include "stdlib/compute/pyre_library.h"

#include <atomic>
#include <cstdio>
#include <unistd.h>

namespace ash {

namespace {

std::atomic<const PyreLibrary*> usedForKernels = nullptr;

} // namespace

void noteKernelCall(const PyreLibrary& pyre) {
    usedForKernels = &pyre;
}

int endScript(int status) {
    if (!usedForKernels || !usedForKernels.load()->pyre_private_abandon_driver())
        return status;
    std::fflush(nullptr);
    _exit(status);
}

} // namespace ash
