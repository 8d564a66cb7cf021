// The PTX interpreter. Expected values are worked out from the PTX manual's definitions.
#include "tests/backends/cuda/simulator_card.h"

#include <catch2/catch.hpp>

#include <bit>

using Catch::Contains;
using test::SimulatedCard;

namespace {

struct Evaluation {
    std::string code; // leaves its result in register 0 of the kind that its last instruction writes
    uint64_t expected;
};

const Evaluation kEvaluations[] = {
    {"add.s32 %r0, -1, 2;", 1},
    {"sub.u16 %h0, 0, 1;", 0xFFFF},
    {"add.cc.u64 %d1, -1, 1; addc.cc.u64 %d1, -1, 0; addc.u64 %d0, 5, %d1;", 6},
    {"sub.cc.u32 %r1, 0, 1; subc.u32 %r0, 5, 1;", 3},
    {"mul.hi.u64 %d0, -1, -1;", UINT64_MAX - 1},
    {"mul.hi.s64 %d0, -1, 5;", UINT64_MAX},
    {"mul.hi.s32 %r0, -2, 0x40000000;", 0xFFFFFFFF},
    {"mul.wide.s32 %d0, -2, 3;", UINT64_MAX - 5},
    {"mad.wide.u32 %d0, -1, 2, 3;", 0x200000001},
    {"div.s32 %r0, -7, 2;", 0xFFFFFFFD},
    {"rem.s64 %d0, -7, 2;", UINT64_MAX},
    {"div.u32 %r0, -7, 2;", 0x7FFFFFFC},
    {"min.s32 %r0, -1, 1;", 0xFFFFFFFF},
    {"max.u32 %r0, -1, 1;", 0xFFFFFFFF},
    {"abs.s32 %r0, -5;", 5},
    {"shr.s32 %r0, -8, 100;", 0xFFFFFFFF},
    {"shr.u32 %r0, -8, 1;", 0x7FFFFFFC},
    {"shl.b64 %d0, 1, 64;", 0},
    {"shf.l.wrap.b32 %r0, 0x80000000, 1, 33;", 3},
    {"shf.r.clamp.b32 %r0, 5, 9, 40;", 9},
    {"bfe.s32 %r0, 0xF0, 4, 4;", 0xFFFFFFFF},
    {"bfe.u64 %d0, -1, 60, 8;", 15},
    {"bfi.b32 %r0, 0xAB, 0x1111, 4, 8;", 0x1AB1},
    {"prmt.b32 %r0, 0x44332211, 0x88776655, 0xF704;", 0xFF881155},
    {"clz.b64 %r0, 1;", 63},
    {"popc.b32 %r0, -1;", 32},
    {"brev.b32 %r0, 6;", 0x60000000},
    {"mov.b64 {%r1, %r2}, 0x100000002; mov.b64 %d0, {%r2, %r1};", 0x200000001},
    {"{ .reg .b32 %r1; mov.b64 {%r1, %r2}, 0x700000002; } add.u32 %r0, %r2, 0;", 7},
    {"setp.lt.s32 %p0, -1, 0;", 1},
    {"setp.lo.u32 %p0, -1, 0;", 0},
    {"setp.ne.f64 %p0, 0d7FF8000000000000, 0d0000000000000000;", 0},
    {"setp.neu.f64 %p0, 0d7FF8000000000000, 0d0000000000000000;", 1},
    {"setp.eq.f64 %p0, 0d8000000000000000, 0d0000000000000000;", 1},
    {"mov.pred %p1, 0; setp.eq.and.u32 %p2|%p3, 1, 2, !%p1; not.pred %p0, %p3;", 0},
    {"testp.subnormal.f64 %p0, 0d0000000000000001;", 1},
    // (1 + 2^-52)^2 - (1 + 2^-51) is 2^-104 only if it is fused.
    {"fma.rn.f64 %x0, 0d3FF0000000000001, 0d3FF0000000000001, 0dBFF0000000000002;", 0x3970000000000000},
    {"mul.rn.f64 %x0, 0d0010000000000000, 0d3FE0000000000000;", 0x0008000000000000},
    {"div.rn.f64 %x0, 0d3FF0000000000000, 0d4008000000000000;", 0x3FD5555555555555},
    {"sqrt.rn.f64 %x0, 0dBFF0000000000000;", 0x7FFFFFFFFFFFFFFF},
    {"min.f64 %x0, 0d0000000000000000, 0d8000000000000000;", 0x8000000000000000},
    {"max.f64 %x0, 0d7FF8000000000000, 0dBFF0000000000000;", 0xBFF0000000000000},
    {"copysign.f64 %x0, 0d8000000000000000, 0d3FF0000000000000;", 0xBFF0000000000000},
    {"add.rn.f32 %f0, 0f3F800000, 0f3F800000;", 0x40000000},
    {"cvt.rni.f64.f64 %x0, 0d4004000000000000;", 0x4000000000000000},
    {"cvt.rmi.s32.f64 %r0, 0dBFE0000000000000;", 0xFFFFFFFF},
    {"cvt.rzi.s64.f64 %d0, 0d7FF0000000000000;", INT64_MAX},
    {"cvt.rzi.u32.f64 %r0, 0dC000000000000000;", 0},
    {"cvt.rn.f64.u64 %x0, -1;", 0x43F0000000000000},
    {"cvt.rn.f32.f64 %f0, 0d3FD5555555555555;", 0x3EAAAAAB},
    {"mov.u32 %r1, 0x180; cvt.s32.s8 %r0, %r1;", 0xFFFFFF80},
    {"st.global.u16 [%data+2], 0x80FF; ld.global.s8 %r0, [%data+3];", 0xFFFFFF80},
    {"ld.const.u32 %r0, [table+4];", 20},
    {"ld.const.u32 %r0, [table+8];", 0},
    {".local .align 8 .b8 depot[16]; mov.u64 %d1, depot; cvta.local.u64 %d2, %d1; st.u64 [%d2+8], 9;"
     "ld.local.u64 %d0, [depot+8];",
     9},
    {"st.global.u64 [%data], 7; atom.global.cas.b64 %d1, [%data], 7, 4; red.global.min.u64 [%data], 6;"
     "ld.global.u64 %d2, [%data]; mad.lo.u64 %d0, %d1, 10, %d2;",
     74},
};

std::string storeOfResult(const std::string& code) {
    const std::string last = code.substr(code.rfind(';', code.size() - 2) + 1);
    switch (last[last.find('%') + 1]) {
    case 'p': return "selp.u64 %d0, 1, 0, %p0; st.global.b64 [%data], %d0;";
    case 'h': return "st.global.u64 [%data], 0; st.global.b16 [%data], %h0;";
    case 'r': return "st.global.u64 [%data], 0; st.global.b32 [%data], %r0;";
    case 'f': return "st.global.u64 [%data], 0; st.global.b32 [%data], %f0;";
    case 'x': return "st.global.b64 [%data], %x0;";
    default: return "st.global.b64 [%data], %d0;";
    }
}

const std::string kSharedWords =
    ".shared .align 16 .b8 words[512]; mov.u32 %r0, words; mad.lo.u32 %r1, %thread, 8, %r0;";

} // namespace

