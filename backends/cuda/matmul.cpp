#include "backends/cuda/matmul.h"

#include "backends/cuda/arguments.h"
#include "backends/cuda/images.h"
#include "backends/cuda/tensor_probe.h"

#include <utility>

namespace pyre::cuda {
namespace {

constexpr uint64_t kNoTile = ~uint64_t{0};

// Multiply-adds on doubles that a multiprocessor does in a cycle, at the least.
constexpr uint64_t kFastFmasPerCycle = 32;
constexpr uint64_t kSlowFmasPerCycle = 2;

} // namespace

Matmul::Matmul(Engine& engine) : engine(engine) {
    CUmodule module = engine.context.load(imageFor(engine.card, pyre_cuda_matmul_images));
    kernel = {kernelOf(module, "matmul_fma"), kFmaTileRows, 2 * sizeof(MatmulStage<kFmaTileRows>)};
    // Where doubles are slow, the tensor cores are no faster at them.
    if (engine.card.capability < 80 || !engine.card.fastDoubles)
        return;

    const Kernel tensor{kernelOf(module, "matmul_tensor"), kTensorTileRows,
                        2 * sizeof(MatmulStage<kTensorTileRows>)};
    PYRE_CUDA_CALL(cuFuncSetAttribute, tensor.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   static_cast<int>(tensor.sharedBytes));
    if (tensorKernelAgrees(tensor)) {
        kernel = tensor;
        choice = "matmul on tensor cores, which gave the same bits as fused multiply-adds";
    } else {
        choice = "matmul by fused multiply-adds, since the tensor cores gave other bits";
    }
}

bool Matmul::tensorKernelAgrees(const Kernel& tensor) {
    const TensorProbe probe;
    const auto productBy = [&](const Kernel& candidate) {
        const Kernel before = std::exchange(kernel, candidate);
        std::vector<double> c(TensorProbe::kRows * TensorProbe::kColumns);
        engine.pipeline.begin({});
        run(probe.piece(c.data()), 0);
        kernel = before;
        return c;
    };
    const std::vector<double> expected = productBy(Kernel(kernel));
    const std::vector<double> found = productBy(tensor);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are the question
    return std::memcmp(expected.data(), found.data(), found.size() * sizeof(double)) == 0;
}

void Matmul::run(const MatmulPiece& piece, uint64_t callId) {
    if (piece.m == 0 || piece.n == 0)
        return;
    if (piece.k == 0) {
        for (uint64_t row = 0; row < piece.m; ++row)
            std::fill_n(piece.c.row(row), piece.n, 0.0);
        return;
    }
    MatmulPlan plan;
    engine.workspace.reserve([&](Budget budget) {
        plan = planMatmul(piece.m, piece.k, piece.n, budget);
        return Workspace::Needs{.lanes = lanesFor(divideUp(piece.m, plan.rows) * plan.strips),
                                .inputBytes = plan.aPanelBytes(),
                                .outputBytes = plan.cPanelBytes(),
                                .residentBytes = plan.residentTiles * plan.bTileBytes()};
    });

    const Residence wanted{callId,         engine.workspace.claimResident(this),
                           piece.b.table,  piece.b.row(0),
                           piece.b.stride, piece.k,
                           piece.n,        plan.depth,
                           plan.columns,   plan.residentTiles};
    // Only a run that ends well vouches for the tiles.
    if (std::exchange(residence, {}) != wanted || callId == 0)
        residentTiles.assign(plan.residentTiles, kNoTile);

    unsigned lane = 0;
    for (uint64_t strip = 0; strip < plan.strips; ++strip) {
        const uint64_t left = strip * plan.columns;
        for (uint64_t top = 0; top < piece.m; top += plan.rows) {
            runPanel(piece, plan,
                     {lane, strip, top, std::min(plan.rows, piece.m - top), left,
                      std::min(plan.columns, piece.n - left)});
            lane = (lane + 1) % kLanes;
        }
    }
    engine.pipeline.finish();
    residence = wanted;
}

void Matmul::runPanel(const MatmulPiece& piece, const MatmulPlan& plan, const Panel& panel) {
    for (uint64_t tile = 0; tile < plan.tilesPerStrip; ++tile) {
        const uint64_t done = tile * plan.depth;
        const uint64_t depth = std::min(plan.depth, piece.k - done);
        const CUdeviceptr b = tileOfB(piece, plan, panel, tile);
        upload(panel.lane, engine.workspace.input(panel.lane), piece.a.from(panel.top, done), panel.rows,
               depth);
        multiply(panel, b, depth, tile > 0);
    }
    download(piece, panel);
}

CUdeviceptr Matmul::tileOfB(const MatmulPiece& piece, const MatmulPlan& plan, const Panel& panel,
                            uint64_t tile) {
    const uint64_t number = panel.strip * plan.tilesPerStrip + tile;
    const uint64_t place = number % plan.residentTiles;
    const CUdeviceptr address = engine.workspace.resident() + place * plan.bTileBytes();
    if (residentTiles[place] == number)
        return address;

    const bool severalPanels = plan.rows < piece.m || plan.strips > 1;
    if (severalPanels && residentTiles[place] != kNoTile)
        engine.pipeline.waitForOthers(panel.lane);
    const uint64_t done = tile * plan.depth;
    upload(panel.lane, address, piece.b.from(done, panel.left), std::min(plan.depth, piece.k - done),
           panel.columns);
    if (severalPanels)
        engine.pipeline.makeOthersWait(panel.lane);
    residentTiles[place] = number;
    return address;
}

// On a card with slow doubles one tile is too much for one launch. It is cut along k, and c carries on.
void Matmul::multiply(const Panel& panel, CUdeviceptr b, uint64_t depth, bool carry) {
    const Launch launch{.kernel = kernel.function,
                        .blocksX = divideUp(panel.rows, kernel.tileRows),
                        .blocksY = divideUp(panel.columns, kTileColumns),
                        .threads = kMatmulThreads,
                        .sharedBytes = kernel.sharedBytes};
    const Card& card = engine.card;
    const uint64_t fmas = card.cyclesPerLaunch() * (card.fastDoubles ? kFastFmasPerCycle : kSlowFmasPerCycle);
    const uint64_t blocks = roundUp(launch.blocksX * launch.blocksY, card.multiprocessors);
    const uint64_t stride = roundUp(fmas / (blocks * kernel.tileRows * kTileColumns) + 1, kTileDepth);

    const auto pitch = static_cast<uint32_t>(MatmulPlan::pitchOf(panel.columns));
    for (uint64_t done = 0; done < depth; done += stride) {
        engine.pipeline.launch(
            panel.lane, launch,
            MatmulArguments{.a = engine.workspace.input(panel.lane) + done * sizeof(double),
                            .b = b + done * pitch * sizeof(double),
                            .c = engine.workspace.output(panel.lane),
                            .aPitch = static_cast<uint32_t>(MatmulPlan::pitchOf(depth)),
                            .bPitch = pitch,
                            .cPitch = pitch,
                            .m = static_cast<uint32_t>(panel.rows),
                            .k = static_cast<uint32_t>(std::min(stride, depth - done)),
                            .n = static_cast<uint32_t>(panel.columns),
                            .carry = carry || done > 0});
    }
}

uint64_t Matmul::rowsPerSlot(uint64_t pitch) const {
    return engine.workspace.budget().slotBytes() / (pitch * sizeof(double));
}

void Matmul::upload(unsigned lane, CUdeviceptr to, MatrixView<const double> from, uint64_t rows,
                    uint64_t columns) {
    Pipeline& pipeline = engine.pipeline;
    const uint64_t pitch = MatmulPlan::pitchOf(columns);
    const uint64_t rowBytes = pitch * sizeof(double);
    for (uint64_t top = 0; top < rows; top += rowsPerSlot(pitch)) {
        const uint64_t count = std::min(rowsPerSlot(pitch), rows - top);
        pipeline.upload(lane, to + top * rowBytes, count * rowBytes, [&](std::byte* slot) {
            pipeline.share(count, rowBytes, [&](uint64_t first, uint64_t part) {
                for (uint64_t row = first; row < first + part; ++row)
                    std::memcpy(slot + row * rowBytes, from.row(top + row), columns * sizeof(double));
            });
        });
    }
}

void Matmul::download(const MatmulPiece& piece, const Panel& panel) {
    Pipeline& pipeline = engine.pipeline;
    const uint64_t columns = panel.columns;
    const uint64_t pitch = MatmulPlan::pitchOf(columns);
    const uint64_t rowBytes = pitch * sizeof(double);
    for (uint64_t top = 0; top < panel.rows; top += rowsPerSlot(pitch)) {
        const uint64_t count = std::min(rowsPerSlot(pitch), panel.rows - top);
        const MatrixView<double> to = piece.c.from(panel.top + top, panel.left);
        const double share = static_cast<double>(count * columns) / static_cast<double>(piece.m * piece.n);
        const auto drain = [&pipeline, to, count, columns, rowBytes, share](const std::byte* slot) {
            pipeline.share(count, rowBytes, [&](uint64_t first, uint64_t part) {
                for (uint64_t row = first; row < first + part; ++row)
                    std::memcpy(to.row(row), slot + row * rowBytes, columns * sizeof(double));
            });
            pipeline.advance(share);
        };
        pipeline.download(panel.lane, engine.workspace.output(panel.lane) + top * rowBytes, count * rowBytes,
                          drain);
    }
}

} // namespace pyre::cuda
