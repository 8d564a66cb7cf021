// pyre.h on the CPU backend alone, without placement.
#include "pyre.h"

#include "runtime/backend/backend.h"

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <thread>

using namespace pyre;

namespace {

thread_local pyre_call latest{};

double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct Progress final : Watcher {
    const pyre_options* options = nullptr;
    double reported = now();
    bool keepGoing(double fraction) override {
        if (!options || !options->progress || now() - reported < 0.05)
            return true;
        reported = now();
        return options->progress(options->user, fraction) == 0;
    }
};

pyre_status execute(const char* op, const Piece& piece, double work, const pyre_options* options,
                    uint64_t* risky = nullptr) {
    static const auto cpu = makeCpuDevice(InstructionSet::Avx512);
    static const unsigned threads = std::thread::hardware_concurrency();
    Progress progress;
    progress.options = options;
    const double began = now();
    const PieceResult result = cpu->run(piece, {0, work > 1e6 ? threads : 1, &progress});
    if (result.status != PieceStatus::Done)
        return result.status == PieceStatus::Cancelled ? PYRE_CANCELLED : PYRE_OUT_OF_MEMORY;
    latest = {sizeof latest, "", "cpu", now() - began, -1, "the only target"};
    std::strcpy(latest.op, op);
    if (risky)
        *risky = result.risky;
    return PYRE_OK;
}

pyre_status planOnCpu(pyre_plan* plan) {
    *plan = {sizeof *plan, "cpu", 2, {{"cpu:1", -1}, {"cpu:all", -1}}};
    return PYRE_OK;
}

} // namespace

const char* pyre_error_message() {
    return "the call did not finish";
}

const char* pyre_version() {
    return PYRE_VERSION;
}

pyre_status pyre_matmul(uint64_t m, uint64_t k, uint64_t n, const double* const* a, const double* const* b,
                        double* const* c, const pyre_options* options) {
    return execute("matmul", MatmulPiece{m, k, n, {a}, {b}, {c}}, 1.0 * m * k * n, options);
}

pyre_status pyre_matmul_strided(uint64_t m, uint64_t k, uint64_t n, const double* a, uint64_t aStride,
                                const double* b, uint64_t bStride, double* c, uint64_t cStride,
                                const pyre_options* options) {
    const MatmulPiece piece{
        m, k, n, {nullptr, 0, a, aStride}, {nullptr, 0, b, bStride}, {nullptr, 0, c, cStride}};
    return execute("matmul", piece, 1.0 * m * k * n, options);
}

pyre_status pyre_chaos(const double* input, double* output, uint64_t count, uint64_t iterations,
                       const pyre_options* options) {
    return execute("chaos", ChaosPiece{input, output, count, iterations}, 40.0 * count, options);
}

pyre_status pyre_monte_carlo(uint64_t iterations, double threshold, uint64_t seed, uint64_t* risky,
                             const pyre_options* options) {
    *risky = threshold < 0 ? iterations : 0;
    if (!(threshold >= 0 && threshold < 1))
        return PYRE_OK;
    const auto bound = static_cast<uint64_t>(std::ldexp(threshold, 64));
    return execute("mc", MonteCarloPiece{0, iterations, bound, seed}, iterations, options, risky);
}

int pyre_last(pyre_call* call) {
    if (latest.size)
        *call = latest;
    return latest.size != 0;
}

pyre_status pyre_plan_matmul(uint64_t, uint64_t, uint64_t, pyre_plan* plan) {
    return planOnCpu(plan);
}

pyre_status pyre_plan_chaos(uint64_t, uint64_t, pyre_plan* plan) {
    return planOnCpu(plan);
}

pyre_status pyre_plan_monte_carlo(uint64_t, pyre_plan* plan) {
    return planOnCpu(plan);
}

pyre_status pyre_info(pyre_format format, char** text) {
    *text = strdup(format == PYRE_FORMAT_JSON ? R"({"devices":[],"profile":"off","rates":[]})"
                                              : "Nothing is learned yet.");
    return *text ? PYRE_OK : PYRE_OUT_OF_MEMORY;
}

void pyre_free(void* memory) {
    std::free(memory);
}
