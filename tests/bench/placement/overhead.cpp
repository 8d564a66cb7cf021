// What deciding and learning cost: short calls through pyre.h beside the same kernels called directly.
#include "runtime/devices/host.h"
#include "runtime/exercise/exercise.h"
#include "runtime/support/text.h"

#include "pyre.h"

#include <cstdio>
#include <cstdlib>
#include <filesystem>

using namespace pyre;

namespace {

constexpr int kRounds = 21;
constexpr int kCallsInARound = 40000;

PieceResult throughPyre(const Piece& piece) {
    PieceResult result;
    pyre_status status = PYRE_OK;
    if (const auto* p = std::get_if<MatmulPiece>(&piece))
        status = pyre_matmul(p->m, p->k, p->n, p->a.table, p->b.table, p->c.table, nullptr);
    else if (const auto* chaos = std::get_if<ChaosPiece>(&piece))
        status = pyre_chaos(chaos->input, chaos->output, chaos->count, chaos->iterations, nullptr);
    else if (const auto* samples = std::get_if<MonteCarloPiece>(&piece))
        status = pyre_monte_carlo(samples->count, 0.75, samples->seed, &result.risky, nullptr);
    if (status != PYRE_OK) {
        std::fprintf(stderr, "overhead: %s\n", pyre_error_message());
        std::exit(1);
    }
    return result;
}

template <typename Run>
double nanosecondsEach(const std::vector<Piece>& pieces, Run run) {
    const double began = clockSeconds();
    for (int call = 0; call < kCallsInARound; ++call)
        run(pieces[call % pieces.size()]);
    return (clockSeconds() - began) * 1e9 / kCallsInARound;
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

std::vector<std::string> measure(const std::string& title, std::vector<Exercise> exercises, Device& cpu) {
    std::vector<Piece> pieces;
    for (Exercise& exercise : exercises) {
        pieces.push_back(exercise.prepare());
        if (const std::string wrong = exercise.mismatch(throughPyre(pieces.back())); !wrong.empty()) {
            std::fprintf(stderr, "overhead: %s: %s\n", title.c_str(), wrong.c_str());
            std::exit(1);
        }
    }
    std::vector<double> bare, placed, extra;
    for (int round = 0; round < kRounds; ++round) {
        bare.push_back(nanosecondsEach(pieces, [&](const Piece& piece) { cpu.run(piece, {}); }));
        placed.push_back(nanosecondsEach(pieces, throughPyre));
        extra.push_back(placed.back() - bare.back());
    }
    return {title, text("{:.0f}", median(bare)), text("{:.0f}", median(placed)),
            text("{:.0f}", median(extra))};
}

} // namespace

int main() {
    // With a profile, so that saving it is paid for too.
    std::string folder = std::filesystem::temp_directory_path() / "pyre-overhead-XXXXXX";
    if (!mkdtemp(folder.data()))
        return 1;
    setenv("PYRE_PROFILE", (folder + "/profile.txt").c_str(), 1);
    static const std::string scratch = folder;
    std::atexit([] { std::filesystem::remove_all(scratch); });

    const std::unique_ptr<Device> cpu = makeCpuDevice(InstructionSet::Avx512);
    const auto matmul = [](uint64_t m, uint64_t k, uint64_t n) {
        return Exercise::matmul(m, k, n, Values::Plain, true);
    };
    std::vector<Exercise> varied;
    for (uint64_t size = 1; size <= 12; ++size) {
        varied.push_back(matmul(size, 13 - size, size));
        varied.push_back(Exercise::chaos(3 * size, 2));
        varied.push_back(Exercise::monteCarlo(0, 20 * size, 0.75, size));
    }
    const std::vector<std::vector<std::string>> rows{
        {"call", "kernel alone", "through pyre.h", "overhead"},
        measure("matmul 4x4x4", {matmul(4, 4, 4)}, *cpu),
        measure("matmul 16x16x16", {matmul(16, 16, 16)}, *cpu),
        measure("chaos 8x2", {Exercise::chaos(8, 2)}, *cpu),
        measure("mc 64", {Exercise::monteCarlo(0, 64, 0.75, 1)}, *cpu),
        measure("36 sizes in turn", varied, *cpu),
    };
    std::printf(
        "Deciding and learning on %s: ns a call, median of %d rounds (target: overhead under 200)\n%s",
        cpu->info().name.c_str(), kRounds, tableText(rows).c_str());
}
