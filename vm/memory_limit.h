// The limits behind the error "out of memory", whose report says which one it was.
#pragma once

#include <cstdint>

namespace ash {

struct Failure;

enum class MemoryLimit : uint8_t { System, String, Array, Map, Heap };

// Throws std::bad_alloc.
[[noreturn]] void passLimit(MemoryLimit limit);

// For whoever catches a std::bad_alloc: the limit that was passed, or else System.
MemoryLimit takePassedLimit();

// Has the report of an error that was just raised name the limit.
void blameLimit(Failure& failure, MemoryLimit limit);

// On standard error, where no script is running. It needs no memory.
void reportOutOfMemory();

} // namespace ash
