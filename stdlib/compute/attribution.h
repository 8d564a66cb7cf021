// Tells Pyre and the trace whose call comes next.
#pragma once

#include "stdlib/compute/checks.h"

namespace ash {

// Make one just before calling Pyre, and keep it until that returns.
class Attribution {
public:
    explicit Attribution(const ComputeCall& call);
    ~Attribution();
    Attribution(const Attribution&) = delete;
    Attribution& operator=(const Attribution&) = delete;

private:
    const Prototype* outerCallee = nullptr;
};

} // namespace ash
