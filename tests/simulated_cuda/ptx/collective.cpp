// Instructions that threads execute together: barriers, shuffles, votes and the tensor cores.
#include "tests/simulated_cuda/fault.h"
#include "tests/simulated_cuda/ptx/statement.h"

namespace sim::ptx {
namespace {

constexpr Type kWord{Type::Bits, 32};

void waitForMembers(Instruction& instruction, Slot members) {
    instruction.flow = Flow::Collective;
    instruction.members = members;
}

Action decodeBarrier(Statement& statement, Instruction& instruction) {
    statement.need("sync");
    if (statement.take("warp")) {
        waitForMembers(instruction, statement.source(kWord));
    } else {
        statement.take("cta");
        statement.take("aligned");
        if (statement.word() != "0")
            refuse("only barrier 0 is simulated");
        instruction.flow = Flow::Barrier;
    }
    return [](Warp&, Mask) {};
}

// The lane that `lane` reads, or -1 if that is out of range. `control` packs a segment mask and a limit.
int partnerOf(std::string_view mode, int lane, uint64_t operand, uint64_t control) {
    const auto distance = static_cast<int>(operand % kWarpSize);
    const auto segment = static_cast<int>((control >> 8) % kWarpSize);
    const int limit = (lane & segment) | (static_cast<int>(control % kWarpSize) & ~segment);
    if (mode == "up")
        return lane - distance >= limit ? lane - distance : -1;
    const int partner = mode == "down"   ? lane + distance
                        : mode == "bfly" ? lane ^ distance
                                         : (lane & segment) | (distance & ~segment);
    return partner <= limit ? partner : -1;
}

Action decodeShuffle(Statement& statement, Instruction& instruction) {
    statement.need("sync");
    statement.need("b32");
    const std::string_view mode = statement.takeAny({"up", "down", "bfly", "idx"});
    if (mode.empty())
        refuse("the mode is missing");
    const Slot result = statement.result();
    const Slot inRange = statement.secondResult();
    const Slot value = statement.source(kWord);
    const Slot operand = statement.source(kWord);
    const Slot control = statement.source(kWord);
    waitForMembers(instruction, statement.source(kWord));
    return [=](Warp& warp, Mask active) {
        const Lanes offered = warp[value];
        forLanes(active, [&](unsigned lane) {
            const int partner =
                partnerOf(mode, static_cast<int>(lane), warp[operand][lane], warp[control][lane]);
            require(partner < 0 || (active >> partner & 1), CUDA_ERROR_LAUNCH_FAILED,
                    "a shuffle reads a lane that takes no part");
            warp[result][lane] = offered[partner < 0 ? lane : partner];
            if (inRange != kNoSlot)
                warp[inRange][lane] = partner >= 0;
        });
    };
}

Action decodeVote(Statement& statement, Instruction& instruction) {
    statement.need("sync");
    const std::string_view mode = statement.takeAny({"all", "any", "uni", "ballot"});
    if (mode.empty())
        refuse("the mode is missing");
    statement.need(mode == "ballot" ? "b32" : "pred");
    const Slot result = statement.result();
    const bool negated = statement.takeNegation();
    const Slot predicate = statement.source({Type::Predicate, 1});
    waitForMembers(instruction, statement.source(kWord));
    return [=](Warp& warp, Mask active) {
        Mask ayes = 0;
        forLanes(active,
                 [&](unsigned lane) { ayes |= Mask{(warp[predicate][lane] != 0) != negated} << lane; });
        const bool agreed = mode == "any" ? ayes != 0 : ayes == active || (mode == "uni" && ayes == 0);
        forLanes(active, [&](unsigned lane) { warp[result][lane] = mode == "ballot" ? ayes : Mask{agreed}; });
    };
}

// The layout is the PTX manual's. With g = lane / 4 and t = lane % 4, register i holds
//   of a: row g + 8i, column t;   of b: row t, column g;   of c and d: row g + 8 (i / 2), column 2t + i % 2.
// The manual does not give the order of the sum. This takes it to be k's, and `wrong=tensor` the reverse.
Action decodeMatrixMultiply(Statement& statement, Instruction& instruction) {
    for (const std::string_view modifier : {"sync", "aligned", "row", "col", "f64", "f64", "f64", "f64"})
        statement.need(modifier);
    const size_t halves = statement.take("m16n8k4") ? 2 : 1;
    if (halves == 1)
        statement.need("m8n8k4");
    statement.needTarget(halves == 2 ? 90 : 80);
    constexpr Type kDouble{Type::Float, 64};
    const std::vector<Register> d = statement.results();
    const std::vector<Slot> a = statement.sources(kDouble);
    const std::vector<Slot> b = statement.sources(kDouble);
    const std::vector<Slot> c = statement.sources(kDouble);
    if (d.size() != 2 * halves || a.size() != halves || b.size() != 1 || c.size() != d.size())
        refuse("its fragments do not match its shape");
    waitForMembers(instruction, statement.constant(kAllLanes));

    return [=](Warp& warp, Mask active) {
        require(active == kAllLanes, CUDA_ERROR_LAUNCH_FAILED, "mma needs all 32 lanes");
        std::array<Lanes, 4> sums;
        for (size_t i = 0; i < c.size(); ++i)
            sums[i] = warp[c[i]];
        for (unsigned step = 0; step < 4; ++step) {
            const unsigned p = warp.settings.reversedTensor ? 3 - step : step;
            std::array<Lanes, 2> fromA;
            std::array<Lanes, 2> fromB;
            const Lanes& upper = warp[a.front()];
            const Lanes& lower = warp[a.back()];
            const Lanes& right = warp[b[0]];
            for (unsigned lane = 0; lane < kWarpSize; ++lane) {
                const unsigned holderOfRow = lane / 4 * 4 + p;
                const unsigned holderOfColumn = lane % 4 * 2 * 4 + p;
                fromA[0][lane] = upper[holderOfRow];
                fromA[1][lane] = lower[holderOfRow];
                fromB[0][lane] = right[holderOfColumn];
                fromB[1][lane] = right[holderOfColumn + 4];
            }
            for (size_t i = 0; i < c.size(); ++i)
                sums[i] = multiplyAdd(fromA[i / 2], fromB[i % 2], sums[i], warp.settings);
        }
        for (size_t i = 0; i < d.size(); ++i)
            warp[d[i].slot] = sums[i];
    };
}

Action decodeTogether(Statement& statement, Instruction& instruction) {
    if (statement.is("bar") || statement.is("barrier"))
        return decodeBarrier(statement, instruction);
    if (statement.is("shfl"))
        return decodeShuffle(statement, instruction);
    if (statement.is("vote"))
        return decodeVote(statement, instruction);
    if (statement.is("mma"))
        return decodeMatrixMultiply(statement, instruction);
    return {};
}

} // namespace

Action decodeCollective(Statement& statement, Instruction& instruction) {
    if (statement.is("activemask")) {
        statement.need("b32");
        return [result = statement.result()](Warp& warp, Mask active) {
            forLanes(active, [&](unsigned lane) { warp[result][lane] = active; });
        };
    }
    Action action = decodeTogether(statement, instruction);
    if (action && instruction.guard != kNoSlot)
        refuse("it is not simulated under a guard");
    return action;
}

} // namespace sim::ptx