TEST_CASE("instructions compute what the manual says") {
    for (const auto& [code, expected] : kEvaluations) {
        SimulatedCard card;
        INFO(code);
        CHECK(card.run(code + storeOfResult(code), 1, ".const .align 4 .u32 table[3] = {10, 20};") ==
              CUDA_SUCCESS);
        CHECK(card.host[0] == expected);
    }
}

TEST_CASE("what is unknown, or left open by the manual, is refused with its line") {
    const auto [code, reason] = GENERATE(table<std::string, std::string>({
        {"tanh.approx.f32 %f0, %f1;", "tanh.approx.f32: the instruction is not simulated"},
        {"add.f64 %x0, %x1, %x2;", "add.f64: only the form with .rn"},
        {"rcp.approx.ftz.f64 %x0, %x1;", "rcp.approx.ftz.f64: only the form with .rn"},
        {"mul.rn.ftz.f32 %f0, %f1, %f2;", "mul.rn.ftz.f32: the modifier .ftz is not simulated"},
        {"add.sat.s32 %r0, %r1, %r2;", "add.sat.s32: the modifier .sat is not simulated"},
        {"add.rn.f16 %h0, %h1, %h2;", "add.rn.f16: its type is missing or not simulated"},
        {"bar.sync 0, 32;", "bar.sync: it has more operands"},
        {"st.const.u32 [%data], 1;", "st.const.u32: the modifier .const"},
        {"atom.global.add.f64 %x0, [%data], %x1;", "atom.global.add.f64: only integer atomics"},
        {"mov.u32 %r4, 0;", "mov.u32: no register '%r4' is declared"},
        {"mov.u32 %r0, %clock;", "mov.u32: unknown name '%clock'"},
        {"mov.f64 %x0, 1;", "mov.f64: the literal 1 is not of the instruction's type"},
    }));
    SimulatedCard card;
    CHECK(card.load(code) == CUDA_ERROR_INVALID_PTX);
    CHECK_THAT(card.violation(), Contains("PTX line 5: " + reason));
}

