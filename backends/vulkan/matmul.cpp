// c is cut into blocks that each fit a buffer. A block's sums stay on the device while the blocks of k go by
// in order, so each element remains one chain. The tiles of b stay there too, as many as the budget allows.
#include "backends/vulkan/operations.h"

#include <bit>

namespace pyre::vulkan {
namespace {

constexpr uint64_t kMostDepth = 1024; // bounds the time of one group, and its loop count
constexpr uint64_t kMostColumns = 2048;
// A product that would fit one block still gets a few, so that copying overlaps computing.
constexpr uint64_t kLeastBands = 4;
constexpr uint64_t kLeastBandRows = 256;

struct Extent {
    uint64_t rows, depth, columns;
};

// Only the rows depend on m, so the pieces of one call agree on the tiles of b.
Extent chooseBlock(const MatmulPiece& piece, uint64_t bufferElements) {
    const uint64_t side = uint64_t{1} << (std::countr_zero(bufferElements) / 2);
    const uint64_t depth = std::min({piece.k, kMostDepth, side});
    const uint64_t columns = std::min({piece.n, kMostColumns, bufferElements / side});
    const uint64_t band = blocksFor(piece.m, kLeastBands * kLeastBandRows) * kLeastBandRows;
    return {std::min({piece.m, band, std::bit_floor(bufferElements / std::max(depth, columns))}), depth,
            columns};
}

bool allModerate(const double* values, uint64_t count) {
    constexpr uint64_t kLeast = uint64_t{1023 - kModerateExponent} << 53;
    constexpr uint64_t kSpan = uint64_t{2} * kModerateExponent << 53;
    bool extreme = false;
    for (uint64_t i = 0; i < count; ++i) {
        const uint64_t withoutSign = std::bit_cast<uint64_t>(values[i]) << 1;
        extreme |= withoutSign != 0 && withoutSign - kLeast >= kSpan;
    }
    return !extreme;
}

class Product {
public:
    Product(const MatmulPiece& piece, const Run& run)
        : piece(piece), run(run), engine(run.engine), workspace(engine.workspace),
          block(chooseBlock(piece, engine.bufferBytes() / sizeof(double))) {
        workspace.tiles.resize(engine.residentTiles());
        for (ResidentTile& tile : workspace.tiles) {
            if (run.callId == 0)
                tile.identity = {};
        }
    }

    void submitAll() {
        for (uint64_t column = 0; column < piece.n; column += block.columns) {
            for (uint64_t row = 0; row < piece.m; row += block.rows)
                submitBlock(row, column);
        }
    }

private:
    // Returns whether the moderate fma may take them.
    bool upload(Buffer& to, MatrixView<const double> from, uint64_t rows, uint64_t columns) {
        const bool matters = run.arithmetic.moderateFma != run.arithmetic.general.fma;
        double* staged = engine.stage(to, rows * columns);
        const Transfer sending = engine.stream.transfer(Direction::In, rows * columns * sizeof(double));
        bool moderate = true;
        for (uint64_t row = 0; row < rows; ++row) {
            std::copy_n(from.row(row), columns, staged + row * columns);
            moderate = moderate && (!matters || allModerate(from.row(row), columns));
        }
        return moderate;
    }

    ResidentTile& tileOfB(uint64_t p, uint64_t column, Extent extent) {
        const uint64_t number = column / block.columns * blocksFor(piece.k, block.depth) + p / block.depth;
        ResidentTile& tile = workspace.tiles[number % workspace.tiles.size()];
        const MatrixView<const double> source = piece.b.from(p, column);
        // A table may name one row twice, so a row's address does not tell which rows follow it.
        const auto origin =
            reinterpret_cast<uintptr_t>(source.table ? static_cast<const void*>(source.table) : source.base);
        const std::array<uint64_t, 5> identity{run.callId, origin, source.firstColumn, extent.depth,
                                               extent.columns};
        if (tile.identity != identity) {
            tile.moderate = upload(tile.buffer, source, extent.depth, extent.columns);
            tile.identity = identity;
        }
        return tile;
    }

    void submitBlock(uint64_t row, uint64_t column) {
        Extent extent{std::min(block.rows, piece.m - row), 0, std::min(block.columns, piece.n - column)};
        const uint64_t resultBytes = extent.rows * extent.columns * sizeof(double);
        const bool carries = piece.k > block.depth;
        // The first block is the largest. For the others, the stream's barriers do the waiting.
        if (carries && row == 0 && column == 0)
            engine.prepare(workspace.carried, Residence::Device, resultBytes);

        bool moderate = true; // once extreme values have entered the sums, they may stay there
        for (uint64_t p = 0; p < piece.k; p += block.depth) {
            extent.depth = std::min(block.depth, piece.k - p);
            const bool last = p + extent.depth == piece.k;
            ResidentTile& tile = tileOfB(p, column, extent);
            Buffer& panel = workspace.panels.next();
            moderate =
                upload(panel, piece.a.from(row, p), extent.rows, extent.depth) && tile.moderate && moderate;
            Buffer& output = last ? engine.nextReadback(resultBytes) : workspace.carried;

            Job job = jobFor(extent, p > 0, moderate);
            job.buffers = {&panel, &tile.buffer, carries ? &workspace.carried : &output, &output};
            if (last) {
                job.whenDone = [&stream = engine.stream, resultBytes,
                                sums = static_cast<const double*>(output.mapped()),
                                to = piece.c.from(row, column), extent] {
                    const Transfer fetching = stream.transfer(Direction::Out, resultBytes);
                    for (uint64_t i = 0; i < extent.rows; ++i)
                        std::copy_n(sums + i * extent.columns, extent.columns, to.row(i));
                };
            }
            engine.stream.submit(std::move(job));
        }
    }

    Job jobFor(Extent extent, bool resume, bool moderate) const {
        using shaders::kMatmulTile;
        constexpr uint64_t kDepthOfOverhead = 8; // what a group costs beyond its chains
        const auto share = [](uint64_t part, uint64_t whole) {
            return static_cast<double>(part) / static_cast<double>(whole);
        };
        return {.pipeline =
                    engine.pipelines.get(Shader::Matmul, {.fma = moderate ? run.arithmetic.moderateFma
                                                                          : run.arithmetic.general.fma}),
                .arguments = {static_cast<uint32_t>(extent.rows), static_cast<uint32_t>(extent.depth),
                              static_cast<uint32_t>(extent.columns), resume},
                .groups = blocksFor(extent.rows, kMatmulTile) * blocksFor(extent.columns, kMatmulTile),
                .workPerGroup =
                    static_cast<double>((extent.depth + kDepthOfOverhead) * kMatmulTile * kMatmulTile),
                .shareOfPiece = share(extent.rows, piece.m) * share(extent.depth, piece.k) *
                                share(extent.columns, piece.n)};
    }

    const MatmulPiece& piece;
    const Run& run;
    Engine& engine;
    Workspace& workspace;
    const Extent block;
};

} // namespace

void submit(const MatmulPiece& piece, const Run& run) {
    if (piece.m != 0 && piece.k != 0 && piece.n != 0)
        return Product(piece, run).submitAll();
    for (uint64_t row = 0; row < piece.m; ++row)
        std::fill_n(piece.c.row(row), piece.n, 0.0);
}

} // namespace pyre::vulkan
