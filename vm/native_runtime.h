// What machine code may call and touch. Its hazards:
//
// - Nothing here throws, since native frames have no unwind tables. A failure is Value::failed(), or false.
// - A native call owns the same registers on the value stack as an interpreted one, but keeps its values in
//   machine registers. It writes the live references back before anything that can collect: ash_window,
//   ash_step, ash_collect and calls. It need not read them again, since nothing moves.
// - To fail, a native call puts its place in Vm::pc and returns ash_unwind().
#pragma once

#include "runtime/math/functions.h"
#include "vm/vm.h"

namespace ash {

struct KeyWalk;

extern "C" {

// The general case of an instruction without a window, on these operands. A test gives its outcome.
Value ash_apply(Vm* vm, Instruction* place, Value x, Value y, Value z);

// The same for one with a window, whose operands are in the registers.
Value ash_window(Vm* vm, Instruction* place, Value* registers);

// Shortcuts past ash_apply, for operands whose types are known.
Value ash_concatenate(Vm* vm, String* left, String* right);
Value* ash_find(Map* map, String* key);
uint64_t ash_same_text(const String* a, const String* b);

// KeyWalk::advance.
void ash_next_keys(KeyWalk* walk);

// Runs one instruction wholly on the registers, as a safe point. Gives -1 after setting Vm::pc if it fails,
// and otherwise whether it jumps.
int32_t ash_step(Vm* vm, Instruction* place, Value* registers, uint32_t frameSize);

// Runs so many Load instructions: the elements of a long literal.
void ash_load(const Instruction* first, Value* registers, uint32_t count);

// For a call whose registers end at `end`: makes room on both stacks, and looks for Ctrl-C.
bool ash_enter(Vm* vm, Value* end);

bool ash_collect(Vm* vm, Value* top);
void* ash_allocate(Vm* vm, uint64_t bytes); // a cell, or null
void ash_interrupt(Vm* vm);

// What was raised, or Value::failed() if the failure cannot be caught.
Value ash_catch(Vm* vm);
Value ash_unwind(Vm* vm);

double ash_remainder(double x, double y);
uint64_t ash_range_length(double start, double end, double step);

// The builtins of these names.
#define ASH_UNARY(function, name) double ash_##name(double x);
#define ASH_BINARY(function, name) double ash_##name(double a, double b);
PYRE_UNARY_MATH(ASH_UNARY)
PYRE_BINARY_MATH(ASH_BINARY)
#undef ASH_UNARY
#undef ASH_BINARY
double ash_random(Vm* vm);
double ash_random_normal(Vm* vm);

// Whether an executable for any processor may run its vector loops here.
extern const bool ash_has_avx2;

// For the JIT. A guess in `count` instructions from `place` on was wrong; with a count of 0, one at the
// entry.
void ash_note_exit(Vm* vm, uint32_t unit, Instruction* place, uint32_t count);
Value ash_resume(Vm* vm, Instruction* place, Value* registers);
}

struct NativeSymbol {
    const char* name;
    const void* address;
};

// What code from the JIT needs: those functions, and the flag that Ctrl-C sets.
std::vector<NativeSymbol> nativeSymbols(const Vm& vm);

// Offsets in bytes from the start of a Vm.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
struct NativeLayout {
    static constexpr size_t kPc = offsetof(Vm, pc);
    static constexpr size_t kStackLimit = offsetof(Vm, stack) + offsetof(ValueStack, limit);
    static constexpr size_t kStackFloor = offsetof(Vm, stackFloor);
    static constexpr size_t kCharacters = offsetof(Vm, characters);
    static constexpr size_t kCollectionDue = offsetof(Vm, heap) + offsetof(Heap, due);

    // Of two pointers: the next free cell for so many bytes, and the end of its gap.
    static constexpr size_t gapFor(size_t bytes) {
        return offsetof(Vm, heap) + offsetof(Heap, gaps) + Heap::classOf(bytes) * sizeof(Heap::Gap);
    }
    static constexpr size_t cellSizeFor(size_t bytes) { return Heap::sizeOfClass(Heap::classOf(bytes)); }

    // From the start of an Array: 32 bits, of which the top one is Array::shifted.
    static constexpr size_t kCapacity = offsetof(Array, count) + sizeof(Array::count);

    // From the start of a Prototype.
    static constexpr size_t kEntry = offsetof(Prototype, entry);
};
#pragma GCC diagnostic pop

} // namespace ash
