// c is cut into a grid of rectangles, and each is one thread's task for the whole of k. Threads therefore
// share no packed data and never wait for each other. A task goes through k in blocks, reloading c for each,
// which keeps every element's chain in order.
#include "backends/cpu/operations.h"
#include "backends/cpu/team.h"

namespace pyre::cpu {
namespace {

constexpr uint64_t kPackedDepth = 384;
constexpr uint64_t kLeastPackedColumns = 128;
constexpr uint64_t kStreamedDepth = 16;
constexpr uint64_t kCachedDepth = 32;
constexpr uint64_t kMostUnpackedRows = 4 * kTileRows;
constexpr uint64_t kSlimColumns = 64;
constexpr uint64_t kNarrowDepthPerColumn = 8; // pays for transposing c

constexpr uint64_t kMostTaskRows = 2048;
constexpr uint64_t kMostTaskColumns = 4096;
constexpr uint64_t kLeastWorkPerThread = 1 << 16;
constexpr uint64_t kRowsPerCall = 32 * kTileRows; // between two looks at the watcher

// A product within both limits is one call of a kernel: b stays in the first-level cache as it is.
constexpr uint64_t kSmallElements = 4608;
constexpr uint64_t kSmallWork = 1 << 19;

// For the instruction sets that have a low tile. The others have not been measured with these.
constexpr uint64_t kMostStreamedRowsIfLow = 8;
constexpr uint64_t kLeastPrivatePasses = 4;
constexpr uint64_t kMostPrivateColumns = 512;
constexpr uint64_t kLeastElementsForLow = 10000;   // of b
constexpr double kLeastWorkForWideStore = 1 << 26; // pays for the clearing of a thread's huge page

enum class Method {
    Packed,   // a block of b is copied to stay in the second-level cache while the rows of a go by
    Unpacked, // a has so few rows that a copy of b would not pay
    Streamed, // the same, for a b that is too large to be in that cache
    Narrow,   // c has too few columns for a tile
};

struct Blocking {
    Method method;
    uint64_t depth;
    uint64_t columns; // of a block
    const PackedKernels* packed = nullptr;
    uint64_t blocksAcross = 1; // in a task. Several need the wide store
    bool resumes = false;      // the first block goes on from c too

    uint64_t taskColumns() const { return columns * blocksAcross; }
};

bool suitsNarrowKernel(const MatmulPiece& piece, const Kernels& kernels) {
    return piece.n <= kernels.narrowColumns && piece.m > kTileRows &&
           piece.k >= kNarrowDepthPerColumn * piece.n;
}

double workOf(const MatmulPiece& piece) {
    return static_cast<double>(piece.m) * static_cast<double>(piece.k) * static_cast<double>(piece.n);
}

// Equal blocks, so that the last one is not a sliver.
uint64_t evenly(uint64_t size, uint64_t most) {
    return divideRoundingUp(size, divideRoundingUp(size, most));
}

Blocking choosePackedBlocking(const MatmulPiece& piece, const Processor& processor, unsigned threads) {
    const Kernels& kernels = processor.kernels;
    const bool low = kernels.low.exists() && piece.n >= kernels.packed.panelColumns &&
                     piece.k >= kLeastElementsForLow / piece.n;
    const PackedKernels& packed = low ? kernels.low : kernels.packed;
    const uint64_t capacity = processor.store.capacity();
    const uint64_t depth = evenly(piece.k, std::min(kPackedDepth, capacity / kLeastPackedColumns));
    const uint64_t columns =
        std::min(capacity / depth / packed.panelColumns * packed.panelColumns, kMostTaskColumns);
    if (!low || piece.m <= kRowsPerCall || piece.n <= columns ||
        workOf(piece) < threads * kLeastWorkForWideStore)
        return {Method::Packed, depth, columns, &packed};
    // A band of rows then meets several blocks while the translations of its pages are still at hand.
    const uint64_t wideColumns = std::min(processor.wideStore.capacity() / depth, kMostTaskColumns);
    return {Method::Packed, depth, columns, &packed, wideColumns / columns};
}

Blocking chooseBlocking(const MatmulPiece& piece, const Processor& processor, unsigned threads) {
    if (suitsNarrowKernel(piece, processor.kernels))
        return {Method::Narrow, std::bit_floor(kMostNarrowElements / piece.n), piece.n};
    // In place, b is read along many rows at once: the further away it is, the fewer the memory can follow.
    const bool cached = piece.k <= processor.store.capacity() / piece.n;
    if (piece.m <= kMostUnpackedRows && piece.n <= kSlimColumns)
        return {cached ? Method::Unpacked : Method::Streamed, kMostUnpackedDepth, piece.n};
    if (piece.m <= kMostUnpackedRows && cached)
        return {Method::Unpacked, kCachedDepth, kMostTaskColumns};
    if (piece.m <= (processor.kernels.low.exists() ? kMostStreamedRowsIfLow : kTileRows))
        return {Method::Streamed, kStreamedDepth, kMostTaskColumns};
    return choosePackedBlocking(piece, processor, threads);
}

MatmulPiece rowsOf(const MatmulPiece& whole, uint64_t first, uint64_t count) {
    return {count, whole.k, whole.n, whole.a.from(first, 0), whole.b, whole.c.from(first, 0)};
}

MatmulPiece columnsOf(const MatmulPiece& whole, uint64_t first, uint64_t count) {
    return {whole.m, whole.k, count, whole.a, whole.b.from(0, first), whole.c.from(0, first)};
}

MatmulPiece depthOf(const MatmulPiece& whole, uint64_t first, uint64_t count) {
    return {whole.m, count, whole.n, whole.a.from(0, first), whole.b.from(first, 0), whole.c};
}

// One side of the grid: `size` elements in nearly equal parts, cut at multiples of `unit`.
struct Cuts {
    uint64_t size;
    uint64_t unit;
    uint64_t parts = 1;

