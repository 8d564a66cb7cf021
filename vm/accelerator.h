// How a JIT hooks into the interpreter, which knows nothing else of it.
#pragma once

#include "vm/bytecode.h"

namespace ash {

class Accelerator {
public:
    // The interpreter has run out of fuel on its way to `place`. Gives where it goes on, which may be further
    // ahead if machine code ran meanwhile, or null for a failure at Vm::pc. May lower Vm::fuel.
    virtual Instruction* onTick(Instruction* place, Value* registers) = 0;

    // See ash_note_exit.
    virtual void noteExit(uint32_t unit, const Instruction* place, uint32_t count) noexcept = 0;

    virtual void beforeRun() = 0;

    // Between two runs, before functions are freed: it must forget all that it knows of any.
    virtual void dropCode() {}

protected:
    ~Accelerator() = default;
};

} // namespace ash
