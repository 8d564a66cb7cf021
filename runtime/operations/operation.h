// The terms in which an operation describes itself to the rest of Pyre.
//
// A call is a grid of independent items, and a piece of one is just a smaller call. So threads, devices,
// ranks and the recovery from a lost device all work on pieces, and need not know which operation it is.
#pragma once

#include <cstdint>

namespace pyre {

struct Operation {
    const char* name;

    // A rate is told in this unit, of which one unit of work makes `perUnitOfWork`.
    const char* rateUnit = "samples/s";
    double perUnitOfWork = 1;

    uint64_t mostDepth = UINT64_MAX; // more steps for each item take no more time
    double numbersPerItem = 0;       // read or written, beside those of the next line

    // An item reads one row of the first operand and one column of the second. Otherwise the grid has a
    // single column.
    bool twoDimensional = false;

    bool divisible = true;   // into pieces. Such an operation can also go to other ranks
    bool runsOnGpus = false; // every GPU backend has it
    bool resumable = false;  // see PieceResult::finished
};

// So many rows and columns of items, each `depth` units of work.
struct Grid {
    uint64_t rows = 1, depth = 1, columns = 1;
};

// A rectangle of a call's items.
struct Region {
    // Who may take it. Only the samples of a user's function are ever restricted.
    enum class Need : uint8_t {
        Any,
        Cpu,        // compiled code on the CPU, or else the host
        HandedOver, // some of them wait for the host, and the others are finished
        Host        // they are likely to raise an error, so nothing later is handed out before they have run
    };

    uint64_t row = 0, rows = 0;
    uint64_t column = 0, columns = 1;
    Need need = Need::Any;

    uint64_t end() const { return row + rows; }
    double items() const { return static_cast<double>(rows) * static_cast<double>(columns); }
    bool sharesRowsWith(const Region& other) const { return row < other.end() && other.row < end(); }
};

// Rows found through a table of pointers, or else at a fixed stride.
template <typename Element>
struct MatrixView {
    Element* const* table = nullptr;
    uint64_t firstColumn = 0; // added to each pointer of the table
    Element* base = nullptr;
    uint64_t stride = 0;

    Element* row(uint64_t index) const { return table ? table[index] + firstColumn : base + index * stride; }

    MatrixView from(uint64_t rowIndex, uint64_t column) const {
        if (table)
            return {table + rowIndex, firstColumn + column, nullptr, 0};
        return {nullptr, 0, base + rowIndex * stride + column, stride};
    }
};

// The memory that a piece touches, for those who move it elsewhere.
struct Operands {
    uint64_t width = 0;                  // zero if it touches none
    MatrixView<const double> byRow{};    // rows x width
    MatrixView<const double> byColumn{}; // width x columns, if it is two-dimensional
    MatrixView<double> output{};         // rows x columns
};

// Why a matrix has no factor, or a system no solution.
struct Verdict {
    enum class Kind { Done, Cancelled, NotSemidefinite, Singular, NearlySingular, Unstable, NotFinite };

    Kind kind = Kind::Done;
    uint64_t row = 0; // at fault
};

enum class PieceStatus { Done, Cancelled, OutOfMemory, DeviceLost };

struct PieceResult {
    PieceStatus status = PieceStatus::Done;
    uint64_t risky = 0; // the samples that Monte Carlo counted
    uint64_t steps = 0; // units of work really run, where items can stop early

    // After a failure of a resumable operation: so many leading rows are final, and the other outputs are
    // untouched, so that in-place data can be finished elsewhere. Other operations are simply run again.
    uint64_t finished = 0;

    Verdict verdict{};

    // Joins the result of another piece of the same call.
    void add(const PieceResult& other) {
        risky += other.risky;
        steps += other.steps;
        verdict = other.verdict;
    }
};

} // namespace pyre
