// Reverse mode: the kernel runs forward and fills its tape, and then its statements are undone from the last
// to the first. Each word of the data adds its adjoint to its slot, and Setting::Columns weighs the slots.
#pragma once

#include "runtime/ir/kernel.h"

#include <optional>
#include <set>

namespace pyre::ir::derivative {

// Where several variants finish a sample, they give the same bits.
struct Variant {
    std::set<uint64_t> cutLoops; // see checkpoints.h
    bool guardsAll = false;      // see partials.h

    // After a sample was handed over at `site`. False if no other variant would finish it.
    bool adaptTo(uint16_t site);
};

// The columns follow the kernel's `ownOutputs`, and are the derivatives of its output 0. Without any, they
// are those of the sum of its outputs, each times that number of the input row. The kernel has been
// simplified.
Kernel reverse(const Kernel& kernel, const Variant& variant, size_t ownOutputs);

} // namespace pyre::ir::derivative
