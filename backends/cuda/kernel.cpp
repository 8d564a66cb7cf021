// The workspace's resident buffer holds the tables and data, and after them a region for each launch in
// flight: its input, results, sums and scratch.
#include "backends/cuda/kernel.h"

#include "backends/cuda/arguments.h"
#include "backends/cuda/images.h"

#include <deque>
#include <utility>

namespace pyre::cuda {
namespace {

constexpr uint64_t kWord = sizeof(uint64_t);
constexpr uint64_t kAlignment = 256;
constexpr uint64_t kAreas = 4;
static_assert(gpu::kMostInFlight <= kLanes);
constexpr uint64_t kLargestRegionBytes = uint64_t{16} << 30;

// What a multiprocessor burns in a cycle: half its rate for doubles, or all of it where those are slow.
constexpr double kFuelPerCycle = 32;
constexpr double kFuelPerCycleWithSlowDoubles = 2;

// The budget was cut, so the piece starts again with smaller launches.
struct Replan {};

} // namespace

class Kernels::Launcher final : public gpu::Launcher {
public:
    Launcher(Kernels& kernels, const KernelPiece& piece, uint64_t callId, Residence found)
        : held(found), kernels(kernels), pipeline(kernels.engine.pipeline),
          workspace(kernels.engine.workspace),
          entry(kernels.entryOf(static_cast<gpu::Program&>(*piece.code))), resident(piece),
          dataBytes(roundUp(resident.words() * kWord, kAlignment)), callId(callId) {}

    gpu::Capacity capacity() const override {
        const uint64_t regionWords = (largestRegion() - kAreas * kAlignment) / kWord;
        return {.resident = workspace.budget().residentBytes() / 2 / kWord,
                .rows = regionWords,
                .scratch = regionWords,
                .launch = regionWords,
                .part = workspace.budget().slotBytes() / kWord};
    }

    void launch(const gpu::Launch& launch, Receiver receiver) override {
        const auto bytesOf = [](uint64_t words) { return roundUp(words * kWord, kAlignment); };
        const uint64_t inputBytes = bytesOf(launch.inputWords()), resultBytes = bytesOf(launch.resultWords());
        const uint64_t sumBytes = launch.summed ? bytesOf(launch.returnedWords()) : 0;
        reserve(inputBytes + resultBytes + sumBytes + bytesOf(launch.scratchWords));
        const unsigned lane = launches++ % gpu::kMostInFlight;
        const CUdeviceptr input = workspace.resident() + dataBytes + lane * regionBytes;
        const CUdeviceptr results = input + inputBytes, sums = results + resultBytes;

        uploadData(lane);
        upload(lane, input, launch.inputWords(), [&](uint64_t first, uint64_t count, std::byte* slot) {
            pipeline.copyWords(slot, launch.input + first, count);
        });
        pipeline.launch(lane, {.kernel = entry, .blocksX = launch.groups(), .threads = gpu::kGroupThreads},
                        gpu::CudaArguments{.common = launch.arguments,
                                           .resident = workspace.resident(),
                                           .input = input,
                                           .results = results,
                                           .scratch = sums + sumBytes});
        if (launch.summed) {
            pipeline.launch(
                lane, {.kernel = kernels.treeSum(), .blocksX = launch.nodes(), .threads = gpu::kGroupThreads},
                TreeSumArguments{results, sums, launch.thresholdRank});
        }
        flights.push_back({launch, std::move(receiver), lane, launch.summed ? sums : results});
        fillSlots();
    }

    void awaitOldest() override {
        for (Flight& oldest = flights.front(); oldest.received < oldest.launch.returnedWords();) {
            pipeline.drainOldest();
            fillSlots();
        }
        flights.pop_front();
    }

    void copyOut(double* to, const uint64_t* from, uint64_t words) override {
        pipeline.copyWords(to, from, words);
    }

    Residence held;

private:
    struct Flight {
        gpu::Launch launch;
        Receiver receiver;
        unsigned lane;
        CUdeviceptr returned;
        uint64_t requested = 0, received = 0; // words
    };

    uint64_t largestRegion() const {
        const uint64_t all = workspace.budget().residentBytes();
        const uint64_t each = (all - std::min(dataBytes, roundUp(all / 2, kAlignment))) / gpu::kMostInFlight;
        return std::min(each, kLargestRegionBytes) / kAlignment * kAlignment;
    }

