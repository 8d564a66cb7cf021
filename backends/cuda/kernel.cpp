// The workspace's resident buffer holds the tables and data, and after them a region for each lane: the
// outcomes that wait for the tree sum, and scratch.
#include "backends/cuda/kernel.h"

#include "backends/cuda/arguments.h"
#include "backends/cuda/images.h"

#include <utility>

namespace pyre::cuda {
namespace {

constexpr uint64_t kWord = sizeof(uint64_t);
constexpr uint64_t kAlignment = 256;
constexpr uint64_t kLargestRegionBytes = uint64_t{2} << 30;

// What a multiprocessor burns in a cycle: half its rate for doubles, or all of it where those are slow.
constexpr double kFuelPerCycle = 32;
constexpr double kFuelPerCycleWithSlowDoubles = 2;

// The budget was cut, so the piece starts again with smaller launches.
struct Replan {};

} // namespace

class Kernels::Launcher final : public launch::Launcher {
public:
    Launcher(Kernels& kernels, const KernelPiece& piece, uint64_t callId, Residence found)
        : held(found), kernels(kernels), pipeline(kernels.engine.pipeline),
          workspace(kernels.engine.workspace),
          entry(kernels.entryOf(static_cast<launch::Program&>(*piece.code))), resident(piece),
          dataBytes(roundUp(resident.words() * kWord, kAlignment)), callId(callId) {}

    launch::Capacity capacity() const override {
        const uint64_t regionWords = (largestRegion() - 2 * kAlignment) / kWord;
        return {.resident = workspace.budget().residentBytes() / 2 / kWord,
                .transfer = workspace.budget().slotBytes() / kWord,
                .summed = regionWords / 4,
                .scratch = regionWords - regionWords / 4};
    }

    void launch(const launch::Launch& launch, Receiver receiver) override {
        const uint64_t outcomeBytes = launch.summed ? roundUp(launch.resultWords() * kWord, kAlignment) : 0;
        reserve(launch, outcomeBytes + roundUp(launch.scratchWords * kWord, kAlignment));
        const unsigned lane = launches++ % kLanes;
        uploadData(lane);
        if (launch.inputWords() > 0) {
            pipeline.upload(lane, workspace.input(lane), launch.inputWords() * kWord, [&](std::byte* slot) {
                pipeline.copyWords(slot, launch.input, launch.inputWords());
            });
        }

        const CUdeviceptr region = workspace.resident() + dataBytes + lane * regionBytes;
        const CUdeviceptr returned = workspace.output(lane);
        pipeline.launch(lane, {.kernel = entry, .blocksX = launch.groups(), .threads = launch::kGroupThreads},
                        launch::CudaArguments{.common = launch.arguments,
                                              .resident = workspace.resident(),
                                              .input = workspace.input(lane),
                                              .results = launch.summed ? region : returned,
                                              .scratch = region + outcomeBytes});
        if (launch.summed) {
            pipeline.launch(
                lane,
                {.kernel = kernels.treeSum(), .blocksX = launch.nodes(), .threads = launch::kGroupThreads},
                TreeSumArguments{region, returned, launch.thresholdRank});
        }
        pipeline.download(
            lane, returned, launch.returnedWords() * kWord,
            [this, receiver = std::move(receiver), share = launch.shareOfPiece](const std::byte* slot) {
                pipeline.advance(share);
                receiver(reinterpret_cast<const uint64_t*>(slot));
            });
    }

    void awaitOldest() override { pipeline.drainOldest(); }

    void copyOut(double* to, const uint64_t* from, uint64_t words) override {
        pipeline.copyWords(to, from, words);
    }

    Residence held;

private:
    uint64_t largestRegion() const {
        return std::min(workspace.budget().residentBytes() / 2 / kLanes, kLargestRegionBytes) / kAlignment *
               kAlignment;
    }

    // Regions move when they grow, so the card must first be done with them.
    void reserve(const launch::Launch& launch, uint64_t wantedRegion) {
        const auto ample = [](uint64_t bytes, uint64_t most) {
            return bytes == 0 ? 0 : std::min(std::bit_ceil(bytes), most);
        };
        const uint64_t slotBytes = workspace.budget().slotBytes();
        const uint64_t region = std::max(regionBytes, ample(wantedRegion, largestRegion()));
        const Workspace::Needs needs{.lanes = kLanes,
                                     .inputBytes = ample(launch.inputWords() * kWord, slotBytes),
                                     .outputBytes = ample(launch.returnedWords() * kWord, slotBytes),
                                     .residentBytes = dataBytes + kLanes * region};
        if (region == regionBytes && workspace.holds(needs))
            return;
        pipeline.finish();
        regionBytes = region;
        if (!workspace.tryToReserve(needs))
            throw Replan{};
    }

    void uploadData(unsigned lane) {
        const Residence wanted{callId, workspace.claimResident(&kernels)};
        if (std::exchange(held, wanted) == wanted)
            return;
        const uint64_t slotWords = workspace.budget().slotBytes() / kWord;
        for (uint64_t first = 0; first < resident.words(); first += slotWords) {
            const uint64_t count = std::min(slotWords, resident.words() - first);
            pipeline.upload(lane, workspace.resident() + first * kWord, count * kWord,
                            [&](std::byte* slot) { resident.copy(first, count, slot); });
        }
        if (resident.words() > 0)
            pipeline.makeOthersWait(lane);
    }

    Kernels& kernels;
    Pipeline& pipeline;
    Workspace& workspace;
    CUfunction entry;
    launch::Resident resident;
    uint64_t dataBytes;
    uint64_t callId;
    uint64_t regionBytes = 0;
    uint64_t launches = 0;
};

// Nothing in the code depends on the card, so one text serves them all.
CodeTarget kernelTarget() {
    return {"llvm", "ptx sm_75 layout=" + std::to_string(launch::kLayoutVersion)};
}

std::shared_ptr<launch::Program> makeProgram(const Card& card, const ir::Kernel& kernel,
                                             std::string_view ptx) {
    const auto cycles = static_cast<double>(card.cyclesPerSecond * card.multiprocessors);
    const launch::Strength strength{uint64_t{card.multiprocessors} * launch::kGroupThreads,
                                    cycles *
                                        (card.fastDoubles ? kFuelPerCycle : kFuelPerCycleWithSlowDoubles)};
    return std::make_shared<launch::Program>(kernel, ptx, strength);
}

CUfunction Kernels::treeSum() {
    if (!treeSumEntry)
        treeSumEntry = kernelOf(engine.context.load(pyre_cuda_tree_sum_image), "tree_sum");
    return treeSumEntry;
}

CUfunction Kernels::entryOf(launch::Program& program) {
    const auto compile = [&] {
        Context::Module module = engine.context.loadApart(program.bytes.c_str());
        CUfunction entry = kernelOf(module.get(), launch::kCudaEntry);
        return Compiled{std::move(module), entry};
    };
    return compiled.get(program, compile).entry;
}

KernelResult Kernels::run(const KernelPiece& piece, uint64_t callId) {
    compiled.sweep();
    while (true) {
        // Only a run that ends well vouches for the data.
        const Residence found = std::exchange(residence, {});
        try {
            Launcher launcher(*this, piece, callId, callId == 0 ? Residence{} : found);
            KernelResult result = launch::runPiece(piece, launcher);
            engine.pipeline.finish();
            residence = launcher.held;
            return result;
        } catch (const Replan&) {
            continue;
        }
    }
}

} // namespace pyre::cuda
