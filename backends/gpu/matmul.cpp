// Takes a product through a device, as matmul_plan.h describes.
#include "backends/gpu/matmul_plan.h"
#include "backends/gpu/session.h"

#include <atomic>
#include <cstring>

namespace pyre::gpu {
namespace {

class Product {
public:
    Product(Session& session, const MatmulPiece& piece)
        : session(session), workspace(session.workspace), limits(session.engine.limits), piece(piece),
          plan(planMatmul(piece.m, piece.k, piece.n, workspace.budget())),
          tilesPerBuffer(limits.offsetsInBuffers ? plan.residentTiles : 1) {}

    void run() {
        session.reserve(
            {{Use::Panel, kLanes, plan.aPanelBytes()},
             {Use::Output, kLanes, plan.cPanelBytes()},
             {Use::Tiles, plan.residentTiles / tilesPerBuffer, tilesPerBuffer * plan.bTileBytes()}});
        // A table may name one row twice, so the first row does not tell which rows follow it.
        const Workspace::Contents b{session.call(),
                                    reinterpret_cast<uintptr_t>(piece.b.table),
                                    reinterpret_cast<uintptr_t>(piece.b.row(0)),
                                    piece.b.stride,
                                    piece.k,
                                    piece.n,
                                    workspace.budget().bytes};
        if (!workspace.claim(Use::Tiles, b))
            session.tiles.assign(plan.residentTiles, {});

        for (uint64_t left = 0; left < piece.n; left += plan.columns) {
            for (uint64_t top = 0; top < piece.m; top += plan.rows)
                runPanel(top, left);
        }
    }

private:
    void runPanel(uint64_t top, uint64_t left) {
        const unsigned lane = session.nextLane();
        MatmulStep step{};
        step.c = workspace.buffer(Use::Output, lane);
        step.rows = std::min(plan.rows, piece.m - top);
        step.columns = std::min(plan.columns, piece.n - left);
        const double share = shareOf(step.rows, piece.m) * shareOf(step.columns, piece.n);
        for (uint64_t done = 0; done < piece.k; done += plan.depth) {
            step.depth = std::min(plan.depth, piece.k - done);
            step.first = done == 0;
            step.last = done + step.depth == piece.k;
            step.shareOfPiece = share * shareOf(step.depth, piece.k);
            provideTile(lane, done, left, step);
            // Where lanes do not overlap, the buffers take turns, so one is filled while another is read.
            step.a = workspace.buffer(Use::Panel, limits.lanesOverlap ? lane : steps++ % kLanes);
            step.extremes |= upload(lane, step.a, 0, piece.a.from(top, done), step.rows, step.depth);
            session.engine.launchMatmul(lane, step);
        }
        download(lane, step, piece.c.from(top, left), share);
    }

    // Uploads the tile of b that begins at this row and column, unless the device has it.
    void provideTile(unsigned lane, uint64_t top, uint64_t left, MatmulStep& step) {
        const uint64_t number = left / plan.columns * plan.tilesPerStrip + top / plan.depth;
        const uint64_t place = number % plan.residentTiles;
        step.b = workspace.buffer(Use::Tiles, place / tilesPerBuffer);
        step.bOffset = place % tilesPerBuffer * plan.bTileBytes();
        Session::ResidentTile& tile = session.tiles[place];
        if (tile.number != number) {
            const bool severalLanes = plan.rows < piece.m || plan.strips > 1;
            if (severalLanes && tile.number != Session::ResidentTile{}.number)
                session.waitForOthers(lane);
            tile = {number,
                    upload(lane, step.b, step.bOffset, piece.b.from(top, left), step.depth, step.columns)};
            if (severalLanes)
                session.makeOthersWait(lane);
        }
        step.extremes |= tile.extremes;
    }

    // Returns whether the values have extremes.
    bool upload(unsigned lane, BufferId to, uint64_t offset, MatrixView<const double> from, uint64_t rows,
                uint64_t columns) {
        const uint64_t rowBytes = plan.rowBytes(columns);
        std::atomic<bool> extremes = false;
        session.upload(
            lane, {to, rows, rowBytes, offset}, [&](uint64_t top, uint64_t height, std::byte* part) {
                session.copier.run(height, rowBytes, [&](uint64_t first, uint64_t count) {
                    for (uint64_t row = first; row < first + count; ++row) {
                        std::memcpy(part + row * rowBytes, from.row(top + row), columns * sizeof(double));
                        if (!extremes && session.engine.hasExtremes(from.row(top + row), columns))
                            extremes = true;
                    }
                });
            });
        return extremes;
    }

    void download(unsigned lane, const MatmulStep& step, MatrixView<double> to, double share) {
        const uint64_t rowBytes = plan.rowBytes(step.columns);
        // It may run after this object has gone.
        const auto drain = [&session = session, to, rowBytes, bytes = step.columns * sizeof(double)](
                               uint64_t top, uint64_t height, const std::byte* part) {
            session.copier.run(height, rowBytes, [&](uint64_t first, uint64_t count) {
                for (uint64_t row = first; row < first + count; ++row)
                    std::memcpy(to.row(top + row), part + row * rowBytes, bytes);
            });
        };
        session.download(lane, {step.c, step.rows, rowBytes}, share, drain);
    }

    Session& session;
    Workspace& workspace;
    const Limits& limits;
    const MatmulPiece& piece;
    const MatmulPlan plan;
    const uint64_t tilesPerBuffer;
    uint64_t steps = 0;
};

} // namespace

void runMatmul(Session& session, const MatmulPiece& piece) {
    if (piece.m == 0 || piece.n == 0)
        return;
    if (piece.k > 0)
        return Product(session, piece).run();
    for (uint64_t row = 0; row < piece.m; ++row)
        std::fill_n(piece.c.row(row), piece.n, 0.0);
}

} // namespace pyre::gpu
