// Finds where the lanes of a batch go separate ways, and what is the same in all of them.
//
// Lanes that do not take a branch, or that leave a region before the others, wait at an Else or End. A value
// is uniform if it is equal in all lanes that do not wait. A variable or array stays uniform as long as no
// lane that will still read it waits while it is written.
#pragma once

#include "runtime/ir/kernel.h"

namespace pyre::codegen {

struct Traits {
    bool varying = false; // of a value, a Variable, an Array, or an If's condition
    bool full = true;     // no lane waits while it runs
    bool partial = false; // a Set or Store that must spare waiting lanes; a Break that leaves some behind
    bool early = false;   // a Set that the lanes which stay behind at its If may run as well
    bool gathers = false; // a region at whose end lanes may wait
    bool leaks = false;   // a region that some of its lanes may leave, while others reach its end
    bool uneven = false;  // a Loop for which lanes wait, other than at the loop around it
    bool once = false;    // it does the same for every sample, so it can run before the first
};

struct Divergence {
    explicit Divergence(const ir::Kernel& kernel);

    // For code that runs one sample at a time.
    void forgetLanes();

    // The End of a region, or any other instruction itself.
    ir::Ref endOf(ir::Ref position) const { return ends[position]; }

    std::vector<Traits> traits;
    std::vector<ir::Ref> partners;

private:
    std::vector<ir::Ref> ends;
};

} // namespace pyre::codegen
