// Every limit that a script can meet. docs/limits.md lists them for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ash {

// Bytes in one source file. Positions in a file are 32 bits wide.
constexpr size_t kMaxSourceBytes = size_t{256} << 20;

// Brackets, blocks, functions and prefix operators inside one another. The parser recurses on them.
constexpr int kMaxNesting = 2000;

// Operators, calls or indexings in one unbracketed chain. The passes after the parser recurse on them.
constexpr size_t kMaxChain = 200'000;

// Files in one chain of imports.
constexpr size_t kMaxImportDepth = 1000;

// Parameters, live local variables and intermediate values of one function. Register operands are 16 bits.
constexpr uint32_t kMaxRegisters = 65'000;

// Instructions in one function. A jump is a signed 32-bit count of bytes.
constexpr size_t kMaxInstructions = 100'000'000;

// Variables that one lambda copies. A closure must fit the heap's largest cell.
constexpr size_t kMaxCaptures = 1023;

// Bytes in a string, elements in an array, and keys in a map. Past these, the error is "out of memory".
constexpr size_t kMaxStringBytes = (size_t{1} << 31) - 1;
constexpr size_t kMaxArrayElements = (size_t{1} << 31) - 1;
constexpr size_t kMaxMapKeys = size_t{1} << 30;

// Arrays inside one another, for arithmetic on them.
constexpr size_t kMaxArrayDepth = 100;

// Cells in one row of a CSV file, and arrays and objects inside one another in JSON.
constexpr size_t kMaxColumns = 1'000'000;
constexpr size_t kMaxJsonDepth = 10'000;

// The text that describes the array of a .npy file, and the rows of one that has no columns. Nothing else in
// such a file shows whether its shape is true.
constexpr size_t kMaxNpyHeaderBytes = 65'535;
constexpr size_t kMaxEmptyRows = 1'000'000;

// A width or a count of digits in `format`.
constexpr size_t kMaxFormatWidth = 10'000;

// Of a picture: pixels along a side, series and marks, and the bins of a histogram.
constexpr size_t kMaxPictureSide = 4000;
constexpr size_t kMaxSeries = 1000;
constexpr size_t kMaxBins = 10'000;

// The value stack holds this many calls of the program's largest function, and at least kMinStackValues.
constexpr size_t kMinCallDepth = 12'000;
constexpr size_t kMinStackValues = size_t{1} << 20;

// The machine stack, which calls through builtins such as `map` use. Only what is touched costs memory.
constexpr size_t kNativeStackBytes = size_t{256} << 20;

// The share of the machine's memory, or of its container's, that the heap may take.
constexpr double kHeapShareOfMemory = 0.75;

} // namespace ash
