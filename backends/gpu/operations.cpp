#include "backends/gpu/session.h"

#include <numeric>

namespace pyre::gpu {
namespace {

// The counts of 65,536 groups, which is as many as any launch has.
constexpr uint64_t kMostCountBytes = uint64_t{256} << 10;

class SessionLauncher final : public Launcher {
public:
    SessionLauncher(Session& session, const KernelPiece& piece)
        : session(session), workspace(session.workspace), limits(session.engine.limits),
          program(static_cast<Program&>(*piece.code)), arguments(piece.arguments),
          residentWords(program.residentWords(piece.arguments)) {}

    Capacity capacity() const override {
        const uint64_t all = workspace.budget().bytes / kWordBytes;
        const uint64_t buffer = limits.bufferBytes / kWordBytes;
        const uint64_t launch = (all - std::min(residentWords, all / 2)) / kMostInFlight;
        return {.resident = std::min(all / 2, buffer),
                .buffer = std::min(launch, buffer),
                .launch = launch,
                .part = std::min(limits.transferBytes / kWordBytes, buffer)};
    }

    void launch(const Launch& launch, Receiver receiver) override {
        // Launches that run one after another can share what never leaves the device.
        const uint64_t copies = limits.lanesOverlap ? kMostInFlight : 1;
        session.reserve({{Use::Data, 1, residentWords * kWordBytes},
                         {Use::Input, kMostInFlight, launch.inputWords() * kWordBytes},
                         {Use::Output, kMostInFlight, launch.returnedWords() * kWordBytes},
                         {Use::Scratch, copies, launch.scratchWords * kWordBytes},
                         {Use::Outcomes, copies, launch.summed ? launch.resultWords() * kWordBytes : 0}});
        const unsigned lane = session.nextLane(kMostInFlight);
        const BufferId output = workspace.buffer(Use::Output, lane);
        const BufferId results = launch.summed ? workspace.buffer(Use::Outcomes, lane % copies) : output;
        const KernelBuffers buffers{
            .resident = residentWords > 0 ? uploadResident(lane) : results,
            .input = launch.inputWords() > 0 ? workspace.buffer(Use::Input, lane) : results,
            .results = results,
            .scratch = launch.scratchWords > 0 ? workspace.buffer(Use::Scratch, lane % copies) : results,
            .sums = output};
        session.upload(lane, {buffers.input, launch.inputWords(), kWordBytes},
                       [&](uint64_t first, uint64_t count, std::byte* part) {
                           session.copier.copyWords(part, launch.input + first, count);
                       });
        session.engine.launchKernel(lane, program, launch, buffers);

        receivers[lane] = std::move(receiver);
        for (uint64_t first = 0; first < launch.returnedWords(); first = launch.endOfPart(first)) {
            const uint64_t words = launch.endOfPart(first) - first;
            session.download(lane, {output, words, kWordBytes, first * kWordBytes},
                             launch.shareOfPiece * shareOf(words, launch.returnedWords()),
                             [this, lane](uint64_t, uint64_t, const std::byte* part) {
                                 receivers[lane](reinterpret_cast<const uint64_t*>(part));
                             });
        }
    }

    void awaitOldest() override { session.drainOldestLane(); }

    void copyOut(double* to, const uint64_t* from, uint64_t words) override {
        session.copier.copyWords(to, from, words);
    }

private:
    BufferId uploadResident(unsigned lane) {
        const BufferId buffer = workspace.buffer(Use::Data, 0);
        if (workspace.claim(Use::Data, {session.call()}))
            return buffer;
        const std::vector<uint64_t> plan = planOf(arguments.reduction);
        const std::span<const uint64_t> areas[] = {
            program.shape.tables, {arguments.data, arguments.dataWords}, plan};
        session.upload(lane, {buffer, residentWords, kWordBytes},
                       [&](uint64_t first, uint64_t count, std::byte* part) {
                           for (const std::span<const uint64_t> area : areas) {
                               const uint64_t skipped = std::min<uint64_t>(first, area.size());
                               const uint64_t words = std::min(count, area.size() - skipped);
                               if (words > 0)
                                   session.copier.copyWords(part, area.data() + skipped, words);
                               first -= skipped;
                               count -= words;
                               part += words * kWordBytes;
                           }
                       });
        session.makeOthersWait(lane);
        return buffer;
    }

    Session& session;
    Workspace& workspace;
    const Limits& limits;
    Program& program;
    const ir::Arguments& arguments;
    const uint64_t residentWords;
    std::array<Receiver, kMostInFlight> receivers;
};

} // namespace

void runChaos(Session& session, const ChaosPiece& piece, PieceResult& result) {
    // A chunk's output must fit one transfer together with its counts of steps.
    const uint64_t words = session.workspace.budget().chunkBytes() / kWordBytes;
    const uint64_t chunk =
        std::min({words - divideUp(words, kGroupThreads), session.engine.limits.chaosElements, piece.count});
    const auto outputWords = [](uint64_t count) { return count + divideUp(count, kGroupThreads); };
    session.reserve(
        {{Use::Input, kLanes, chunk * kWordBytes}, {Use::Output, kLanes, outputWords(chunk) * kWordBytes}});

    for (uint64_t start = result.finished; start < piece.count; start += chunk) {
        const uint64_t count = std::min(chunk, piece.count - start);
        const unsigned lane = session.nextLane();
        const BufferId input = session.workspace.buffer(Use::Input, lane);
        const BufferId output = session.workspace.buffer(Use::Output, lane);
        session.upload(lane, {input, count, kWordBytes}, [&](uint64_t, uint64_t, std::byte* part) {
            session.copier.copyWords(part, piece.input + start, count);
        });
        session.engine.launchChaos(lane, input, output, count, piece.iterations);
        session.download(lane, {output, outputWords(count), kWordBytes}, shareOf(count, piece.count),
                         [&, start, count](uint64_t, uint64_t end, const std::byte* part) {
                             const auto* returned = reinterpret_cast<const uint64_t*>(part);
                             session.copier.copyWords(piece.output + start, returned, count);
                             result.steps = std::accumulate(returned + count, returned + end, result.steps);
                             result.finished += count;
                         });
    }
}

void runMonteCarlo(Session& session, const MonteCarloPiece& piece, PieceResult& result) {
    const uint64_t bytes = std::min(session.workspace.budget().chunkBytes(), kMostCountBytes);
    session.reserve({{Use::Output, kLanes, bytes}});
    result.risky = 0;
    for (MonteCarloPiece rest = piece; rest.count > 0;) {
        const unsigned lane = session.nextLane();
        const BufferId output = session.workspace.buffer(Use::Output, lane);
        const Batch batch = session.engine.launchMonteCarlo(lane, rest, output, bytes / sizeof(uint32_t));
        session.download(lane, {output, batch.groups, sizeof(uint32_t)}, shareOf(batch.samples, piece.count),
                         [&result](uint64_t, uint64_t groups, const std::byte* part) {
                             const auto* counts = reinterpret_cast<const uint32_t*>(part);
                             result.risky = std::accumulate(counts, counts + groups, result.risky);
                         });
        rest.first += batch.samples;
        rest.count -= batch.samples;
    }
}

KernelResult runKernel(Session& session, const KernelPiece& piece) {
    SessionLauncher launcher(session, piece);
    return runPiece(piece, launcher);
}

} // namespace pyre::gpu