TEST_CASE("bad accesses, deadlocks and endless loops end the launch") {
    const auto [code, error, reason] = GENERATE(table<std::string, CUresult, std::string>({
        {"ld.global.u64 %d0, [%mine+8];", CUDA_ERROR_ILLEGAL_ADDRESS, "offset 512 of an allocation of 512"},
        {"st.global.u8 [%mine+-1], 0;", CUDA_ERROR_ILLEGAL_ADDRESS, "out of bounds"},
        {"ld.global.v2.u64 {%d0, %d1}, [%mine];", CUDA_ERROR_MISALIGNED_ADDRESS, "16 bytes is 8 past"},
        {kSharedWords + "st.shared.u64 [%r1+8], 0;", CUDA_ERROR_ILLEGAL_ADDRESS, "of 512 bytes of shared"},
        {kSharedWords + "ld.shared.u32 %r2, [%r1+2];", CUDA_ERROR_MISALIGNED_ADDRESS, "4 bytes is 2 past"},
        {kSharedWords + "cp.async.cg.shared.global [%r0], [%data+8], 16;", CUDA_ERROR_MISALIGNED_ADDRESS,
         "16 bytes"},
        {".local .u32 one; ld.local.u32 %r0, [one+4];", CUDA_ERROR_ILLEGAL_ADDRESS, "bytes of local"},
        {"ld.param.u64 %d0, [data+8];", CUDA_ERROR_ILLEGAL_ADDRESS, "bytes of parameter"},
        {"setp.eq.u32 %p0, %thread, 3; @%p0 bra other; bar.sync 0; ret; other: bar.sync 0;",
         CUDA_ERROR_LAUNCH_FAILED, "deadlock"},
        {"shfl.sync.bfly.b32 %r0, %thread, 1, 31, 0xFFFF;", CUDA_ERROR_LAUNCH_FAILED, "who takes part"},
        {"div.u32 %r0, 1, %thread;", CUDA_ERROR_LAUNCH_FAILED, "division by zero"},
        {"trap;", CUDA_ERROR_LAUNCH_FAILED, "trap"},
        {"again: bra.uni again;", CUDA_ERROR_LAUNCH_TIMEOUT, "watchdog"},
    }));
    SimulatedCard card("watchdog=10000");
    INFO(code);
    CHECK(card.run(code, 64) == error);
    CHECK_THAT(card.violation(), Contains("test, block 0, PTX line 5") && Contains(reason));
}

TEST_CASE("lanes that diverge meet again at a shuffle or a vote") {
    SimulatedCard card;
    // Each lane loops as often as its number, in code that lies after the meeting point.
    REQUIRE(card.run("mov.u32 %r0, 0; mov.u32 %r1, 0; bra loop;"
                     "meet: shfl.sync.down.b32 %r2|%p1, %r1, 1, 31, -1; vote.sync.ballot.b32 %r3, %p1, -1;"
                     "st.global.v2.u32 [%mine], {%r2, %r3}; ret;"
                     "loop: setp.eq.u32 %p0, %r0, %thread; @%p0 bra meet;"
                     "add.u32 %r0, %r0, 1; add.u32 %r1, %r1, 3; bra loop;",
                     64) == CUDA_SUCCESS);
    for (uint64_t thread = 0; thread < 64; ++thread)
        CHECK(card.host[thread] == (0x7FFFFFFFULL << 32 | 3 * (thread % 32 == 31 ? thread : thread + 1)));
}

TEST_CASE("a missing barrier or a missing wait gives poison") {
    const bool careful = GENERATE(false, true);
    SimulatedCard card;
    card.host[0] = 5;
    REQUIRE(card.run(kSharedWords + "cp.async.ca.shared.global [%r1], [%data], 8; cp.async.commit_group;" +
                     (careful ? "cp.async.wait_group 0;" : "cp.async.wait_group 1;") +
                     "ld.shared.u64 %d0, [%r1]; st.global.u64 [%data+8], %d0;") == CUDA_SUCCESS);
    CHECK(card.host[1] == (careful ? 5 : UINT64_MAX));

    REQUIRE(card.run(kSharedWords + "st.shared.u64 [%r1], 6;" + (careful ? "bar.sync 0;" : "") +
                         "ld.shared.u64 %d0, [%r0+504]; st.global.u64 [%mine], %d0;",
                     64) == CUDA_SUCCESS);
    CHECK(card.host[0] == (careful ? 6 : UINT64_MAX));
}

TEST_CASE("mma lays its fragments out as the manual does") {
    // Lane l holds l + 1 of the upper half of a, -(l + 1) of the lower half, and l of b.
    SimulatedCard card;
    const bool lower = GENERATE(false, true);
    REQUIRE(card.run(std::string("cvt.rn.f64.u32 %x6, %thread; add.rn.f64 %x4, %x6, 0d3FF0000000000000;"
                                 "neg.f64 %x5, %x4; mov.f64 %x7, 0d3FE0000000000000;"
                                 "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
                                 " {%x0, %x1, %x2, %x3}, {%x4, %x5}, {%x6}, {%x7, %x7, %x7, %x7};"
                                 "mad.wide.u32 %d0, %thread, 16, %data; st.global.v2.f64 [%d0], ") +
                         (lower ? "{%x2, %x3};" : "{%x0, %x1};"),
                     32) == CUDA_SUCCESS);
    for (int row = 0; row < 8; ++row) {
        for (int column = 0; column < 8; ++column) {
            int sum = 0;
            for (int p = 0; p < 4; ++p)
                sum += (4 * row + p + 1) * (4 * column + p);
            CHECK(std::bit_cast<double>(card.host[row * 8 + column]) == 0.5 + (lower ? -sum : sum));
        }
    }
}