    // Regions move when they grow, so the card must first be done with them.
    void reserve(uint64_t wantedRegion) {
        if (wantedRegion <= regionBytes)
            return;
        while (!flights.empty())
            awaitOldest();
        // As much as the buffer already has, so that later launches need not wait here.
        const uint64_t spare = workspace.residentBytes() - std::min(dataBytes, workspace.residentBytes());
        const uint64_t present = spare / gpu::kMostInFlight / kAlignment * kAlignment;
        regionBytes =
            std::min(present >= wantedRegion ? present : std::bit_ceil(wantedRegion), largestRegion());
        if (!workspace.tryToReserve({.residentBytes = dataBytes + gpu::kMostInFlight * regionBytes}))
            throw Replan{};
    }

    // A download waits here for a free slot. Waiting in the pipeline would hold up the next launch.
    void fillSlots() {
        for (Flight& flight : flights) {
            for (; flight.requested < flight.launch.returnedWords() && busySlots < kSlotsEachWay;
                 ++busySlots) {
                const uint64_t first = flight.requested, end = flight.launch.endOfPart(first);
                flight.requested = end;
                pipeline.download(
                    flight.lane, flight.returned + first * kWord, (end - first) * kWord,
                    [this, &flight, end](const std::byte* slot) { receive(flight, end, slot); });
            }
        }
    }

    void receive(Flight& flight, uint64_t end, const std::byte* slot) {
        --busySlots;
        const auto words = static_cast<double>(end - std::exchange(flight.received, end));
        pipeline.advance(flight.launch.shareOfPiece * words /
                         static_cast<double>(flight.launch.returnedWords()));
        flight.receiver(reinterpret_cast<const uint64_t*>(slot));
    }

    template <typename Fill>
    void upload(unsigned lane, CUdeviceptr to, uint64_t words, const Fill& fill) {
        const uint64_t slotWords = workspace.budget().slotBytes() / kWord;
        for (uint64_t first = 0; first < words; first += slotWords) {
            const uint64_t count = std::min(slotWords, words - first);
            pipeline.upload(lane, to + first * kWord, count * kWord,
                            [&](std::byte* slot) { fill(first, count, slot); });
        }
    }

    void uploadData(unsigned lane) {
        const Residence wanted{callId, workspace.claimResident(&kernels)};
        if (std::exchange(held, wanted) == wanted || resident.words() == 0)
            return;
        upload(lane, workspace.resident(), resident.words(),
               [&](uint64_t first, uint64_t count, std::byte* slot) { resident.copy(first, count, slot); });
        pipeline.makeOthersWait(lane);
    }

    Kernels& kernels;
    Pipeline& pipeline;
    Workspace& workspace;
    CUfunction entry;
    gpu::Resident resident;
    uint64_t dataBytes;
    uint64_t callId;
    uint64_t regionBytes = 0;
    uint64_t launches = 0;
    std::deque<Flight> flights;
    unsigned busySlots = 0;
};

// Nothing in the code depends on the card, so one text serves them all.
CodeTarget kernelTarget() {
    return {"llvm", "ptx sm_75 layout=" + std::to_string(gpu::kLayoutVersion)};
}

std::shared_ptr<gpu::Program> makeProgram(const Card& card, const ir::Kernel& kernel, std::string_view ptx) {
    const auto cycles = static_cast<double>(card.cyclesPerSecond * card.multiprocessors);
    const gpu::Strength strength{uint64_t{card.multiprocessors} * gpu::kGroupThreads,
                                 cycles * (card.fastDoubles ? kFuelPerCycle : kFuelPerCycleWithSlowDoubles)};
    return std::make_shared<gpu::Program>(kernel, ptx, strength);
}

CUfunction Kernels::treeSum() {
    if (!treeSumEntry)
        treeSumEntry =
            kernelOf(engine.context.load(imageFor(engine.card, pyre_cuda_tree_sum_images)), "tree_sum");
    return treeSumEntry;
}

CUfunction Kernels::entryOf(gpu::Program& program) {
    const auto compile = [&] {
        Context::Module module = engine.context.loadApart(program.bytes.c_str());
        CUfunction entry = kernelOf(module.get(), gpu::kCudaEntry);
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
            KernelResult result = gpu::runPiece(piece, launcher);
            engine.pipeline.finish();
            residence = launcher.held;
            return result;
        } catch (const Replan&) {
            continue;
        }
    }
}

} // namespace pyre::cuda