    uint64_t units() const { return divideRoundingUp(size, unit); }
    uint64_t longest() const { return divideRoundingUp(units(), parts) * unit; }
    uint64_t start(uint64_t part) const {
        return std::min(size, (units() / parts * part + std::min(part, units() % parts)) * unit);
    }
    uint64_t length(uint64_t part) const { return start(part + 1) - start(part); }

    // Into the least multiple of `threads` parts that keeps each within `most`.
    void divide(uint64_t threads, uint64_t most) {
        const uint64_t needed = divideRoundingUp(units(), divideRoundingUp(most, unit));
        parts = std::min(units(), divideRoundingUp(needed, threads) * threads);
    }
};

struct Grid {
    Cuts rows;
    Cuts columns;

    uint64_t tasks() const { return rows.parts * columns.parts; }

    // Fetching a task's share of b costs about as much as so many more rows, and that of a so many columns.
    double cost(uint64_t threads) const {
        constexpr double kRowsForB = 24;
        constexpr double kColumnsForA = 12;
        return static_cast<double>(divideRoundingUp(tasks(), threads)) *
               (static_cast<double>(rows.longest()) + kRowsForB) *
               (static_cast<double>(columns.longest()) + kColumnsForA);
    }
};

Grid chooseGrid(const MatmulPiece& piece, const Blocking& blocking, const Kernels& kernels,
                uint64_t threads) {
    constexpr uint64_t kNarrowRowUnit = 16;
    const PackedKernels& tile = blocking.packed ? *blocking.packed : kernels.packed;
    const Grid whole{{piece.m, blocking.method == Method::Narrow ? kNarrowRowUnit : tile.tileRows},
                     {piece.n, tile.panelColumns}};
    Grid best = whole;
    for (uint64_t down = 1; down <= threads; ++down) {
        if (threads % down != 0)
            continue;
        Grid grid = whole;
        grid.rows.divide(down, kMostTaskRows);
        grid.columns.divide(threads / down, blocking.taskColumns());
        if (down == 1 || grid.cost(threads) < best.cost(threads))
            best = grid;
    }
    return best;
}

void multiplyInPlace(const MatmulPiece& task, const Blocking& blocking, const Kernels& kernels,
                     Worker& worker) {
    for (uint64_t p = 0; p < task.k; p += blocking.depth) {
        const MatmulPiece block = depthOf(task, p, std::min(blocking.depth, task.k - p));
        const bool resume = blocking.resumes || p > 0;
        for (uint64_t i = 0; i < task.m; i += kRowsPerCall) {
            const MatmulPiece band = rowsOf(block, i, std::min(kRowsPerCall, task.m - i));
            if (blocking.method == Method::Narrow)
                kernels.multiplyNarrow(band, resume);
            else
                kernels.multiplyUnpacked(band, blocking.method == Method::Streamed, resume);
            if (!worker.advance(band.m * band.k * band.n))
                return;
        }
    }
}

// Neighbouring tasks share cache lines of a small c, and would take them from each other in every pass.
bool suitsPrivateResult(const MatmulPiece& piece, const Blocking& blocking, const Grid& grid) {
    return blocking.method != Method::Packed && grid.tasks() > 1 && piece.m <= kMostUnpackedRows &&
           grid.columns.longest() <= kMostPrivateColumns && piece.k >= kLeastPrivatePasses * blocking.depth;
}

void multiplyPrivately(const MatmulPiece& task, const Blocking& blocking, Processor& processor,
                       Worker& worker) {
    constexpr uint64_t kLine = 8;
    const uint64_t stride = (divideRoundingUp(task.n, kLine) | 1) * kLine; // never a whole page
    const PanelStore::Loan loan(processor.store, worker.number());
    const bool fits = loan.panels() && task.m * stride <= processor.store.capacity();
    MatmulPiece own = task;
    if (fits)
        own.c = {.base = loan.panels(), .stride = stride};
    multiplyInPlace(own, blocking, processor.kernels, worker);
    for (uint64_t i = 0; fits && i < task.m; ++i)
        std::copy_n(own.c.row(i), task.n, task.c.row(i));
}

void multiplyPacked(const MatmulPiece& task, const Blocking& blocking, double* panels, Worker& worker) {
    const PackedKernels& kernels = *blocking.packed;
    Cuts blocks{task.n, kernels.panelColumns};
    blocks.divide(1, blocking.columns);
    for (uint64_t p = 0; p < task.k; p += blocking.depth) {
        const MatmulPiece layer = depthOf(task, p, std::min(blocking.depth, task.k - p));
        for (uint64_t i = 0; i < task.m; i += kRowsPerCall) {
            const MatmulPiece band = rowsOf(layer, i, std::min(kRowsPerCall, task.m - i));
            for (uint64_t across = 0; across < blocks.parts; ++across) {
                const MatmulPiece block = columnsOf(band, blocks.start(across), blocks.length(across));
                double* own = panels + blocks.start(across) * block.k;
                if (i == 0)
                    kernels.pack(block, own);
                kernels.multiply(block, own, blocking.resumes || p > 0);
                if (!worker.advance(block.m * block.k * block.n))
                    return;
            }
        }
    }
}

void runTask(const MatmulPiece& task, const Blocking& blocking, Processor& processor, Worker& worker) {
    if (blocking.method != Method::Packed)
        return multiplyInPlace(task, blocking, processor.kernels, worker);
    const PanelStore::Loan loan(blocking.blocksAcross > 1 ? processor.wideStore : processor.store,
                                worker.number());
    if (loan.panels())
        return multiplyPacked(task, blocking, loan.panels(), worker);
    // Without memory for the panels the product is slower, but it still ends.
    multiplyInPlace(task, {Method::Unpacked, kMostUnpackedDepth, task.n, nullptr, 1, blocking.resumes},
                    processor.kernels, worker);
}

PieceStatus multiplyInTasks(const MatmulPiece& piece, const RunContext& context, Processor& processor) {
    const double work = workOf(piece);
    RunContext trimmed = context;
    trimmed.threads =
        static_cast<unsigned>(std::max(1.0, std::min<double>(context.threads, work / kLeastWorkPerThread)));
    const Blocking blocking = chooseBlocking(piece, processor, trimmed.threads);
    const Grid grid = chooseGrid(piece, blocking, processor.kernels, trimmed.threads);
    const bool privately = processor.kernels.low.exists() && suitsPrivateResult(piece, blocking, grid);
    return Team(trimmed, work).run(grid.tasks(), [&](uint64_t task, Worker& worker) {
        const uint64_t down = task / grid.columns.parts;
        const uint64_t across = task % grid.columns.parts;
        const MatmulPiece band = rowsOf(piece, grid.rows.start(down), grid.rows.length(down));
        const MatmulPiece rectangle =
            columnsOf(band, grid.columns.start(across), grid.columns.length(across));
        if (privately)
            multiplyPrivately(rectangle, blocking, processor, worker);
        else
            runTask(rectangle, blocking, processor, worker);
    });
}

} // namespace

void continueProduct(const MatmulPiece& piece, Processor& processor, Worker& worker) {
    Blocking blocking = chooseBlocking(piece, processor, 1);
    blocking.resumes = true;
    for (uint64_t j = 0; j < piece.n; j += blocking.taskColumns())
        runTask(columnsOf(piece, j, std::min(blocking.taskColumns(), piece.n - j)), blocking, processor,
                worker);
}

PieceResult compute(const MatmulPiece& piece, const RunContext& context, Processor& processor) {
    if (piece.m == 0 || piece.k == 0 || piece.n == 0)
        return runReference(piece);
    const bool small = piece.k <= kMostUnpackedDepth && std::max(piece.m, piece.n) <= kSmallElements &&
                       piece.k * piece.n <= kSmallElements && piece.m * piece.k * piece.n <= kSmallWork;
    if (!small)
        return {.status = multiplyInTasks(piece, context, processor)};
    if (suitsNarrowKernel(piece, processor.kernels))
        processor.kernels.multiplyNarrow(piece, false);
    else
        processor.kernels.multiplyUnpacked(piece, false, false);
    return {};
}

} // namespace pyre::cpu
